package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// labelled has one label, whose Create adopts.
func labelled(release acme.Release, logicalName, name string) engine.Program {
	return engine.Program{Release: release, Resources: engine.Resources{
		logicalName: programs.Resource("label", engine.Map{"repository": "repo", "name": name, "color": "red"}),
	}}
}

func TestGuardSeesEveryProviderProcess(t *testing.T) {
	t.Parallel()
	under := func(provider, token, name string) engine.Program {
		return labelled(acme.New, name, name).WithProvider(provider).WithInput(provider, "apiToken", token).WithOption("version", acme.New)
	}
	before := labelled(acme.Old, "oldDocs", "docs").And(
		labelled(acme.New, "myRedLabel", "bug").WithOption("version", acme.New),
		under("first", "one", "rehomed"),
		under("east", "east", "abroad"),
	)
	after := labelled(acme.New, "newDocs", "docs").And(
		labelled(acme.New, "dangerLabel", "bug").WithInput("dangerLabel", "color", "green"),
		under("second", "one", "rehomed"),
		under("west", "west", "abroad"),
	)
	old := deploy(t, before).write(after)
	// A new provider resource replaces its resources only if DiffConfig says so, and acme's does not.
	update := []string{"up", "--skip-preview", "--replace", after.URN("rehomed"), "--replace", after.URN("abroad")}

	parallel(t, "without run", func(t *testing.T) {
		s := old.in(t).clone()
		s.succeeds(update...)
		assert.Empty(t, s.cloudObjects())
	})
	for name, flags := range map[string][]string{"no rules": nil, "rules": {"--rules", acmeRules(t)}} {
		parallel(t, name, func(t *testing.T) {
			s := old.in(t).clone()
			up := s.through(flags...).succeeds(update...)
			// All providers share the one fake cloud, so the Delete under other config removes its label.
			assert.Equal(t, []string{"label repo:bug", "label repo:docs", "label repo:rehomed"}, s.cloudObjects(), up.Output)
			for _, name := range []string{"myRedLabel", "oldDocs", "rehomed"} {
				assert.Contains(t, said(up, name), "kept the object", name)
			}
			s.succeeds("preview", "--expect-no-changes")
		})
	}
}
