package upgrade

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// fuses has two resources that crash the provider, among others that are planned beside them and after them.
func fuses(release acme.Release) engine.Program {
	all := unaidedStack{
		"panics": {kind: "fuse", old: object{
			"fault": acme.Panics, "note": object{"fn::secret": acme.SecretPrefix + "first\nsecond"},
		}},
		"exits": {kind: "fuse", old: object{"fault": acme.Exits}},
		"later": {kind: "fuse", old: object{"note": "${panics.name} ${exits.name}"}},
	}
	for i := range 4 {
		all[fmt.Sprint("sound", i)] = unaided{kind: "fuse"}
	}
	p := all.program(acme.Old).And(programs.Widget(release))
	p.Release = release
	return p
}

func TestACrashFailsOnlyTheResourceThatCausesIt(t *testing.T) {
	t.Parallel()
	old := newStack(t, engine.Current, unaidedPlugin).up(fuses(acme.Old)).write(fuses(acme.New))
	for name, cli := range map[string]engine.CLI{"current": engine.Current, "oldest": engine.Oldest} {
		old.each(name, func(t *testing.T, s stack) {
			s.CLI = cli
			o := s.isStopped(report.Blocked)
			require.Len(t, o.Blocked, 2)
			assert.Contains(t, o.blocked()["panics"], "the provider crashed: panic: blown by [secret]")
			assert.Contains(t, o.blocked()["exits"], "the provider crashed: exit status 3")
			assert.NotContains(t, o.text+o.Output, "second line")
			assert.NotContains(t, o.text+o.Output, "goroutine")
			assert.Empty(t, o.Left)
			assert.Len(t, byName(o.Migrates), 1)
		})
	}
	old.each("a preview that fails for another reason does not quote the panic", func(t *testing.T, s stack) {
		s.write(fuses(acme.New).With("nameless", engine.Resource{
			Type: acme.Token("fuse"), Properties: object{"note": "${later.name}"},
		}))
		o := s.upgrade("--yes")
		assert.True(t, o.Failed)
		assert.Contains(t, o.text, "Missing required property")
		assert.NotContains(t, o.text+o.Output, "goroutine")
	})
	old.each("run lets the engine see the crash", func(t *testing.T, s stack) {
		s.write(fuses(acme.New).WithInput("exits", "fault", "").WithOption("version", acme.Old, "exits"))
		s.Wrapper = []string{stateshim, "run", "--"}
		result := s.run("preview")
		assert.True(t, result.Failed)
		assert.Contains(t, result.Output, "goroutine")
		assert.NotContains(t, result.Output, "the provider crashed")
	})
}
