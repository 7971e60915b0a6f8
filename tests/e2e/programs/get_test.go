package programs

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// lookingUp gives a replacing input what only a read can tell, by a `get` with state that has a logical name.
func lookingUp(release acme.Release, name string) engine.Program {
	return engine.Program{Release: release, Resources: engine.Resources{
		"network": programs.Resource("network", engine.Map{"name": "main", "region": "north"}),
		name:      {Type: acme.Token("network"), Get: engine.Map{"id": "${network.id}", "state": engine.Map{"name": "main"}}},
		"twin":    programs.Resource("network", engine.Map{"name": "twin", "region": "${" + name + ".region}"}),
	}}
}

func TestAGetWithStateIsRead(t *testing.T) {
	t.Parallel()
	s := newStack(t).up(lookingUp(acme.Old, "found"))

	s.each("unchanged", func(t *testing.T, s stack) {
		assert.Empty(t, s.upgrade(report.Current, "--protect").Left)
	})
	s.each("upgraded, and new to the stack", func(t *testing.T, s stack) {
		o := s.write(lookingUp(acme.New, "fresh")).upgrade(report.Upgraded)
		assert.NotContains(t, byName(o.Left), "twin")
		assert.Empty(t, s.Up(t).Writes())
	})
}
