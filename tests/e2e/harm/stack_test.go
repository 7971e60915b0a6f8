package harm

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// A mode is how the shim gets in front of the provider, if it does.
type mode string

const (
	bare     mode = "bare"
	linked   mode = "linked"
	underRun mode = "run"
)

var everyMode = []mode{bare, linked, underRun}

// changes is what [engine.Result.Changes] returns.
type changes = map[string]string

const (
	replaced     = "create-replacement,replace,delete-replaced"
	deletedFirst = "delete-replaced,replace,create-replacement"
)

var emptyStack = sync.OnceValues(func() (*engine.Stack, error) { return toolchain.NewStack() })

// A stack fails its test on any error.
type stack struct {
	*engine.Stack
	t    *testing.T
	mode mode
	// rules is the rule file of the new release, if it has one.
	rules string
	// habit, if set, puts the native provider in the place of the bridged one.
	habit native.Habit
}

// newStack returns an empty stack with both releases of the unruly provider, bare.
func newStack(t *testing.T) stack {
	t.Helper()
	empty, err := emptyStack()
	require.NoError(t, err)
	s := stack{Stack: empty}.clone(t, bare)
	s.install(acme.Plugin{Release: acme.Old})
	return s
}

// deploy returns a stack that the bare provider has deployed.
func deploy(t *testing.T, p engine.Program) stack {
	t.Helper()
	s := newStack(t).write(p)
	s.up()
	return s
}

// deployNative is deploy for the native provider.
func deployNative(t *testing.T, habit native.Habit, p engine.Program) stack {
	t.Helper()
	s := newStack(t)
	s.habit = habit
	s.installNative()
	s.write(p).up()
	return s
}

// withRules gives the new release rules for one type. body is the type's entry, in YAML's flow style.
func (s stack) withRules(kind, body string) stack {
	s.rules = "version: 1\nprovider: {name: acme, since: 2.0.0}\nresources:\n  " +
		string(acme.Token(kind)) + ": " + body + "\n"
	return s
}

// in runs a parallel subtest on a copy of the stack for each mode.
func (s stack) in(modes []mode, test func(*testing.T, stack)) {
	for _, m := range modes {
		engine.Parallel(s.t, string(m), func(t *testing.T) { test(t, s.clone(t, m)) })
	}
}

// subtest runs a parallel subtest, which must change only copies of the stack.
func (s stack) subtest(name string, test func(stack)) {
	engine.Parallel(s.t, name, func(t *testing.T) {
		shared := s
		shared.t = t
		test(shared)
	})
}

func (s stack) clone(t *testing.T, m mode) stack {
	t.Helper()
	s.t, s.mode = t, m
	s.Stack = s.MustClone(t)
	if s.habit == "" {
		s.install(acme.Plugin{Release: acme.New})
	} else {
		s.installNative()
	}
	if m == underRun {
		s.Stack = s.Through()
		if s.rules != "" {
			s.Stack = s.Through("--rules", s.file([]byte(s.rules)))
		}
	}
	return s
}

// install installs a release of the unruly provider. The new one links the shim if the mode says so.
func (s stack) install(plugin acme.Plugin) {
	s.t.Helper()
	plugin.Unruly = true
	if s.mode == linked && plugin.Release == acme.New {
		plugin.Shim, plugin.RuleFile = true, s.rules
	}
	require.NoError(s.t, s.Install(acmetest.Plugin(plugin)))
}

// installNative installs both releases. One that links the shim has [native.Rules] built in.
func (s stack) installNative() {
	s.t.Helper()
	binary, err := toolchain.Build("./cmd/pulumi-resource-native")
	require.NoError(s.t, err)
	for _, version := range []string{native.Old, native.New} {
		variables := []string{"NATIVE_VERSION=" + version, "NATIVE_HABIT=" + string(s.habit)}
		if s.mode == linked && version == native.New {
			variables = append(variables, "NATIVE_SHIM=wrap")
		}
		require.NoError(s.t, s.InstallBinary(acme.Name, version, binary, variables...))
	}
}

func (s stack) file(content []byte) string { return engine.TempFile(s.t, "file", string(content)) }

func (s stack) write(p engine.Program) stack {
	s.MustWrite(s.t, p)
	return s
}

func (s stack) try(args ...string) engine.Result { return s.Try(s.t, args...) }

func (s stack) run(args ...string) engine.Result { return s.Succeeds(s.t, args...) }

func (s stack) up(args ...string) engine.Result { return s.Up(s.t, args...) }

// export and restore start no provider, and so need no `stateshim run`.
func (s stack) export() engine.State { return s.Wrapped().MustExport(s.t) }

func (s stack) restore(state engine.State) {
	s.t.Helper()
	require.NoError(s.t, s.Wrapped().Import(state))
}

func (s stack) objects() []string { return s.Objects(s.t) }

// drift changes an object behind Pulumi's back.
func (s stack) drift(kind, key, attribute, value string) {
	s.t.Helper()
	object, err := s.Cloud.Peek(kind, key)
	require.NoError(s.t, err)
	object[attribute] = value
	require.NoError(s.t, s.Cloud.Put(kind, key, object))
}

func (s stack) filesWith(text string) []string { return s.Leaks(s.t, text) }
