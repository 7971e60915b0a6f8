// Package host puts the shim in front of released provider binaries, for one command.
//
// The command gets a temporary PULUMI_HOME that mirrors the real one, except that each provider binary
// is a stub (see package stub), which leads the engine to a relay in the run's own process. There every
// provider's shim lives, so their delete guards can see each other.
//
// Each Pulumi operation is admitted first, and its missing plugins are installed. A script's calls are admitted through
// a stub for the CLI. All else, from rule files to the planner, is an [Interceptor].
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/home"
	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// A Config is what to run, and how.
type Config struct {
	Args []string
	// Dir and Env are the command's folder and its whole environment. They default to those of this process.
	Dir string
	Env []string

	Interceptors []Interceptor
	// Signals, if set, are passed on to the command, which then shares this process's terminal. See [CatchSignals].
	Signals <-chan os.Signal
	// OnWarning, if set, takes the warnings in place of Stderr.
	OnWarning func(string)

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// An invocation is a command while it runs.
type invocation struct {
	Config
	*Messages
	needs      Needs
	home       *home.Home
	operations operation.Registry
	logs       logRelays

	anyProvider atomic.Bool
	mu          sync.Mutex
	// refusals has the reasons for which a script's calls were stopped, since the script may ignore those.
	refusals []error
	cleanups []func()
}

// Run runs the command to its end and returns its exit code. When ctx ends, the command is interrupted. Nothing of the
// run outlives the call, and several may run at once.
func Run(ctx context.Context, config Config) (code int, err error) {
	s, err := newInvocation(config)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	stubs, err := serveStubs(s.connect, s.admitFromScript, &s.logs)
	if err != nil {
		return 0, err
	}
	defer stubs.close()

	cmd, mayReachProviders, err := s.command(ctx, stubs)
	if err != nil {
		return 0, err
	}
	if code, err = wait(ctx, cmd, s.Signals); err != nil {
		return 0, err
	}
	return code, s.finish(code, mayReachProviders)
}

func newInvocation(config Config) (s *invocation, err error) {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	if call.Lookup(config.Env, stub.Variable) != "" {
		return nil, errors.New("this is inside another `stateshim run`, and runs cannot be nested; " +
			"give all --rules and --moves to the outer one")
	}
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	realHome, err := workspace.GetPulumiHomeDir()
	if err != nil {
		return nil, err
	}

	s = &invocation{Config: config, needs: needsOf(config.Interceptors)}
	s.Messages = &Messages{stderr: config.Stderr, warn: config.OnWarning}
	path, cli := call.Lookup(config.Env, "PATH"), "pulumi"
	if stub.IsCLI(config.Args[0]) {
		cli = config.Args[0]
	}
	s.home, err = home.New(home.Options{
		Real: realHome, Path: path, CLI: home.LookPath(cli, path),
		Languages: s.needs.Languages, LanguagesOnDemand: s.needs.LanguagesOnDemand && !s.needs.Languages,
		DynamicProviders: s.needs.DynamicProviders, PrivateSchemas: s.needs.PrivateSchemas,
	})
	return s, err
}

// atEnd has something closed when the run is over.
func (s *invocation) atEnd(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

func (s *invocation) close() error {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	return s.home.Close()
}

// command returns the command, ready to start. If it is Pulumi itself, it has been admitted.
func (s *invocation) command(ctx context.Context, stubs *control) (cmd *exec.Cmd, mayReachProviders bool, err error) {
	isPulumi := stub.IsCLI(s.Args[0]) && s.home.CLI != ""
	if isPulumi {
		cmd = exec.Command(s.home.CLI, s.Args[1:]...)
	} else {
		cmd = exec.Command(s.Args[0], s.Args[1:]...)
	}
	cmd.Dir = s.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, s.Stderr
	cmd.Env = slices.Concat(s.Env, []string{stubs.environment()}, s.downloadSetting())
	if s.needs.Restarts {
		cmd.Env = append(cmd.Env, stub.RestartVariable+"="+stubs.token)
	}

	if !isPulumi {
		cmd.Env = append(cmd.Env, s.home.ScriptEnvironment()...)
		// A script may call Pulumi by its path, and then this is the only check.
		outside := RoutesOutsideHome(call.Call{Call: stub.Call{Dir: s.Dir, Env: cmd.Env}})
		return cmd, true, s.checkBypasses(slices.Concat(outside, s.sourceProviders()))
	}

	cmd.Env = append(cmd.Env, s.home.Environment()...)
	direct := call.Parse(stub.Call{CLI: s.home.CLI, Args: s.Args[1:], Dir: s.Dir, Env: cmd.Env})
	err = untilSignal(ctx, s.Signals, func(ctx context.Context) error {
		answer, err := s.admit(ctx, direct, true)
		cmd.Env = append(cmd.Env, answer.Env...)
		return err
	})
	if err == nil && direct.Client != "" && s.needs.Languages {
		err = s.standInFrontOfClient(cmd, direct.Client)
	}
	return cmd, direct.IsOperation(), err
}

func (s *invocation) finish(code int, mayReachProviders bool) error {
	late, err := s.home.AdoptPlugins()
	if mayReachProviders {
		err = errors.Join(err, s.checkBypasses(lateProviders(late)))
	}
	s.mu.Lock()
	refusals := slices.Clone(s.refusals)
	s.mu.Unlock()

	outcome := Outcome{
		Succeeded: code == 0 && mayReachProviders && len(refusals) == 0, AnyProvider: s.anyProvider.Load(),
		Messages: s.Messages,
	}
	for _, i := range s.Interceptors {
		err = errors.Join(err, i.Finish(outcome))
	}
	for _, refusal := range refusals {
		if err == nil || !strings.Contains(err.Error(), refusal.Error()) {
			err = errors.Join(err, refusal)
		}
	}
	return err
}

// connect makes the relay that stands in for a plugin that a stub has started.
func (s *invocation) connect(plugin stub.Report, restart restarter) (*relay.Relay, error) {
	r, err := relay.New(loopback(plugin.Port))
	if err != nil {
		return nil, err
	}
	if plugin.Kind == stub.Language {
		r.Serve(s.languageHandlers(r, plugin))
		return r, nil
	}
	if plugin.Restarts {
		r.Around = (&reviver{relay: r, restart: restart}).call
	}
	if err := s.serveProvider(r, plugin); err != nil {
		r.Close()
		return nil, err
	}
	s.anyProvider.Store(true)
	return r, nil
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
