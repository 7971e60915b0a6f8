package migrate_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

func TestADeltaThatCannotBeKnownIsRemoved(t *testing.T) {
	t.Parallel()
	got, err := m.Resource{Rules: rules{m.Rename("a", "o.a")}}.Apply(m.State{Outputs: testprops.Parse(`{'a':1,'__pulumi_raw_state_delta':{'obj':{}}}`)})
	require.NoError(t, err)
	// Without the label, the bridge would take this state for current and skip its upgraders.
	requireProps(t, `{"o":{"a":1},"__meta":"{\"schema_version\":\"0\"}"}`, got.Outputs)

	// Only the schema knows whether an empty object is a map or a block.
	empty := m.Default("auto", m.Value(resource.NewProperty(resource.PropertyMap{})))
	got, err = m.Resource{Rules: rules{empty}}.Apply(m.State{Outputs: testprops.Parse(`{'__pulumi_raw_state_delta':{'obj':{}}}`)})
	require.NoError(t, err)
	requireProps(t, `{"auto":{},"__meta":"{\"schema_version\":\"0\"}"}`, got.Outputs)
}
