package moves

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChildThatAnUpdateMayHaveLeftBehind(t *testing.T) {
	const chart = `{from: '.*', regex: true, type: 'a:b:New', when: {type: 'a:b:Old'}}`
	for _, c := range []struct {
		moves, parent string
		missed        bool
	}{
		{"{from: web, to: site}", "site", true},
		{"{from: web, to: site}", "web", false},
		{"{from: web, to: site}", "other", false},
		{"{from: web, to: site, when: {type: 'a:b:D'}}", "site", false},
		{`{from: 'web-(\d+)', regex: true, to: 'site-$1'}`, "site-7", true},
		{`{from: 'web-(\d+)', regex: true, to: 'site-$1'}`, "other-7", false},
		{chart, "certs", true},
	} {
		parent := child(root, "a:b:New", c.parent)
		left := child(parent, "a:b:C", "x")
		below := child(left, "a:b:E", "y")
		plan, err := NewPlan(parsed(t, stackOf(t, parent, left, below)), file(t, "moves: ["+c.moves+"]"))
		require.NoError(t, err, c.moves)
		missed := plan.MissedMoves()
		if !c.missed {
			assert.Empty(t, missed, c.moves)
			continue
		}
		require.Len(t, missed, 2, c.moves)
		assert.Equal(t, []resource.URN{left.URN, below.URN}, []resource.URN{missed[0].URN, missed[1].URN})
		assert.True(t, missed[0].MayBecome(child(parent, "a:b:C", "z").URN))
		assert.False(t, missed[0].MayBecome(child(parent, "a:b:F", "z").URN))
	}
}
