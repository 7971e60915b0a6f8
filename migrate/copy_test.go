package migrate_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

func TestRulesOnInputsReachTheirCopy(t *testing.T) {
	t.Parallel()
	all := rules{m.Rename("a", "b").OnlyInputs(), m.Drop("c").OnlyOutputs(), m.Default("d", text("x")), m.Unwrap("m[*]")}
	for from, to := range map[string]string{
		`{'a':1,'__inputs':{'a':1,'c':2}}`: `{'a':1,'d':'x','__inputs':{'b':1,'c':2}}`,
		`{'__inputs':{'$secret':{'a':1}}}`: `{'d':'x','__inputs':{'$secret':{'b':1}}}`,
	} {
		got, err := applyTo(from, all...)
		require.NoError(t, err)
		requireProps(t, to, got.Outputs)
	}
	_, err := applyTo(`{'__inputs':{'$secret':{'m':{'hunter2':[1,2]}}}}`, all...)
	require.ErrorContains(t, err, "in __inputs, m[*] has 2 items")

	sealed := resource.PropertyMap{"__inputs": resource.MakeSecret(resource.PropertyValue{V: value.Sealed("{}")})}
	_, err = m.Resource{Rules: all}.Apply(m.State{Inputs: testprops.Parse(`{'a':1}`), Outputs: sealed})
	require.ErrorContains(t, err, "--show-secrets")
	_, err = m.Resource{Rules: all}.Apply(m.State{Inputs: testprops.Parse(`{'b':1}`), Outputs: sealed})
	require.NoError(t, err)
}
