// Package cli is the stateshim command line: flags, streams and exit codes.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set for a release with -ldflags "-X github.com/stateshim/stateshim/internal/cli.version=…".
var version string

// Main runs a command, given without the program's name. It returns 0 for success, 1 for a finding
// or a failure, and 2 for wrong usage.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "stateshim",
		Short:         "Migrate Pulumi state across provider upgrades",
		Example:       "  pulumi stack export | stateshim migrate --rules rules.yaml --in -",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(deriveCommand(), migrateCommand(), runCommand(), mvCommand())
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if code := exitCode(0); errors.As(err, &code) {
		return int(code)
	}
	_, _ = fmt.Fprintf(stderr, "stateshim: %v\n", err)
	if errors.As(err, new(failure)) {
		return 1
	}
	_, _ = fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return 2
}

// A failure is an error from a command's work. Any other, from cobra or a PreRunE, is wrong usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// work makes a RunE whose errors are failures.
func work(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
