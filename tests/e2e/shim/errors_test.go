package shim

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestStateThatCannotBeMigrated(t *testing.T) {
	t.Parallel()
	twoSubjects := deployed(func(release acme.Release) engine.Program {
		if release == acme.New {
			return programs.Certificate(release)
		}
		return programs.Certificate(release).
			WithInput("web", "subjects", []any{engine.Map{"commonName": "a.test"}, engine.Map{"commonName": "b.test"}})
	})
	widget := deployed(programs.Widget)
	widgetWith := func(output, value string) fixture {
		return widget.edited(func(state engine.State) { state.Resource("widget").Outputs[output] = value })
	}

	for name, c := range map[string]struct {
		variant
		resource, start, cause string
		// bare matches what the bare provider's preview shows instead.
		bare string
	}{
		"two items for one, rule": {
			variant{twoSubjects, withRules}, "web", `cannot migrate certificate "web": `, "subjects", "Bridged provider panic",
		},
		"two items for one, no rule": {
			variant{twoSubjects, shimmed}, "web", `cannot migrate certificate "web": `, "subject", "Bridged provider panic",
		},
		"the upgrader fails": {
			variant{widgetWith("stage", "odd"), shimmed}, "widget", `cannot migrate widget "widget": `, "stage", `stage is "odd"`,
		},
		"newer than the provider": {
			variant{widgetWith("__meta", `{"schema_version":"7"}`), shimmed}, "widget", `cannot migrate widget "widget": `, "7", `version 7`,
		},
	} {
		parallel(t, name, func(t *testing.T) {
			s := c.from.upgrade(t, c.plugin)
			before := s.export().Resource(c.resource)
			result := s.fail("up", "--skip-preview")
			said := messages(result, c.resource)
			assert.Regexp(t, c.start+".*"+c.cause, said)
			assert.Contains(t, said, "Its state is unchanged.")
			assert.Empty(t, result.Calls)
			assert.Equal(t, before, s.export().Resource(c.resource))
		})
		parallel(t, name+", without the shim", func(t *testing.T) {
			output := c.from.upgrade(t, bare).fail("preview").Output
			assert.Regexp(t, c.bare, output)
			assert.NotContains(t, output, c.start)
		})
	}
}
