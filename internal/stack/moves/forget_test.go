package moves

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const forgetOld = "{from: old, forget: true, when: {type: 'a:b:C'}}"

func TestForgettingRemovesTheEntryAndEveryDependencyOnIt(t *testing.T) {
	old, other := child(root, "a:b:C", "old"), child(root, "a:b:C", "other")
	user := func(urns ...resource.URN) entry {
		r := child(root, "a:b:C", "user")
		r.Dependencies, r.ReplaceWith, r.Inputs = urns, urns, object{"text": string(old.URN)}
		r.PropertyDependencies = map[resource.PropertyKey][]resource.URN{"x": urns}
		return r
	}
	before := user(old.URN, other.URN)
	before.DeletedWith = old.URN
	set := file(t, "moves: ["+forgetOld+"]")
	once, err := apply(t, stackOf(t, old, other, before), set)
	require.NoError(t, err)
	assert.Equal(t, stackOf(t, other, user(other.URN)), once)
	twice, err := apply(t, once, set)
	require.NoError(t, err)
	assert.Equal(t, once, twice)

	old.Parent = ""
	empty, err := apply(t, textOf(t, apitype.DeploymentV3{Resources: []entry{old}}), set)
	require.NoError(t, err)
	assert.Empty(t, deployment(t, empty).Resources, "the only resource")
}

func TestACopyThatAwaitsDeletionIsNotForgotten(t *testing.T) {
	old := child(root, "a:b:C", "old")
	replaced, user := old, child(root, "a:b:C", "user")
	replaced.Delete, replaced.ID, user.Dependencies = true, "older", []resource.URN{old.URN}
	free := child(root, "a:b:C", "user")
	for _, c := range []struct {
		why         string
		state, want []entry
	}{
		{"an earlier copy takes the dependency", []entry{replaced, old, user}, []entry{replaced, user}},
		{"a later one cannot", []entry{old, user, replaced}, []entry{free, replaced}},
	} {
		got, err := apply(t, stackOf(t, c.state...), file(t, "moves: ["+forgetOld+"]"))
		require.NoError(t, err, c.why)
		assert.Equal(t, append([]entry{root}, c.want...), deployment(t, got).Resources, c.why)
	}
	plan, err := NewPlan(parsed(t, stackOf(t, old, replaced)), file(t, "moves: [{from: old, forget: true, when: {id: older}}]"))
	require.NoError(t, err)
	assert.True(t, plan.IsEmpty(), "when.id is that of the live entry")
}

func TestChildrenLeaveWithAForgottenParentOrMoveAway(t *testing.T) {
	old := child(root, "a:b:C", "old")
	got, err := apply(t, stackOf(t, old, child(old, "a:b:C", "x"), child(old, "a:b:D", "y")),
		file(t, "moves: ["+forgetOld+", {from: x, parent: stack}, {from: y, forget: true, when: {id: id-y}}]"))
	require.NoError(t, err)
	assert.Equal(t, stackOf(t, child(root, "a:b:C", "x")), got)
}

func TestForgettingIsRefused(t *testing.T) {
	old, x := child(root, "a:b:C", "old"), child(root, "a:b:C", "x")
	with := func(r entry, edit func(*entry)) entry {
		edit(&r)
		return r
	}
	provider := child(root, "pulumi:providers:a", "east")
	for _, c := range []struct {
		says, moves string
		state       apitype.DeploymentV3
	}{
		{"it is protected", forgetOld, holding(with(old, func(r *entry) { r.Protect = true }))},
		{"its child", forgetOld, holding(old, child(old, "a:b:C", "x"))},
		{"its child", forgetOld, holding(old, with(child(old, "a:b:C", "x"), func(r *entry) { r.Delete = true }))},
		{"its child", forgetOld + ", {from: x, parent: old}", holding(old, x)},
		{"its view", forgetOld, holding(old, with(x, func(r *entry) { r.ViewOf = old.URN }))},
		{"same ID awaits deletion", forgetOld, holding(old, with(old, func(r *entry) { r.Delete = true }))},
		{"take its URN", forgetOld + ", {from: x, to: old}", holding(old, x)},
		{"second time", forgetOld + ", {from: x, to: old}", holding(x)},
		{
			"it is the provider of", "{from: east, forget: true, when: {id: id-east}}",
			holding(provider, with(x, func(r *entry) { r.Provider = string(provider.URN) + "::id-east" })),
		},
		{"pending operation", forgetOld, apitype.DeploymentV3{
			Resources: []entry{root, old}, PendingOperations: []apitype.OperationV2{{Resource: old}},
		}},
		{"a snippet", forgetOld, apitype.DeploymentV3{
			Resources: []entry{root, old},
			Snippets:  []apitype.SnippetV1{{References: map[string]string{"o": string(old.URN)}}},
		}},
	} {
		_, err := NewPlan(parsed(t, textOf(t, c.state)), file(t, "moves: ["+c.moves+"]"))
		assert.ErrorContains(t, err, c.says, c.moves)
	}

	plan, err := NewPlan(parsed(t, stackOf(t, old)), file(t, "moves: ["+forgetOld+"]"))
	require.NoError(t, err)
	_, err = plan.Aliases(languages["go"])
	assert.ErrorContains(t, err, "no alias can forget")
}

func holding(resources ...entry) apitype.DeploymentV3 {
	return apitype.DeploymentV3{Resources: append([]entry{root}, resources...)}
}
