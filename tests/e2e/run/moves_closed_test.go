package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func (s stack) moving(entries string) stack {
	return s.through("--moves", file(s.t, "version: 1\nmoves: ["+entries+"]\n"))
}

// renamedNote has a note named old in state, and named new in the program.
func renamedNote(t *testing.T) stack {
	t.Helper()
	s, _ := smallStack(t)
	s.write(notes(native.New, "old")).succeeds("up", "--skip-preview")
	return s.write(notes(native.New, "new"))
}

func (s stack) stops(says string, args ...string) {
	s.t.Helper()
	result := s.run(args...)
	require.True(s.t, result.Failed, result.Output)
	require.Contains(s.t, result.Output, says)
	require.Empty(s.t, result.Writes())
}

func TestRenamesAndUnmatchedEntriesAreListedFirst(t *testing.T) {
	t.Parallel()
	s := renamedNote(t).moving("{from: old, to: new}, {from: tpyo, to: typo}")
	urn := notes(native.New, "old").URN("old")
	want := `"tpyo" matches nothing` + "\n~ " + urn + "\n  to " + strings.TrimSuffix(urn, "old") + "new\n1 to move.\n"
	for _, route := range []stack{s, s.behind(fromPath)} {
		before, after, _ := strings.Cut(route.succeeds("preview").Output, "Previewing update")
		require.Contains(t, before, want)
		require.NotContains(t, after, "to move")
	}
	stdout, err := s.Command("preview").Output()
	require.NoError(t, err)
	require.NotContains(t, string(stdout), "to move")
}

func TestMovesStopWhereTheProgramCannotGetThem(t *testing.T) {
	t.Parallel()
	s := renamedNote(t)
	require.Equal(t, map[string]string{"old": "delete", "new": "create"}, s.succeeds("preview").Changes())
	s.Env = []string{"PULUMI_IGNORE_AMBIENT_PLUGINS=true"}
	moving := s.moving("{from: old, to: new}")
	moving.stops("PULUMI_IGNORE_AMBIENT_PLUGINS", "up", "--skip-preview")
	moving.behind(byPath).stops("cannot apply the moves", "up", "--skip-preview")
}

func TestChildrenOfAComponentFromSourceMove(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t)
	board := func(child string) {
		writeTree(t, s.home("plugins", "resource-boards-v1.0.0"), map[string]string{
			"PulumiPlugin.yaml": fmt.Sprintf(`
name: boards
version: 1.0.0
runtime: yaml
components:
  Board:
    resources:
      %s: {type: '%s', properties: {name: a}, options: {version: %s}}
`, child, native.Note, native.New),
		})
	}
	board("before")
	s.write(engine.Program{Release: "1.0.0"}.With("board", engine.Resource{Type: "boards:index:Board"}))
	s.succeeds("up", "--skip-preview")
	board("after")
	require.Len(t, s.succeeds("preview").Changes(), 2, "without the moves")

	up := s.moving("{from: '(.*)before', regex: true, to: '${1}after'}").succeeds("up", "--skip-preview")
	require.Empty(t, up.Changes(), up.Output)
	require.Empty(t, up.Calls)
	s.succeeds("preview", "--expect-no-changes")
}

func TestEntryWrittenForAnotherStack(t *testing.T) {
	t.Parallel()
	s := renamedNote(t)
	old := notes(native.New, "old").URN("old")
	stray := fmt.Sprintf("{from: '%s', to: new}", strings.Replace(old, "dev", "test", 1))
	const says = `moves "old" in stack test only`
	s.moving(stray).stops(says, "up")
	s.moving(stray).stops(says, "up", "--skip-preview")
	require.Empty(t, s.moving(stray+", {from: old, to: new}").succeeds("preview").Changes(), "another entry moves it")

	s.write(notes(native.New, "new").WithOption("aliases", []string{old}))
	require.Empty(t, s.moving(stray).succeeds("preview").Changes(), "the program has an alias of its own")

	s.write(notes(native.New)).moving(stray).stops(says, "up", "--skip-preview")

	up := s.write(notes(native.New, "old", "new")).moving(stray).succeeds("up")
	require.Equal(t, map[string]string{"new": "create"}, up.Changes(), "the program still declares it")
}

// The first stack's component is constructed after the second stack's program has run.
func TestTwoStacksGetTheirOwnAliases(t *testing.T) {
	t.Parallel()
	s, binary := smallStack(t, "NATIVE_COMPONENTS=1")
	program := func(child string) engine.Program {
		board := engine.Resource{Type: native.Board, Properties: engine.Map{"child": child}}
		return engine.Program{Release: native.New}.With("board", board)
	}
	s.write(program("before")).succeeds("up", "--skip-preview")
	s.prints("stack", "init", "prod")
	s.Env = []string{acme.CloudVariable + "=" + t.TempDir()}
	s.succeeds("up", "--skip-preview", "--stack", "prod")
	s.write(program("after"))

	// With the schema cached, the provider starts only for the component.
	gate := file(t, `if [ -n "$HOLD" ]; then touch held; while [ ! -e released ]; do sleep 0.05; done; fi
		exec `+binary+` "$@"`)
	writeTree(t, s.home("plugins", "resource-acme-v"+native.New), map[string]string{
		"pulumi-resource-acme": "#!/bin/sh\nexport NATIVE_COMPONENTS=1 NATIVE_VERSION=2.0.0\n. " + gate,
	})
	s.moving("{from: before, to: after}").behind(`
		HOLD=1 "$0" "$@" --stack dev & first=$!
		while [ ! -e held ] && kill -0 $first; do sleep 0.05; done
		trap 'touch released' EXIT
		"$0" "$@" --stack prod
		touch released; wait $first`).prints("preview", "--expect-no-changes")
}
