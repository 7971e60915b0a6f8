package shim

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// nilOutput is how the program fails when it indexes an output that the stored state lacks.
const nilOutput = "receiver must be a list or object, not nil"

// A variant is one combination of stored state and new provider.
type variant struct {
	from   fixture
	plugin acme.Plugin
}

// variants are with and without rules, on state with and without a raw state delta.
func variants(f fixture) map[string]variant {
	stripped := f.edited(engine.State.StripDeltas)
	return map[string]variant{
		"no rule":           {f, shimmed},
		"rule":              {f, withRules},
		"no rule, no delta": {stripped, shimmed},
		"rule, no delta":    {stripped, withRules},
	}
}

func TestRenamedOutput(t *testing.T) {
	t.Parallel()
	domain := deployed(programs.Domain)

	for name, v := range variants(domain) {
		parallel(t, name, func(t *testing.T) {
			s := v.from.upgrade(t, v.plugin)
			preview := s.migrate("domain")
			assert.Equal(t, "verify.shop.test", preview.Step("record").Inputs["value"])
			outputs := s.export().Resource("domain").Outputs
			assert.Contains(t, outputs, "verifications")
			assert.NotContains(t, outputs, "verification")
			s.assertSettledForGood()
		})
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := domain.upgrade(t, bare)
		assert.Contains(t, s.export().Resource("domain").Outputs, engine.DeltaKey, "or the variants would be the same")
		preview := s.run("preview")
		assert.Equal(t, updates("record"), preview.Changes())
		assert.NotEqual(t, "verify.shop.test", preview.Step("record").Inputs["value"])
		assert.Contains(t, s.fail("up", "--skip-preview").Output, nilOutput)
	})
	parallel(t, "STATESHIM_DISABLE", func(t *testing.T) {
		s := domain.upgrade(t, withRules)
		s.Env = []string{"STATESHIM_DISABLE=migrate"}
		output := s.fail("up", "--skip-preview").Output
		assert.Contains(t, output, nilOutput)
		assert.NotContains(t, output, stateOnly)
		s.Env = []string{"STATESHIM_DISABLE=guard"}
		assertStateOnly(t, s.run("preview"), "domain")
	})
}

func TestUpgraderChangesAValueWithNoDiff(t *testing.T) {
	t.Parallel()
	widget := deployed(programs.Widget)

	for name, from := range map[string]fixture{"delta": widget, "no delta": widget.edited(engine.State.StripDeltas)} {
		parallel(t, name, func(t *testing.T) {
			s := from.upgrade(t, shimmed)
			assert.Equal(t, "new", s.migrate("widget").Step("widget").Outputs["stage"])
			state := s.export()
			assert.Equal(t, "new", state.Outputs()["stage"])
			assert.Contains(t, state.Resource("widget").Outputs["__meta"], `"schema_version":"2"`)
			assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
		})
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := widget.upgrade(t, bare)
		s.up()
		assert.Equal(t, "old", s.export().Outputs()["stage"])
	})
}

func TestResourceWithNoUpdate(t *testing.T) {
	t.Parallel()
	certificate := deployed(programs.Certificate)
	subject := engine.Map{"commonName": "a.test"}

	for name, v := range variants(certificate) {
		parallel(t, name, func(t *testing.T) {
			s := v.from.upgrade(t, v.plugin)
			s.migrate("web")
			assert.Equal(t, subject, s.export().Resource("web").Outputs["subject"])
			s.assertSettled()
		})
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := certificate.upgrade(t, bare)
		s.up()
		assert.NotContains(t, s.export().Resource("web").Outputs, "subject")
	})
}
