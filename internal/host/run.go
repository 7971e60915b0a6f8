// Package host puts the shim in front of released provider binaries, for one command.
//
// The command gets a temporary PULUMI_HOME that mirrors the real one, except that each provider binary
// is a stub (see package stub), which leads the engine to a relay in the run's own process. There every
// provider's shim lives, so their delete guards can see each other.
//
// Each Pulumi operation is admitted first: its missing plugins are installed, and it is stopped if rules or
// moves could not reach it. A script's calls are admitted through a stub for the CLI.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// A Command is what to run, and how.
type Command struct {
	Args []string
	// Env is added to the environment, in the form NAME=VALUE.
	Env   []string
	Rules []RuleFile
	// Moves, if set, become aliases.
	Moves *moves.Set
	// Planner, if set, takes part in the command, which must be a preview, or that of a refresh.
	Planner Planner
	// Protect stops any replacement or delete before it reaches a provider. Run then returns the causes as an error.
	Protect bool
	// Warn, if set, takes the warnings in place of Stderr.
	Warn func(string)

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// An invocation is a command while it runs.
type invocation struct {
	Command
	operations operation.Registry
	home       *home
	exports    exports
	logs       logRelays
	programs   *programs   // nil without moves
	monitors   *monitors   // nil without a planner or kept names
	protection *protection // nil without Protect

	said        sync.Map
	ranProgram  atomic.Bool
	anyProvider atomic.Bool
	// parameterized has the names of the packages that a plugin has become.
	parameterized sync.Map
	// ruleChecks has a func() error for each of those, in each version.
	ruleChecks sync.Map
}

const warningPrefix = "stateshim: warning: "

// say prints a text once.
func (s *invocation) say(text string) {
	if _, repeated := s.said.LoadOrStore(text, true); !repeated {
		fmt.Fprint(s.Stderr, text)
	}
}

func (s *invocation) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); s.Warn != nil {
		s.Warn(text)
	} else {
		s.say(warningPrefix + text + "\n")
	}
}

// Run runs the command to its end and returns its exit code. Nothing of the run outlives the call.
// Several commands may run at once; each gets every signal.
func (c Command) Run() (code int, err error) {
	if os.Getenv(stub.Variable) != "" {
		return 0, errors.New("this is inside another `stateshim run`, and runs cannot be nested; " +
			"give all --rules and --moves to the outer one")
	}
	s := &invocation{Command: c}
	for _, file := range c.Rules {
		if _, err := ruleset.New(s.rulesFor(file.set.Provider, &file.since)...); err != nil {
			return 0, err
		}
	}
	// From here on a signal must not end this process before it has cleaned up.
	signals := make(chan os.Signal, len(passedSignals))
	for _, passed := range passedSignals {
		// Catching a signal that nohup ignores would let it end the command.
		if !signal.Ignored(passed) {
			signal.Notify(signals, passed)
		}
	}
	defer signal.Stop(signals)

	kept := keptNamesOf(c.Rules)
	options := homeOptions{
		cli: c.cli(), languages: c.Moves != nil || c.Planner != nil || len(kept) > 0,
		privateSchemas: len(kept) > 0 && c.Planner == nil,
	}
	if c.Protect {
		s.protection = newProtection(c.Moves)
		defer s.protection.close()
		options.dynamicProviders, options.languagesOnDemand = true, !options.languages
	}
	if s.home, err = newHome(options); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.home.close()) }()
	if c.Moves != nil {
		s.programs = newPrograms(s)
		defer s.programs.close()
	}
	if c.Planner != nil {
		s.monitors = newMonitors(plannerHandlers(c.Planner))
	} else if len(kept) > 0 {
		s.monitors = newMonitors(kept.handlers)
	}
	if s.monitors != nil {
		defer s.monitors.close()
	}
	stubs, err := serveStubs(s.connect, s.admit, &s.logs)
	if err != nil {
		return 0, err
	}
	defer stubs.close()

	cmd, direct, err := s.command(stubs, signals)
	if err != nil {
		return 0, err
	}
	if code, err = wait(cmd, signals); err != nil {
		return 0, err
	}
	late, err := s.home.adoptPlugins()
	if s.protection != nil {
		err = errors.Join(s.protection.Err(), err)
	}
	if direct != nil && !direct.isOperation() {
		return code, err
	}
	err = errors.Join(err, s.checkBypasses(lateProviders(late)))
	s.warnOfRulesWithNoPlugin()
	if s.programs != nil {
		for _, urn := range s.programs.unforgotten() {
			s.warn("%q was not forgotten in this run. While it is in state, an update without --moves deletes it", urn)
		}
	}
	if code == 0 {
		err = errors.Join(err, s.checkReached())
	}
	return code, err
}

