package moves

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProviderCannotBecomeADefaultOne(t *testing.T) {
	state := stackOf(t, child(root, "pulumi:providers:a", "east"))
	_, err := apply(t, state, Set{Moves: []Move{{From: "east", To: "default_east"}}})
	assert.ErrorContains(t, err, "default provider")
}

func TestAChildCanKeepItsName(t *testing.T) {
	web := child(root, "a:b:C", "web")
	state := stackOf(t, web, child(web, "a:b:D", "webhook"))
	got, err := apply(t, state, file(t, "moves: [{from: web, to: site}, {from: webhook, to: webhook}]"))
	require.NoError(t, err)
	assert.Equal(t, "webhook", deployment(t, got).Resources[2].URN.Name())
}
