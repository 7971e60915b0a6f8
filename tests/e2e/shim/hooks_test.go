package shim

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// unruly is an empty stack whose old release has the types with hooks.
var unruly = empty.then(func(s *engine.Stack) error { return s.Install(acmetest.Plugin{Release: acme.Old, Unruly: true}) })

func TestHookThatEditsTheMigratedShape(t *testing.T) {
	t.Parallel()
	subject := engine.Map{"commonName": "shop.test"}
	blanks := unruly.deploying(func(release acme.Release) engine.Program {
		inputs := engine.Map{"name": "web", "subject": subject}
		if release == acme.Old {
			inputs = engine.Map{"name": "web", "subjects": []any{subject}}
		}
		return engine.Program{Release: release}.With("request", programs.Resource("signing_request", inputs))
	}).edited(func(state engine.State) {
		// Old bridges stored no delta, and stored a blank for each field that was not set.
		state.StripDeltas()
		state.Resource("request").Outputs["subjects"] = []any{
			engine.Map{"commonName": "shop.test", "country": "", "streetAddresses": []any{}},
		}
	})
	ported := acme.Plugin{Kind: acme.Framework, Release: acme.New, Unruly: true}

	parallel(t, "bare", func(t *testing.T) {
		assert.Contains(t, blanks.upgrade(t, ported).run("preview").Changes()["request"], "replace")
	})
	parallel(t, "linked", func(t *testing.T) {
		linked := ported
		linked.Shim = true
		s := blanks.upgrade(t, linked)
		s.migrate("request")
		stored, _ := s.export().Resource("request").Outputs["subject"].(engine.Map)
		assert.Equal(t, "shop.test", stored["commonName"])
		s.assertSettled()
		s.install(ported)
		s.assertSettled()
	})
	parallel(t, "run", func(t *testing.T) {
		stateshim := toolchain.Stateshim
		rules := filepath.Join(t.TempDir(), "rules.yaml")
		text := "version: 1\nprovider: {name: acme, since: 2.0.0}\nresources:\n  " + string(acme.Token("signing_request")) +
			": {rules: [{rename: {from: subjects, to: subject}}, {unwrap: subject}]}\n"
		require.NoError(t, os.WriteFile(rules, []byte(text), 0o600))
		s := blanks.upgrade(t, ported)
		s.Wrapper = []string{stateshim, "run", "--rules", rules, "--"}
		s.migrate("request")
		s.assertSettled()
		s.Wrapper = nil
		s.assertSettled()
	})
}

func TestHookThatStandsInForAnUpgrader(t *testing.T) {
	t.Parallel()
	principal := unruly.deploying(func(release acme.Release) engine.Program {
		return engine.Program{Release: release}.
			With("principal", programs.Resource("mended_principal", engine.Map{"name": "app"}))
	})
	const refusal, hook = "is not a service principal ID", "TransformFromState"
	hooked := acme.Plugin{Release: acme.New, Unruly: true}
	linked := acme.Plugin{Release: acme.New, Unruly: true, Shim: true}

	stripped := principal.edited(engine.State.StripDeltas)
	for name, from := range map[string]fixture{"delta": principal, "no delta": stripped} {
		parallel(t, name+"/bare", func(t *testing.T) {
			output := from.upgrade(t, hooked).fail("preview").Output
			assert.Contains(t, output, refusal)
			assert.NotContains(t, output, hook)
		})
		parallel(t, name+"/linked", func(t *testing.T) {
			s := from.upgrade(t, linked)
			before := s.export().Resource("principal").Outputs
			result := s.fail("up", "--skip-preview")
			for _, part := range []string{hook + " changes id", refusal, "make that hook leave id alone"} {
				assert.Contains(t, messages(result, "principal"), part)
			}
			assert.Empty(t, result.Calls)
			assert.Equal(t, before, s.export().Resource("principal").Outputs)
		})
	}
	// No upgrader runs on this state, so the hook does its job.
	parallel(t, "no schema version", func(t *testing.T) {
		s := stripped.edited(func(state engine.State) {
			delete(state.Resource("principal").Outputs, "__meta")
		}).upgrade(t, linked)
		require.Empty(t, acmetest.Upgrades(s.migrate("principal")))
		assert.Equal(t, acme.PrincipalPrefix+acme.UUID("app"), s.export().Resource("principal").Outputs["id"])
		s.assertSettled()
		s.install(hooked)
		s.assertSettled()
	})
}