// needsEveryProvider means that no provider may be downloaded behind the shim's back.
func (c Command) needsEveryProvider() bool {
	return len(c.Rules) > 0 || c.Planner != nil || c.Protect || c.Moves != nil && c.Moves.Forgets()
}

// cli is the absolute path of Pulumi: the command itself if it is Pulumi, or else the one on PATH. It is empty if
// there is none.
func (c Command) cli() string {
	name := "pulumi"
	if stub.IsCLI(c.Args[0]) {
		name = c.Args[0]
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	path, _ = filepath.Abs(path) // without a working directory nothing runs
	return path
}

// command returns the command, ready to start. If it is Pulumi itself, it has been admitted as direct.
func (s *invocation) command(stubs *control, signals <-chan os.Signal) (cmd *exec.Cmd, direct *call, err error) {
	cmd = exec.Command(s.Args[0], s.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, s.Stderr
	cmd.Env = slices.Concat(os.Environ(), s.Env, []string{stubs.environment()})
	if s.Planner != nil {
		cmd.Env = append(cmd.Env, stub.RestartVariable+"="+stubs.token)
	}
	if (s.needsEveryProvider() || s.Moves != nil) && !userForbidsDownloads(cmd.Env) {
		cmd.Env = append(cmd.Env, noDownloadsVariable+"="+setByRun)
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	if !stub.IsCLI(s.Args[0]) || s.home.cli == "" {
		cmd.Env = append(cmd.Env, s.home.scriptEnvironment()...)
		// A script may call Pulumi by its path, and then this is the only check.
		outside := routesOutsideHome(call{Call: stub.Call{Dir: dir, Env: cmd.Env}})
		return cmd, nil, s.checkBypasses(slices.Concat(outside, s.sourceProviders()))
	}
	cmd.Env = append(cmd.Env, s.home.environment()...)
	raw := stub.Call{CLI: s.home.cli, Args: s.Args[1:], Dir: dir, Env: cmd.Env}
	parsed := parseCall(raw)
	err = untilSignal(signals, func(ctx context.Context) error {
		variables, err := s.admit(ctx, raw)
		cmd.Env = append(cmd.Env, variables...)
		return err
	})
	return cmd, &parsed, err
}

// untilSignal does work that any signal cancels.
func untilSignal(signals <-chan os.Signal, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	select {
	case err := <-done:
		return err
	case received := <-signals:
		cancel()
		<-done
		return fmt.Errorf("stopped by a signal (%s) before the command started", received)
	}
}

// wait runs a command, passes signals on to it, and returns its exit code.
func wait(cmd *exec.Cmd, signals <-chan os.Signal) (int, error) {
	pass := arrangeSignals(cmd)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			pass(received)
		case err := <-done:
			if cmd.ProcessState == nil {
				return 0, err
			}
			return stub.ExitCode(cmd.ProcessState), nil
		}
	}
}

// checkReached fails a run whose rules or moves met nothing that they could apply to.
func (s *invocation) checkReached() error {
	const fix = "If the command sets its own PULUMI_HOME or PATH, set them for `stateshim run` instead. " +
		"It may have changed the stack, so check that"
	switch provider := s.anyProvider.Load(); {
	case s.Planner != nil && !s.monitors.anyUsed() && slices.Contains(s.Args, "preview"):
		return errors.New("the program did not run behind stateshim, so it cannot be shown new IDs; " +
			"give the language host no path of its own")
	case len(s.Rules) > 0 && !provider:
		return errors.New("no provider came through stateshim, so the rules were not applied. " + fix)
	case s.protection != nil && !provider && !s.protection.anyCall.Load():
		return errors.New("no Pulumi command came through stateshim, so --protect did not apply. " + fix)
	case s.Moves == nil || s.programs.anyRan():
	case !provider:
		return errors.New("no program came through stateshim, so the moves were not applied. " + fix)
	default: // a refresh or a destroy
		s.warn("no program ran, so the moves were not applied")
	}
	return nil
}

// connect makes the relay that stands in for a plugin that a stub has started.
func (s *invocation) connect(p stub.Report, restart restarter) (*relay.Relay, error) {
	if s.protection != nil && p.Kind == resourcePlugin && isDynamic(p.Name) {
		return nil, s.protection.Refuse(errDynamic)
	}
	r, err := relay.New(loopback(p.Port))
	if err != nil {
		return nil, err
	}
	if p.Kind == languagePlugin {
		r.Serve(s.languageHandlers(r, p))
		return r, nil
	}
	if p.Restarts {
		r.Around = (&reviver{relay: r, restart: restart}).call
	}
	handlers, leave, err := s.providerHandlers(r, p)
	if err != nil {
		r.Close()
		return nil, err
	}
	r.OnClose = leave
	s.anyProvider.Store(true)
	if s.programs != nil {
		s.programs.requireAliases(handlers, p.Engine)
	}
	r.Serve(handlers)
	return r, nil
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
