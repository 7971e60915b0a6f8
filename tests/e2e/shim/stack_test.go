package shim

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// The builds of the new release.
var (
	bare      = acme.Plugin{Release: acme.New}
	shimmed   = acme.Plugin{Release: acme.New, Shim: true}
	withRules = acme.Plugin{Release: acme.New, Shim: true, Rules: true}
)

// stateOnly is in the shim's log line for a state-only update.
const stateOnly = "the cloud is untouched"

// changes is what [engine.Result.Changes] returns.
type changes = map[string]string

func updates(names ...string) changes {
	all := changes{}
	for _, name := range names {
		all[name] = "update"
	}
	return all
}

// A fixture is a stack that is made once, on first use, and cloned for each test.
type fixture struct {
	program programs.Source
	stack   func() (*engine.Stack, error)
}

var empty = fixture{stack: sync.OnceValues(func() (*engine.Stack, error) { return toolchain.NewStack() })}

// deployed is a program as the old release deployed it.
func deployed(sources ...programs.Source) fixture { return empty.deploying(sources...) }

// deploying derives a fixture by deploying a program with the old release.
func (f fixture) deploying(sources ...programs.Source) fixture {
	f.program = programs.Join(sources...)
	return f.then(func(s *engine.Stack) error {
		if err := s.Write(f.program(acme.Old)); err != nil {
			return err
		}
		result, err := s.Run("up", "--skip-preview")
		if result.Failed {
			err = errors.Join(err, fmt.Errorf("deploying with the old release:\n%s", result.Output))
		}
		return err
	})
}

// then derives a fixture by changing a clone.
func (f fixture) then(change func(*engine.Stack) error) fixture {
	return fixture{f.program, sync.OnceValues(func() (*engine.Stack, error) {
		s, err := f.clone()
		if err != nil {
			return nil, err
		}
		return s, change(s)
	})}
}

// edited derives a fixture by exporting, changing and importing the state.
func (f fixture) edited(edit func(engine.State)) fixture {
	return f.then(func(s *engine.Stack) error {
		state, err := s.Export()
		if err != nil {
			return err
		}
		edit(state)
		return s.Import(state)
	})
}

func (f fixture) clone() (*engine.Stack, error) {
	s, err := f.stack()
	if err != nil {
		return nil, err
	}
	return s.Clone()
}

// open returns the test's own copy, with a plugin installed.
func (f fixture) open(t *testing.T, plugin acme.Plugin) stack {
	t.Helper()
	clone, err := f.clone()
	require.NoError(t, err)
	s := stack{clone, t}
	s.install(plugin)
	return s
}

// upgrade is open, and then the program for the new release.
func (f fixture) upgrade(t *testing.T, plugin acme.Plugin) stack {
	t.Helper()
	s := f.open(t, plugin)
	s.write(f.program(acme.New))
	return s
}

// A stack fails its test on any error.
type stack struct {
	*engine.Stack
	t *testing.T
}

var (
	parallel = engine.Parallel
	messages = engine.Result.Said
)

func (s stack) install(plugin acme.Plugin) { s.MustInstall(s.t, acmetest.Plugin(plugin)) }

func (s stack) write(p engine.Program) { s.MustWrite(s.t, p) }

func (s stack) export() engine.State { return s.MustExport(s.t) }

func (s stack) objects() []string { return s.Objects(s.t) }

func (s stack) run(args ...string) engine.Result { return s.Succeeds(s.t, args...) }

func (s stack) fail(args ...string) engine.Result { return s.Fails(s.t, args...) }

func (s stack) up(args ...string) engine.Result { return s.Up(s.t, args...) }

// migrate checks that a preview and an up both make exactly these state-only updates, and returns
// the preview.
func (s stack) migrate(names ...string) engine.Result {
	s.t.Helper()
	preview := s.run("preview")
	assertStateOnly(s.t, preview, names...)
	assertStateOnly(s.t, s.up(), names...)
	return preview
}

// assertSettled checks that nothing is left to do, and returns the preview that shows it.
func (s stack) assertSettled() engine.Result {
	s.t.Helper()
	result := s.run("preview", "--expect-no-changes")
	assert.Empty(s.t, result.Calls)
	return result
}

// assertSettledForGood checks that nothing is left to do now, after a refresh, and on the bare
// provider, and that no upgrader runs again.
func (s stack) assertSettledForGood() {
	s.t.Helper()
	assert.Empty(s.t, acmetest.Upgrades(s.assertSettled()))
	refresh := s.run("refresh", "--skip-preview")
	assert.Empty(s.t, refresh.Writes())
	assert.Empty(s.t, acmetest.Upgrades(refresh))
	s.assertSettled()
	s.install(bare)
	assert.Empty(s.t, acmetest.Upgrades(s.assertSettled()))
}

// assertStateOnly checks that a run changed the state of these resources and nothing else, said so
// once for each, and made no call to the cloud.
func assertStateOnly(t *testing.T, result engine.Result, names ...string) {
	t.Helper()
	assert.Equal(t, updates(names...), result.Changes())
	assert.Empty(t, result.Calls)
	for _, name := range names {
		assert.Equal(t, 1, strings.Count(messages(result, name), stateOnly), "log lines on %s", name)
	}
}
