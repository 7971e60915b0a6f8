// Package command has what all commands share: exit codes, files, questions and progress.
package command

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

// A Failure is an error from a command's work. Any other, from cobra or a PreRunE, is wrong usage.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

// An ExitCode ends stateshim with that status, and nothing more to say.
type ExitCode int

func (ExitCode) Error() string { return "the command failed" }

// Work makes a RunE whose errors are failures.
func Work(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil {
			return Failure{err}
		}
		return nil
	}
}

// Once makes a second, different value of these flags wrong usage. It would drop the first in silence.
func Once(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flag(name)
		flag.Value = once{flag.Value, flag}
	}
}

type once struct {
	pflag.Value
	flag *pflag.Flag
}

func (o once) Set(value string) error {
	if o.flag.Changed && value != o.String() {
		return fmt.Errorf("it is already %q, and takes only one value", o.String())
	}
	return o.Value.Set(value)
}

// WriteJSON prints a result for --json.
func WriteJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// IsTerminal reports whether a person can answer on r.
func IsTerminal(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Confirm returns nil only if a person agrees.
func Confirm(cmd *cobra.Command, question string) error {
	if !CanAsk(cmd) {
		return errors.New(
			"there is no terminal to ask on, so nothing was written; pass --yes to apply, or --dry-run to only show")
	}
	return ask(cmd, question)
}

func ask(cmd *cobra.Command, question string) error {
	if !Agrees(cmd, question) {
		return errors.New("cancelled; nothing was written")
	}
	return nil
}

// Agrees treats any answer as no, except a whole line that says yes. A terminal gives one line at a time.
func Agrees(cmd *cobra.Command, question string) bool {
	cmd.PrintErr(question + " [y/N] ")
	line, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return err == nil && (answer == "y" || answer == "yes")
}
