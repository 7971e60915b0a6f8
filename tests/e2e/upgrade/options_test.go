package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// The engine compares the option with the stored ID if state has no importID, and deletes what it takes for another object.
func TestImportOptionWithAChangedID(t *testing.T) {
	t.Parallel()
	next := programs.Principal(acme.New).WithOption("import", acme.UUID("deployer"), "principal")
	s := deploy(t, programs.Principal(acme.Old)).write(next)
	s.upgrades()
	s.assertSettled()
	assert.Empty(t, s.succeeds("up", "--skip-preview").Writes())
	s.assertSettled()
}

func TestOutputsThatTheProgramMakesSecret(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Widget, programs.Bucket)
	next := source(acme.New).WithOption("additionalSecretOutputs", []string{"stage"}, "widget")
	old := deploy(t, source(acme.Old))
	for name, p := range map[string]engine.Program{
		"alone":              next,
		"with a real change": next.WithInput("widget", "description", "edited"),
	} {
		old.each(name, func(t *testing.T, s stack) {
			s.write(p).upgrades()
			state := s.state()
			assert.Equal(t, engine.Secret("new"), state.Resource("widget").Outputs["stage"])
			assert.Equal(t, engine.Secret("new"), state.Outputs()["stage"])
		})
	}
}
