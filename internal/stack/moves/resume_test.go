package moves

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRemainderAfterAParentHasMoved(t *testing.T) {
	const chart = `{from: '.*', regex: true, type: 'a:b:New', when: {type: 'a:b:Old'}},
		{from: '.*', regex: true, to: '{parent}:$0', when: {parent: '.*', parentType: 'a:b:Old'}}`
	const byURN = "{from: site, type: 'a:b:New', when: {type: 'a:b:Old'}}, " +
		"{from: '" + prefix + "a:b:Old$a:b:C::x', to: y}"
	for _, c := range []struct{ moves, parent, child, want string }{
		{"{from: web, to: site}", "site", "web-x", "site-x"},
		{"{from: web, to: site}", "site", "site-x", ""},
		{"{from: web, to: site}", "other", "web-x", ""},
		{"{from: web, to: site, when: {type: 'a:b:D'}}", "site", "web-x", ""},
		{"{from: web, to: site}, {from: web-x, to: web-x}", "site", "web-x", ""},
		{"{from: web, to: site}, {from: x, to: '{parent}-x', when: {parent: web}}", "site", "x", "web-x"},
		{`{from: 'web-(\d+)', regex: true, to: 'site-$1', when: {type: 'a:b:New'}}`, "site-7", "web-7-x", "site-7-x"},
		{`{from: 'w(?P<n>\d)-(.)', regex: true, to: '$2$$${n}', when: {type: 'a:b:New'}}`, "a$7", "w7-a-x", "a$7-x"},
		{chart, "certs", "hook", "certs:hook"},
		{byURN, "site", "x", "y"},
	} {
		parent := child(root, "a:b:New", c.parent)
		left := child(parent, "a:b:C", c.child)
		plan, err := NewPlan(parsed(t, stackOf(t, parent, left)), file(t, "moves: ["+c.moves+"]"))
		require.NoError(t, err, c.moves)
		want := map[resource.URN]resource.URN{}
		if c.want != "" {
			want[child(parent, "a:b:C", c.want).URN] = left.URN
		}
		assert.Equal(t, Remainder{OldURNs: want}, plan.Remainder(), c.moves)
	}
}

func TestTheRemainderReachesGrandchildren(t *testing.T) {
	site := child(root, "a:b:C", "site")
	moved := child(site, "a:b:D", "site-x")
	left, old := child(moved, "a:b:E", "web-x-y"), child(moved, "a:b:E", "old")
	plan, err := NewPlan(parsed(t, stackOf(t, site, moved, left, old)),
		file(t, "moves: [{from: web, to: site}, {from: old, forget: true, when: {type: 'a:b:E', parent: web-x}}]"))
	require.NoError(t, err)
	assert.Equal(t, Remainder{
		OldURNs:     map[resource.URN]resource.URN{child(moved, "a:b:E", "site-x-y").URN: left.URN},
		Unforgotten: []Stray{{Where: "moves.yaml:2", URN: old.URN}},
	}, plan.Remainder())
}
