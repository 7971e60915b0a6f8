// Package cli is the stateshim command line: flags, streams and exit codes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/cli/derive"
	"github.com/stateshim/stateshim/internal/cli/fix"
	"github.com/stateshim/stateshim/internal/cli/migrate"
	"github.com/stateshim/stateshim/internal/cli/mv"
	runcommand "github.com/stateshim/stateshim/internal/cli/run"
	"github.com/stateshim/stateshim/internal/cli/upgrade"
)

// version is set for a release with -ldflags "-X github.com/stateshim/stateshim/internal/cli.version=…".
var version string

// Main runs a command, given without the program's name. It returns 0 for success, 1 for a finding
// or a failure, and 2 for wrong usage.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "stateshim",
		Short:         "Migrate Pulumi state across provider upgrades",
		Example:       "  stateshim upgrade --dry-run",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(fix.Command(), upgrade.Command(), derive.Command(), migrate.Command(), runcommand.Command(), mv.Command(), versionCommand())
	command.AddConventions(root)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if code := command.ExitCode(0); errors.As(err, &code) {
		return int(code)
	}
	_, _ = fmt.Fprintf(stderr, "stateshim: %v\n", err)
	if errors.As(err, new(command.Failure)) {
		return 1
	}
	_, _ = fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return 2
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print stateshim's version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), currentVersion()) },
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
