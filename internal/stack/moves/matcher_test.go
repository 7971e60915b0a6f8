package moves

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheParentsName(t *testing.T) {
	one, two := child(root, "c:c:C", "one"), child(root, "c:c:C", "$1")
	state := stackOf(t, one, two, child(one, "a:b:C", "x"), child(two, "a:b:D", "x"), child(two, "a:b:D", "{parent}"))
	for _, c := range []struct {
		why, move string
		names     []string
		warns     bool
	}{
		{"it narrows a shared name", "{from: x, to: y, when: {parent: one}}", []string{"y"}, false},
		{"it is no pattern without regex", "{from: x, to: y, when: {parent: 'o.*'}}", nil, true},
		{"a pattern is for the whole name", "{from: x, regex: true, to: y, when: {parent: 'on'}}", nil, true},
		{"the root has no name to match", "{from: one, regex: true, to: y, when: {parent: '.*'}}", nil, true},
		{"to uses it", "{from: x, to: '{parent}-{parent}', when: {parent: one}}", []string{"one-one"}, false},
		{
			"neither it nor a group is read again", "{from: '([^:]*)', regex: true, to: '{parent}:$1', when: {parent: '.*'}}",
			[]string{"one:x", "$1:x", "$1:{parent}"}, false,
		},
		{
			"a group may be called parent", "{from: '(?P<parent>x)', regex: true, to: '${parent}$${parent}', when: {parent: one}}",
			[]string{"x$one"}, false,
		},
		{"without when.parent it is text", "{from: x, to: '{parent}!', when: {type: 'a:b:C'}}", []string{"{parent}!"}, false},
	} {
		plan, err := NewPlan(parsed(t, state), file(t, "moves: ["+c.move+"]"))
		require.NoError(t, err, c.why)
		var names []string
		for _, change := range plan.Changes {
			names = append(names, change.To.Name())
		}
		assert.ElementsMatch(t, c.names, names, c.why)
		assert.Equal(t, c.warns, len(plan.Unmatched) > 0, c.why)
	}
}
