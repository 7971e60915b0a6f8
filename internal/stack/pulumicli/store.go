package pulumicli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// ErrChanged means that nothing was written, because something else wrote first.
var ErrChanged = errors.New("the stack changed after the plan was made, so nothing was written; run the command again")

// A Receipt says what [Stack.Store] has done, also after an error.
type Receipt struct {
	// Backup is the file with the old state. It is empty if it is certain that nothing was written.
	Backup string
	// Undo is the command that restores it. It is set only if the stack has our state, and no other writer's.
	Undo string

	original, stored []byte
}

// Store saves a backup in a folder and imports state, unless the stack no longer exports as original. Secrets in
// plain text are encrypted by Pulumi, and reach no file. Once it has begun, it ends its work whatever signal comes.
func (s Stack) Store(ctx context.Context, folder string, original []byte, state *export.Export) (r Receipt, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, Stopping()...)
	defer signal.Stop(signals)
	ctx = context.WithoutCancel(ctx)

	if r.Backup, err = s.backup(folder, projectOf(state), original); err != nil {
		return r, NoBackup(err)
	}
	r.original = original
	r.stored, err = s.replace(ctx, original, state)
	switch {
	case err == nil:
		r.Undo = s.restoreCommand(r.Backup)
	case errors.Is(err, ErrChanged), errors.As(err, &untouchedError{}):
		return Receipt{}, errors.Join(err, os.Remove(r.Backup))
	}
	return r, err
}

// PutBack undoes a Store that succeeded, and removes its backup. It gives [ErrChanged] if anyone has written since.
func (s Stack) PutBack(ctx context.Context, r Receipt) error {
	state, err := export.Parse("the backup", r.original)
	if err == nil {
		_, err = s.replace(context.WithoutCancel(ctx), r.stored, state)
	}
	if err != nil {
		return err
	}
	return os.Remove(r.Backup)
}

// Stopping lists the signals that ask this process to stop.
func Stopping() []os.Signal {
	return slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}, signal.Ignored)
}

func projectOf(state *export.Export) (project tokens.PackageName) {
	if len(state.Resources) > 0 && state.Resources[0].URN().IsValid() {
		project = state.Resources[0].URN().Project()
	}
	return project
}

// An untouchedError is a failure after which it is certain that we have not written.
type untouchedError struct{ error }

func (e untouchedError) Error() string { return "nothing was written, because " + e.error.Error() }
func (e untouchedError) Unwrap() error { return e.error }

// replace returns the export after the import. Pulumi has no conditional import. So the history is compared, to
// find an update that ended in the moment between the last export and the import's lock.
func (s Stack) replace(ctx context.Context, original []byte, state *export.Export) (stored []byte, err error) {
	earlier, err := s.History(ctx)
	if err != nil {
		return nil, untouchedError{err}
	}
	isUnchanged := func() error {
		current, err := s.Export(ctx)
		if err != nil {
			return untouchedError{err}
		}
		if !bytes.Equal(current, original) {
			return ErrChanged
		}
		return nil
	}
	if err := s.importIf(ctx, isUnchanged, state); err != nil {
		return nil, err
	}
	stored, exportErr := s.Export(ctx)
	now, historyErr := s.History(ctx)
	if err := errors.Join(exportErr, historyErr); err != nil {
		return nil, fmt.Errorf("the state was stored, but it is not known whether another update was overwritten: %w", err)
	}
	if others := overwritten(earlier, now); len(others) > 0 {
		return nil, OverwroteError{others[0], s.Name}
	}
	return stored, nil
}

// importIf starts Pulumi before the last check, so that little time is left between that and the import.
func (s Stack) importIf(ctx context.Context, check func() error, state *export.Export) error {
	cmd := s.command(ctx, "stack", "import")
	cmdutil.RegisterProcessGroup(cmd) // out of reach of the terminal's Ctrl-C
	input, err := cmd.StdinPipe()
	if err != nil {
		return untouchedError{err}
	}
	said := listenTo(cmd)
	if err := cmd.Start(); err != nil {
		return untouchedError{failed("stack import", err)}
	}
	if err = check(); err == nil {
		_ = state.Write(input) // if Pulumi has stopped reading, it says why
	}
	_ = input.Close() // with no input it fails, and writes nothing
	if importErr := cmd.Wait(); err == nil && importErr != nil {
		return importFailure(importErr, said, check)
	}
	return err
}

var (
	lostConnection = regexp.MustCompile(`waiting for import|performing HTTP request|\[5\d\d\]`)
	// lockedOut is a backend's refusal to begin an import while another update has the stack.
	lockedOut = regexp.MustCompile(`could not import deployment: (\[409\]|the stack is currently locked)`)
)

func listenTo(cmd *exec.Cmd) *bytes.Buffer {
	said := &bytes.Buffer{}
	cmd.Stdout, cmd.Stderr = said, said
	return said
}

// importFailure leaves in doubt an import that was killed or has lost its connection, since a service may still carry
// it out.
func importFailure(err error, said *bytes.Buffer, isUnchanged func() error) error {
	var exit *exec.ExitError
	gaveUp := errors.As(err, &exit) && exit.Exited() && !lostConnection.Match(said.Bytes())
	err = fmt.Errorf("%w: %s", failed("stack import", err), bytes.TrimSpace(said.Bytes()))
	if lockedOut.Match(said.Bytes()) || gaveUp && isUnchanged() == nil {
		return untouchedError{err}
	}
	return fmt.Errorf("%w\nIt is not known whether that wrote. Another update may have, so compare "+
		"`pulumi stack export` with the backup before you restore anything", err)
}
