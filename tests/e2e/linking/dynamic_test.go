package linking

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A dynamicStack has a widget and a service principal, whose upgraders change an output and the ID.
type dynamicStack struct {
	*engine.Stack
	t               *testing.T
	binary, schemas string
}

func (s dynamicStack) install(variables ...string) {
	s.t.Helper()
	require.NoError(s.t, s.InstallBinary("dynamic", "9.0.0", s.binary, append(variables, "DYNAMIC_SCHEMAS="+s.schemas)...))
}

func (s dynamicStack) become(release acme.Release) {
	s.t.Helper()
	sdk := filepath.Join(s.Command().Dir, "sdks", "acme", "acme.yaml")
	require.NoError(s.t, os.MkdirAll(filepath.Dir(sdk), 0o700))
	require.NoError(s.t, os.WriteFile(sdk, fmt.Appendf(nil, "packageDeclarationVersion: 1\nname: dynamic\nversion: 9.0.0\n"+
		"parameterization: {name: acme, version: %s, value: eA==}\n", release), 0o600))
	p := programs.Widget(release).With("principal", programs.Resource("service_principal", engine.Map{"name": "deployer"}))
	require.NoError(s.t, s.Write(p.WithOption("version", "", "widget", "principal")))
}

func newDynamicStack(t *testing.T) dynamicStack {
	s := dynamicStack{Stack: newStack(t), t: t}
	var err error
	s.binary, err = toolchain.Build("./cmd/pulumi-resource-dynamic")
	require.NoError(t, err)
	for _, release := range acme.Releases() {
		path, err := toolchain.SchemaOf(acme.Framework, release)
		require.NoError(t, err)
		s.schemas = strings.Replace(path, string(release), "%s", 1)
	}
	return s
}

func TestTheDynamicBridgeRunsUpgradersOnceParameterized(t *testing.T) {
	t.Parallel()
	old := newDynamicStack(t)
	old.install()
	old.become(acme.Old)
	succeeds(t, old.Stack, "up", "--skip-preview")
	before := export(t, old.Stack)
	require.Contains(t, fmt.Sprint(before.Resource("default_1_0_0").Inputs), "dynamic")
	old.become(acme.New)

	with := func(name string, variables []string, test func(*testing.T, *engine.Stack)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := old
			clone, err := old.Clone()
			require.NoError(t, err)
			s.Stack, s.t = clone, t
			s.install(variables...)
			test(t, clone)
		})
	}
	stage := func(state engine.State) any { return state.Resource("widget").Outputs["stage"] }
	migrates := func(t *testing.T, s *engine.Stack) {
		t.Helper()
		up := succeeds(t, s, "up")
		assert.Equal(t, "update", up.Changes()["widget"])
		assert.Empty(t, up.Calls)
		assert.NotEqual(t, stage(before), stage(export(t, s)))
		succeeds(t, s, "preview", "--expect-no-changes")
	}
	const linked = "DYNAMIC_SHIM=true"
	with("bare", nil, func(t *testing.T, s *engine.Stack) {
		succeeds(t, s, "up")
		assert.Equal(t, stage(before), stage(export(t, s)))
	})
	with("linked", []string{linked}, migrates)
	for name, variables := range map[string][]string{"bare": nil, "linked": {linked}} {
		with(name+" under run", variables, func(t *testing.T, s *engine.Stack) {
			s.Wrapper = []string{stateshim, "run", "--"}
			migrates(t, s)
		})
		with(name+" in upgrade", variables, func(t *testing.T, s *engine.Stack) {
			result, err := s.Observe(s.Tool(stateshim, "upgrade", "--yes"))
			require.NoError(t, err)
			require.Contains(t, result.Output, "Upgraded, and a plain preview agrees")
			assert.Empty(t, result.Calls)
			after := export(t, s)
			assert.NotEqual(t, stage(before), stage(after))
			assert.Equal(t, "/servicePrincipals/"+before.Resource("principal").ID, after.Resource("principal").ID)
		})
	}

	// The plugin's own version is past every `until`, so only the package's can keep these rules.
	rules := func(until, rule string) []string {
		return []string{linked, fmt.Sprintf("DYNAMIC_RULES={version: 1, provider: {name: acme, since: 1.0.0, until: %s}, "+
			"resources: {'%s': {rules: [%s]}}}", until, acme.Token("widget"), rule)}
	}
	const tooNew = "{schemaVersion: 99, when: {schemaVersion: 0}}"
	with("a rule is checked against the package", rules("3.0.0", tooNew), func(t *testing.T, s *engine.Stack) {
		preview := run(t, s, "preview")
		assert.True(t, preview.Failed)
		assert.Contains(t, preview.Output, "names a version above the provider's")
	})
	with("a rule that ends before the package", rules("2.0.0", tooNew), migrates)
}

func TestAnIDIsFollowedInWhicheverOutputHoldsIt(t *testing.T) {
	t.Parallel()
	id := acme.PrincipalPrefix + acme.UUID("deployer")
	for _, releases := range []string{"1.0.0", "2.0.0", "1.0.0 2.0.0"} {
		t.Run("renamed in "+releases, func(t *testing.T) {
			t.Parallel()
			old, renamed := newDynamicStack(t), "DYNAMIC_RENAMED_IDS="+releases
			old.install(renamed)
			old.become(acme.Old)
			succeeds(t, old.Stack, "up", "--skip-preview")
			old.become(acme.New)
			with := func(variables ...string) *engine.Stack {
				s := old
				var err error
				s.Stack, err = old.Clone()
				require.NoError(t, err)
				s.install(append(variables, renamed)...)
				return s.Stack
			}

			assert.NotContains(t, succeeds(t, with(), "preview").Output, id, "bare")
			behindRun := with()
			behindRun.Wrapper = []string{stateshim, "run", "--"}
			for name, s := range map[string]*engine.Stack{"linked": with("DYNAMIC_SHIM=true"), "run": behindRun} {
				said := succeeds(t, s, "up", "--skip-preview").Messages["principal"]
				assert.Contains(t, strings.Join(said, "\n"), fmt.Sprintf("to %q", id), name)
				s.Wrapper = nil
				result, err := s.Observe(s.Tool(stateshim, "upgrade", "--yes"))
				require.NoError(t, err)
				assert.EqualValues(t, id, export(t, s).Resource("principal").ID, "after %s: %s", name, result.Output)
			}

			s := with()
			result, err := s.Observe(s.Tool(stateshim, "upgrade", "--yes"))
			require.NoError(t, err)
			assert.EqualValues(t, id, export(t, s).Resource("principal").ID, result.Output)
			succeeds(t, s, "destroy", "--skip-preview")
		})
	}
}
