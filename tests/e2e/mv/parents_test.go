package mv

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// family is a network, and a bucket under it unless child is empty.
func family(parent, child string) engine.Program {
	p := engine.Program{Release: acme.Old}.With(parent, programs.Resource("network", engine.Map{"name": "net"}))
	if child == "" {
		return p
	}
	return p.With(child, programs.Resource("bucket", engine.Map{"name": "logs"})).
		WithOption("parent", "${"+parent+"}", child)
}

// Forgetting it would leave the replaced object with no entry.
func TestAReplacementUnderAnyAliasIsNotForgotten(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, old stack) {
		old.up(family("web", "web-logs"))
		moves := old.forgetting("web-logs", "bucket")
		alone := func(name string, alias engine.Map) engine.Program {
			return family("web", "").With(name, programs.Resource("bucket", engine.Map{"name": "other"})).
				WithOption("aliases", []engine.Map{alias}, name)
		}
		chain := acme.Token("network") + "$" + acme.Token("bucket")
		for name, p := range map[string]engine.Program{
			"inherited": family("site", "site-logs").WithInput("site-logs", "name", "other").
				WithOption("aliases", []engine.Map{{"name": "web"}}, "site"),
			"a chain of types": alone("web-logs", engine.Map{"type": chain}),
		} {
			old.each(name, func(_ *testing.T, s stack) {
				const says = "the program still has it"
				s.stops(s.write(p).upgrade("--moves", moves), says, "web-logs")
			})
		}
	})
}

func TestAnAliasOfAnotherResourceDoesNotStopForgetting(t *testing.T) {
	t.Parallel()
	audit := programs.Resource("bucket", engine.Map{"name": "audit"})
	s := newStack(t).up(family("web", "logs"))
	s.write(family("web", "").With("audit", audit).WithOption("aliases", []engine.Map{{"name": "logs"}}, "audit"))
	s.upgrades("--moves", s.forgetting("logs", "bucket"))
	assert.Equal(t, []string{"create bucket audit"}, s.succeeds("up", "--skip-preview").Writes())
}

// failsAfterTheParent makes an update that moves the network, and then fails before it comes to any child.
func (s stack) failsAfterTheParent(moves string, p engine.Program) engine.Result {
	s.t.Helper()
	p = p.With("broken", programs.Resource("bucket", engine.Map{"name": "taken"})).
		WithOption("dependsOn", []string{"${site}"}, "broken")
	for name := range p.Resources {
		if name != "site" && name != "broken" {
			p = p.WithOption("dependsOn", []string{"${broken}"}, name)
		}
	}
	require.NoError(s.t, s.Cloud.Put("bucket", "taken", engine.Map{"name": "taken"}))
	up := s.write(p).through("--moves", moves).pulumi("up", "--skip-preview")
	require.True(s.t, up.Failed, up.Output)
	require.NotEmpty(s.t, s.state().Resource("site").URN, up.Output)
	return up
}

func TestARunStopsAtTheChildrenOfAParentThatHasMoved(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, old stack) {
		old.up(family("web", "web-logs"))
		file := func(s stack, entries string) string {
			return s.file("version: 1\nmoves: [{from: web, to: site}, " + entries + "]\n")
		}
		for child, entry := range map[string]string{
			"site-logs": "",
			"of-web":    "{from: web-logs, to: 'of-{parent}', when: {parent: web}}",
		} {
			old.each(child, func(t *testing.T, s stack) {
				moves := file(s, entry)
				s.failsAfterTheParent(moves, family("site", child))
				s.write(family("site", child))
				for _, flag := range []string{"--skip-preview", "--diff"} {
					s.stops(s.through("--moves", moves).pulumi("up", flag), "`stateshim mv --suggest`", "web-logs")
				}
				s.mv("--file", s.file(s.mv("--suggest")))
				assert.Empty(t, s.through("--moves", moves).succeeds("up", "--skip-preview").Writes())
				s.assertSettled()
			})
		}
	})
}

func TestARunRefusesWhatPulumiCannotDoWithAliases(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, old stack) {
		old.installCharts().up(family("web", "logs").WithProvider("east").And(charts(chartV3)))
		renamed := old.file("version: 1\nmoves: [{from: web, to: site}]\n")
		old.write(family("site", "logs").WithProvider("east").And(charts(chartV3)))
		for _, flag := range []string{"--target=**::site", "--exclude=**::logs"} {
			old.stops(old.through("--moves", renamed).pulumi("up", "--skip-preview", flag), `leaves out "logs"`, "web")
		}
		for name, flags := range map[string][]string{
			"both":           {"--target=**::site", "--target=**::logs"},
			"its dependents": {"--target=**::site", "--target-dependents"},
			"neither":        {"--target=**::certs"},
		} {
			old.each(name, func(t *testing.T, s stack) {
				run := s.installCharts().through("--moves", renamed)
				run.succeeds(append([]string{"up", "--skip-preview"}, flags...)...)
				assert.Empty(t, run.succeeds("preview").Changes())
			})
		}
		old.each("a refresh", func(_ *testing.T, s stack) {
			for _, name := range []string{"certs", "east"} {
				run := s.installCharts().through("--moves", s.file("version: 1\nmoves: [{from: "+name+", to: other}]\n"))
				s.stops(run.pulumi("refresh", "--run-program"), "Leave out --run-program", name)
				s.stops(run.pulumi("up", "--refresh", "--run-program"), "Leave out --run-program", name)
			}
		})
	})
}

func TestAComponentAndAnExplicitProviderAreForgotten(t *testing.T) {
	t.Parallel()
	old := newStack(t).installCharts().up(charts(chartV3).And(family("web", "logs").WithProvider("east")))
	old.write(engine.Program{Release: acme.Old})
	objects := old.objects()
	text := "version: 1\nmoves:\n"
	for _, token := range []any{chartV3, acme.ProviderType, acme.Token("bucket"), acme.Token("network")} {
		text += fmt.Sprintf("- {from: '.*', regex: true, forget: true, when: {type: '%s'}}\n", token)
	}
	moves := old.file(text)
	for name, apply := range map[string]func(stack){
		"mv":      func(s stack) { s.mv("--file", moves) },
		"upgrade": func(s stack) { s.upgrades("--moves", moves) },
	} {
		old.each(name, func(t *testing.T, s stack) {
			apply(s.installCharts())
			s.assertSettled()
			assert.Equal(t, objects, s.objects())
		})
	}
}
