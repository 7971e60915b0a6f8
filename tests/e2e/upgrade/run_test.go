package upgrade

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// throughRun puts `stateshim run` in front of the stack's commands.
func (s stack) throughRun(flags ...string) stack {
	s.Wrapper = append(append([]string{stateshim, "run"}, flags...), "--")
	return s
}

func TestRunKeepsTheRetryOfAFailedUpdate(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Widget(acme.Old)).write(programs.Widget(acme.New))
	s.edit(func(state *engine.State) { named(state, "widget").InitErrors = []string{"timed out"} })
	retry := s.bare("up", "--skip-preview").Writes()
	require.NotEmpty(t, retry)
	assert.Equal(t, retry, s.throughRun().succeeds("up", "--skip-preview").Writes())
}

func TestRunStopsADeleteThatTheGuardCannotJudge(t *testing.T) {
	t.Parallel()
	pair := func(region string) engine.Resource {
		return programs.Resource("key_pair", engine.Map{"name": "shared", "region": region})
	}
	t.Run("a twin outside the targets", func(t *testing.T) {
		t.Parallel()
		badge := programs.Resource("badge", engine.Map{"name": "gold"})
		one := engine.Program{Release: acme.New}.With("kept", badge)
		both := one.With("doomed", badge)
		s := newStack(t, engine.Current, acme.Plugin{Unruly: true}).up(both).write(one)
		targeted := []string{"up", "--skip-preview", "--target", both.URN("doomed")}
		require.Contains(t, s.bare(targeted...).Writes(), "delete badge gold")

		result := s.throughRun().run(targeted...)
		assert.Empty(t, result.Writes())
		assert.Contains(t, result.Messages["doomed"][0], "is outside this command's targets")
	})
	t.Run("too many twins", func(t *testing.T) {
		t.Parallel()
		rest := engine.Program{Release: acme.New}
		for i := range 18 {
			rest = rest.With(fmt.Sprint("pair", i), pair(fmt.Sprint("region", i)))
		}
		s := newStack(t, engine.Current, acme.Plugin{Unruly: true}).up(rest.With("doomed", pair("last"))).write(rest)
		result := s.throughRun().run("up", "--skip-preview")
		assert.Empty(t, result.Writes())
		assert.Contains(t, result.Messages["doomed"][0], "18 live resources have its ID")
	})
}

func TestRunStopsAReplacementByTheIDThatARefreshTakes(t *testing.T) {
	t.Parallel()
	source := func(release acme.Release) engine.Program {
		return engine.Program{Release: release}.With("principal", programs.Principal(release).Resources["principal"]).
			With("reader", programs.Resource("role_assignment", engine.Map{"name": "reader", "principal": "${principal.id}"}))
	}
	s := deploy(t, source(acme.Old)).write(source(acme.New))
	require.Contains(t, s.bare("up", "--skip-preview", "--refresh", "--run-program").Changes()["reader"], "replace")

	assert.Empty(t, s.throughRun().succeeds("up", "--skip-preview").Writes())
	result := s.run("up", "--skip-preview", "--refresh")
	assert.Empty(t, result.Writes())
	assert.Contains(t, result.Output, "objectId")
}

func TestRunMakesBothNamesOfAKeptOutputSecret(t *testing.T) {
	t.Parallel()
	rules := file(t, `{version: 1, provider: {name: acme, since: 2.0.0}, resources: {"`+
		string(acme.Token("api_key"))+`": {rules: [{rename: {from: token, to: accessToken, keep: true}}]}}}`)
	s := newStack(t, engine.Current, acme.Plugin{}).throughRun("--rules", rules).up(programs.APIKey(acme.New))
	s.Wrapper = nil
	assert.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), s.state().Resource("key").Outputs["accessToken"])
	s.assertNothingInPlainText()
}

func TestRunHidesASecretThatTheBridgeLogs(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"panics": {kind: "fuse", old: object{
		"fault": acme.Panics, "note": object{"fn::secret": acme.SecretPrefix + "note"},
	}}}
	p := all.program(acme.Old)
	s := newStack(t, engine.Current, unaidedPlugin).up(p)
	p.Release = acme.New
	logged := func(result engine.Result) string { return fmt.Sprint(result.Messages["panics"]) }
	require.Contains(t, logged(s.write(p).bare("preview")), "blown by "+acme.SecretPrefix)

	lines := logged(s.throughRun().run("preview"))
	assert.Contains(t, lines, "blown by [secret]")
	assert.NotContains(t, lines, acme.SecretPrefix)
}

func TestRunStopsWhereUpgradersWouldMissAValue(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"sales": {kind: "mailbox", old: object{"owner": "ann"}, new: object{"contact": "ann"}}}
	s := deploy(t, all.program(acme.Old)).write(all.program(acme.New)).edit((*engine.State).StripDeltas)
	require.NotEmpty(t, s.bare("up", "--skip-preview").Writes())

	result := s.throughRun().run("up", "--skip-preview")
	assert.Empty(t, result.Writes())
	assert.Contains(t, result.Messages["sales"][0], "which its bridge drops before they run")
	s.Wrapper = nil
	assert.Empty(t, s.upgrades("--no-read").Left)
}
