package conformance_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

func TestAnInputThatWantsTheOldIDNamesTheOutputThatHasIt(t *testing.T) {
	for says, test := range map[string]struct {
		input *schema.Schema
		given string
		path  string
	}{
		"is rejected by Check": {matching(uuidPattern), `'%s'`, "groups"},
		"replaces it":          {matching(".*"), `'%s'`, "groups"},
		"sends the new form to the cloud": {
			&schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			`['guests', '%s']`, "groups[*]",
		},
	} {
		t.Run(says, func(t *testing.T) {
			next := directory{"Group": group(withPrefix), "Policy": {Schema: attributes{"groups": test.input}}}
			policy := stored("Policy", "p1", `{'groups': `+fmt.Sprintf(test.given, adminsID)+`}`, `{}`)
			// The order of an export is no promise.
			report := run(t, next.subject(t), exported(t, policy, admins()))
			require.Equal(t, []string{"Policy references " + test.path}, places(failures(report)))
			failure := failures(report)[0]
			require.Contains(t, failure.Problem, says)
			require.Contains(t, failure.Advice, "the output objectId of Group")
			require.Empty(t, failure.Rule, "a rewrite would give it the form that it does not want")
		})
	}
}

func TestAnInputThatTakesBothFormsAsOnePasses(t *testing.T) {
	either := text()
	either.DiffSuppressFunc = func(_, old, now string, _ *schema.ResourceData) bool { return now == "/groups/"+old }
	next := directory{"Group": group(withPrefix), "Policy": {Schema: attributes{"group": either}}}
	policy := stored("Policy", "p1", `{'group': '`+adminsID+`'}`, `{}`)
	require.Empty(t, failures(run(t, next.subject(t), exported(t, admins(), policy))))
}

// dependent is an export of the group and a policy, whose input scope came from the given resources.
func dependent(t *testing.T, policy direct.State, sources ...resource.URN) checks.Source {
	t.Helper()
	var file struct {
		Deployment apitype.DeploymentV3 `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal(export(t, false, admins(), policy), &file))
	file.Deployment.Resources[2].PropertyDependencies = map[resource.PropertyKey][]resource.URN{"scope": sources}
	return checks.Exports(write(t, filepath.Join(t.TempDir(), "stack.json"), marshal(t, file)))
}

func TestRecordedDependenciesTellWhatIsAReference(t *testing.T) {
	next := directory{"Group": group(withPrefix), "Policy": {Schema: attributes{"scope": text()}}}

	built := stored("Policy", "p1", `{'scope': 'members of `+adminsID+`'}`, `{}`)
	report := run(t, next.subject(t), dependent(t, built, urnOf(dirType("Group"))))
	require.Equal(t, []string{"Policy references scope"}, places(failures(report)), "the ID is a part of the value")

	literal := stored("Policy", "p1", `{'scope': '`+adminsID+`'}`, `{}`)
	require.Empty(t, failures(run(t, next.subject(t), dependent(t, literal))), "the program spells the value out")
}
