//go:build python

package python

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

var seed = flag.Uint64("seed", 1, "the seed of the random programs")

func emptySchema(version string) *schema.PackageSpec {
	return &schema.PackageSpec{
		Name: "shop", Version: version,
		Resources: map[string]schema.ResourceSpec{}, Types: map[string]schema.ComplexTypeSpec{},
	}
}

func TestPythonRegistersTheMigratedInputsOrListsThePlace(t *testing.T) {
	t.Parallel()
	const programs = 150
	a := &author{Rand: rand.New(rand.NewPCG(*seed, 0))}
	upgrade := fixtest.Upgrade{Old: emptySchema("1.0.0"), New: emptySchema("2.0.0")}
	upgrade.Rules = "version: 1\nprovider: {name: shop, since: 2.0.0}\nresources:\n"
	files := map[string]string{"Pulumi.yaml": projectFile}
	want := map[string]map[string]any{}
	isObscure := map[string]bool{}
	for range programs {
		resource := a.name("Thing")
		token := "shop:index:" + resource
		all := a.properties(2)
		for _, spec := range []*schema.PackageSpec{upgrade.Old, upgrade.New} {
			declared := declare(spec, all, spec == upgrade.New)
			spec.Resources[token] = schema.ResourceSpec{InputProperties: declared, ObjectTypeSpec: schema.ObjectTypeSpec{Properties: declared}}
		}
		if rules := rulesFor("", all); len(rules) > 0 {
			upgrade.Rules += fmt.Sprintf("  %s: {rules: [%s]}\n", token, strings.Join(rules, ", "))
		}
		name := resource + ".py"
		text, exported := a.program(resource, all)
		files[name] = text
		want[name] = map[string]any{"inputs": migrated(all), "read": exported}
		isObscure[name] = a.isObscure
	}

	dir := fixtest.Write(t, files)
	outcome := upgrade.Fix(t, Language{}, dir)
	output, err := exec.CommandContext(t.Context(), interpreter(fixtest.Project(t, dir)), "-I", "testdata/record.py", dir).Output()
	require.NoError(t, err)
	var got map[string]map[string]any
	require.NoError(t, json.Unmarshal(output, &got))

	var plain, finished int
	for name := range want {
		isListed := slices.ContainsFunc(outcome.Left, func(place string) bool { return strings.HasPrefix(place, name+":") })
		both := files[name] + "\nbecame\n\n" + outcome.Edited[name]
		require.NotContains(t, fmt.Sprint(got[name]["error"]), "SyntaxError", both)
		if !isListed {
			require.Equal(t, want[name], got[name], both)
		}
		if !isObscure[name] {
			plain++
		}
		if !isObscure[name] && !isListed {
			finished++
		}
	}
	t.Logf("%d of %d plain programs need no person", finished, plain)
	assert.Greater(t, finished, plain*4/5, "listing everything is no way to pass")
	assert.Empty(t, upgrade.Fix(t, Language{}, dir).Edited, "a second run")
}
