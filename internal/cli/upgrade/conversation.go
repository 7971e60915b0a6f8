package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/internal/upgrade"
)

// A conversation plans, shows, asks and stores.
type conversation struct {
	*options
	cmd   *cobra.Command
	batch *upgrade.Batch
	// report has the batch's own stacks, and so follows its work.
	report report.Report
	// isAsking keeps the progress line from a question.
	isAsking atomic.Bool
	asked    []string
}

func (c *conversation) askPassphrase(isRight func(string) bool) (string, error) {
	c.isAsking.Store(true)
	defer c.isAsking.Store(false)
	c.cmd.PrintErr("\r")
	return command.AskPassphrase(c.cmd, isRight)
}

func (c *conversation) planAndConfirm() (err error) {
	screen := c.screen()
	c.withProgress("Planning", c.batch.Plan)
	fmt.Fprint(screen, c.report.Plan())
	for c.acceptOffers() {
		c.withProgress("Planning", c.batch.Plan)
		fmt.Fprint(screen, "\n"+c.report.Plan())
	}
	if c.saveMovesPath != "" {
		err = saveMoves(c.cmd, c.saveMovesPath, c.batch.Moves(c.batch.Offers()))
	}
	if c.savePath != "" {
		err = errors.Join(err, saveRules(c.cmd, c.savePath, c.report))
	}
	// What is stored already must still be reported.
	if err != nil && !c.batch.StoresAsItGoes() {
		return fmt.Errorf("%w; nothing was written", err)
	}
	if c.batch.Planned() > 0 && !c.dryRun {
		if err := c.ask(screen); err != nil {
			return err
		}
		c.withProgress("Storing and verifying", c.batch.Store)
	}
	fmt.Fprint(screen, c.report.Result())
	if err := c.print(c.cmd.OutOrStdout()); err != nil {
		return err
	}
	if err == nil && !c.report.Succeeded() {
		return command.ExitCode(1)
	}
	return err
}

// acceptOffers asks about each rename, split and adoption that has not been asked about. It reports whether any was
// accepted.
func (c *conversation) acceptOffers() bool {
	if c.Unattended || c.dryRun || c.batch.WasStopped() || !command.CanAsk(c.cmd) {
		return false
	}
	var accepted []report.Offer
	for _, offer := range c.batch.Offers() {
		if slices.Contains(c.asked, offer.Question) {
			continue
		}
		c.asked = append(c.asked, offer.Question)
		if command.Agrees(c.cmd, offer.Question) {
			accepted = append(accepted, offer)
		}
	}
	if len(accepted) > 0 {
		c.batch.Accept(accepted)
	}
	return len(accepted) > 0
}

func (c *conversation) ask(screen io.Writer) error {
	if c.Unattended || c.batch.WasStopped() {
		return nil
	}
	if len(c.report.Stacks) > 1 {
		fmt.Fprint(screen, c.report.Result())
	}
	return command.Confirm(c.cmd, c.report.Question())
}

// screen is where the report goes as text. Nobody is asked about a plan that they have not seen.
func (c *conversation) screen() io.Writer {
	switch formatted := c.json || c.markdown; {
	case formatted && (c.Unattended || c.dryRun):
		return io.Discard
	case formatted || c.savePath == command.Stdout || c.saveMovesPath == command.Stdout:
		return c.cmd.ErrOrStderr()
	}
	return c.cmd.OutOrStdout()
}

func (c *conversation) print(w io.Writer) (err error) {
	switch {
	case c.json:
		err = command.WriteJSON(w, c.report)
	case c.markdown:
		_, err = io.WriteString(w, c.report.Markdown())
	}
	return err
}

// withProgress keeps one line up to date on a terminal. A log gets a line for each of several stacks, which is all
// that a job leaves if it is killed.
func (c *conversation) withProgress(activity string, work func(context.Context)) {
	var printing sync.Mutex
	stderr, _ := c.cmd.ErrOrStderr().(io.Reader)
	several := len(c.report.Stacks) > 1
	c.batch.Finished = func(r *report.Stack, done, total int) {
		if several && !command.IsTerminal(stderr) {
			printing.Lock()
			defer printing.Unlock()
			c.cmd.PrintErrf("[%d/%d] %s\n", done, total, r.Line())
		}
	}
	defer command.ShowProgress(c.cmd.ErrOrStderr(), func() string {
		resources, done, total := c.batch.Progress()
		if c.isAsking.Load() {
			return ""
		}
		if several {
			return fmt.Sprintf("%s: %d of %d stacks", activity, done, total)
		}
		return fmt.Sprintf("%s: %d resources", activity, resources)
	})()
	work(c.cmd.Context())
}
