// Package runner puts the shim in front of released provider binaries, for one Pulumi command.
//
// The command gets a temporary PULUMI_HOME that mirrors the real one, except that each provider binary
// is a stub (see package stub), which leads the engine to a relay in the run's own process. There every
// provider's shim lives, so their delete guards can see each other.
package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"

	"github.com/blang/semver"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/relay"
	"github.com/stateshim/stateshim/internal/ruleset"
	"github.com/stateshim/stateshim/internal/stub"
	"github.com/stateshim/stateshim/migrate"
)

// A Command is what to run, and how.
type Command struct {
	Args  []string
	Rules []RuleFile
	// Moves, if set, says which old URN each new one had.
	Moves MoveSource

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A RuleFile is a rule set, and the provider versions that it is for.
type RuleFile struct {
	name  string
	set   migrate.Set
	since semver.Version
}

// NewRuleFile refuses a set that does not say which versions it covers.
func NewRuleFile(name string, set migrate.Set) (RuleFile, error) {
	since, err := semver.ParseTolerant(set.Since)
	if set.Provider == "" || err != nil {
		return RuleFile{}, fmt.Errorf("%s does not say which provider versions it is for, and an older binary must never get migrated state; "+
			"add a line such as `provider: {name: acme, since: 2.0.0}`", name)
	}
	return RuleFile{name, set, since}, nil
}

// An invocation is a command while it runs.
type invocation struct {
	Command
	operations operation.Registry
	aliases    *aliases

	mu     sync.Mutex
	warned map[string]bool
}

// warn says something once.
func (s *invocation) warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.warned[message] {
		s.warned[message] = true
		fmt.Fprintln(s.Stderr, "stateshim: warning:", message)
	}
}

// rulesFor returns the sets that cover a provider version.
func (s *invocation) rulesFor(name string, version *semver.Version) []migrate.Set {
	var sets []migrate.Set
	for _, file := range s.Rules {
		switch {
		case file.set.Provider != name:
		case version == nil:
			s.warn("a %s provider does not tell its version, so %s is not applied to it", name, file.name)
		case version.GTE(file.since):
			sets = append(sets, file.set)
		}
	}
	return sets
}

// Run runs the command to its end and returns its exit code. Nothing of the run outlives the call.
func (c Command) Run() (code int, err error) {
	s := &invocation{Command: c, warned: map[string]bool{}}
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

	overlay, err := s.newOverlay()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, overlay.remove()) }()
	if c.Moves != nil {
		s.aliases = &aliases{invocation: s, monitors: map[string]*relay.Relay{}}
		defer s.aliases.close()
	}
	stubs, err := listenForStubs(s.connect)
	if err != nil {
		return 0, err
	}
	defer stubs.close()

	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.Env = append(append(os.Environ(), overlay.environment()...), stubs.environment())
	pass := arrangeSignals(cmd)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", c.Args[0], err)
	}
	done := make(chan error, 1)
	go func() {
		overlay.warnOfProjectPlugins() // a large project is slow to load, so this is done while the CLI loads it too
		done <- cmd.Wait()
	}()
	for {
		select {
		case received := <-signals:
			pass(received)
		case err := <-done:
			overlay.warnOfNewPlugins()
			if cmd.ProcessState == nil {
				return 0, err
			}
			return stub.ExitCode(cmd.ProcessState), nil
		}
	}
}

// connect makes the relay that stands in for a plugin that a stub has started.
func (s *invocation) connect(p stub.Report) (*relay.Relay, error) {
	r, err := relay.New(fmt.Sprintf("127.0.0.1:%d", p.Port))
	if err != nil {
		return nil, err
	}
	var handlers map[string]relay.Handler
	if p.Kind == languagePlugin {
		if s.aliases != nil { // else the stub is that of a run around this one
			handlers = s.aliases.languageHandlers(r)
		}
	} else if handlers, _, err = s.providerHandlers(r, p); err != nil {
		r.Close()
		return nil, err
	}
	r.Serve(handlers)
	return r, nil
}
