package moves

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATemplateAddsAComponentForEachName(t *testing.T) {
	state := stackOf(t, child(root, "a:b:C", "eu-1"), child(root, "a:b:C", "eu-2"), child(root, "a:b:C", "us-1"))
	set := file(t, `
components: [{name: site-$1, type: 'm:i:Site'}]
moves: [{from: '(..)-\d', regex: true, parent: site-$1}]`)
	got, err := apply(t, state, set)
	require.NoError(t, err)
	parents := map[string]string{}
	for _, r := range deployment(t, got).Resources[1:] {
		parents[r.URN.Name()] = r.Parent.Name()
	}
	assert.Equal(t, map[string]string{
		"site-eu": "shop-dev", "site-us": "shop-dev", "eu-1": "site-eu", "eu-2": "site-eu", "us-1": "site-us",
	}, parents)
}

func TestAComponentNeedsALogicalNameAndAComponentType(t *testing.T) {
	for _, c := range []Component{
		{Name: prefix + "m:i:Site::site", Type: "m:i:Site"},
		{Name: "pulumi:pulumi:Stack", Type: "m:i:Site"},
		{Name: "site", Type: "pulumi:providers:a"},
	} {
		assert.ErrorContains(t, Set{Components: []Component{c}}.Validate(), "cannot add a component", c)
	}
}
