package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// CatchSignals keeps signals from ending this process, until stop. They are for [Config.Signals].
func CatchSignals() (_ <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, len(passedSignals))
	for _, passed := range passedSignals {
		// Catching a signal that nohup ignores would let it end the command.
		if !signal.Ignored(passed) {
			signal.Notify(signals, passed)
		}
	}
	return signals, func() { signal.Stop(signals) }
}

// untilSignal does work that any signal cancels.
func untilSignal(ctx context.Context, signals <-chan os.Signal, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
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
func wait(ctx context.Context, cmd *exec.Cmd, signals <-chan os.Signal) (int, error) {
	pass := arrangeSignals(cmd, signals != nil)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
	}
	defer context.AfterFunc(ctx, func() { pass(os.Interrupt) })()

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
