package upgrade

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
)

// converse plans, shows, asks and stores. The report's stacks are the batch's own, and so follow its work.
func (b *batch) converse(cmd *cobra.Command, report Report) (err error) {
	screen := b.screen(cmd)
	b.withProgress(cmd, "Planning", b.plan)
	fmt.Fprint(screen, report.Plan())
	if b.savePath != "" {
		// What is stored already must still be reported.
		if err = saveRules(cmd, b.savePath, report); err != nil && !b.storesAsItGoes() {
			return fmt.Errorf("%w; nothing was written", err)
		}
	}
	if planned := len(b.planned()); planned > 0 && !b.dryRun {
		if !b.yes {
			question := "Store this plan?"
			if len(b.members) > 1 {
				fmt.Fprint(screen, report.Result())
				question = fmt.Sprintf("Upgrade the %d safe %s?", planned, plural(planned, "stack", "stacks"))
			}
			if err := command.Confirm(cmd, question); err != nil {
				return err
			}
		}
		b.withProgress(cmd, "Storing and verifying", b.store)
	}
	fmt.Fprint(screen, report.Result())
	if err := b.print(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	if err == nil && !report.Succeeded() {
		return command.ExitCode(1)
	}
	return err
}

// screen is where the report goes as text. Nobody is asked about a plan that they have not seen.
func (o *options) screen(cmd *cobra.Command) io.Writer {
	switch formatted := o.json || o.markdown; {
	case formatted && (o.yes || o.dryRun):
		return io.Discard
	case formatted || o.savePath == "-":
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}

func (o *options) print(w io.Writer, report Report) (err error) {
	switch {
	case o.json:
		err = command.WriteJSON(w, report)
	case o.markdown:
		_, err = io.WriteString(w, report.Markdown())
	}
	return err
}

// withProgress keeps one line up to date on a terminal. A log gets a line for each of several stacks, which is all
// that a job leaves if it is killed.
func (b *batch) withProgress(cmd *cobra.Command, activity string, work func(context.Context)) {
	var printing sync.Mutex
	stderr, _ := cmd.ErrOrStderr().(io.Reader)
	b.finished = func(r *StackReport, done, total int) {
		if len(b.members) > 1 && !command.IsTerminal(stderr) {
			printing.Lock()
			defer printing.Unlock()
			cmd.PrintErrf("[%d/%d] %s: %s\n", done, total, indent(r.Stack), r.Status)
		}
	}
	defer command.ShowProgress(cmd.ErrOrStderr(), func() string { return b.progress(activity) })()
	work(cmd.Context())
}
