package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/input"
	"github.com/stateshim/stateshim/internal/runner"
)

// An exitCode ends stateshim as the command that it ran has ended, with nothing more to say.
type exitCode int

func (exitCode) Error() string { return "the command failed" }

type runOptions struct {
	rules []string
	moves string
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [--rules FILE]... [--moves FILE] -- pulumi ARGS",
		Short: "Put the shim in front of released provider binaries, for one command",
		Long: `Run a Pulumi command with the shim in front of every provider, for providers that do not
link it. Missing plugins are installed first. Rule files apply to the versions that
their "provider" line covers.
A resource that the provider's own upgraders change is read from the cloud once.

With --moves, the program's resources get their old names as aliases, so the renames
are part of the preview and the update. No state is edited.

If rules or moves cannot be applied, the run stops with exit status 1. Otherwise the
terminal and the exit status are the command's.`,
		Example: `  # Rescue an upgrade
  stateshim run --rules fix.yaml -- pulumi up

  # See renames before anything is written
  stateshim run --moves moves.yaml -- pulumi preview`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a command, as in `stateshim run -- pulumi preview`")
			}
			if cmd.Flags().Changed("moves") && o.moves == "" {
				return errors.New("--moves is empty; give a move file")
			}
			return nil
		},
		RunE: work(o.run),
	}
	cmd.Flags().SetInterspersed(false) // the command's own flags are not ours
	cmd.Flags().StringArrayVar(&o.rules, "rules", nil, "a rule `FILE`; may be repeated")
	cmd.Flags().StringVar(&o.moves, "moves", "", "a move `FILE`, to apply as aliases")
	cobra.CheckErr(errors.Join(cmd.MarkFlagFilename("rules", "yaml", "yml", "json"), cmd.MarkFlagFilename("moves", "yaml", "yml", "json")))
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, args []string) error {
	command := runner.Command{Args: args, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()}
	for _, path := range o.rules {
		set, err := readRules(cmd, path)
		if err != nil {
			return err
		}
		file, err := runner.NewRuleFile(input.Name(path), set)
		if err != nil {
			return err
		}
		command.Rules = append(command.Rules, file)
	}
	if o.moves != "" {
		set, err := readMoves(cmd, o.moves)
		if err != nil {
			return err
		}
		command.Moves = &set
	}
	code, err := command.Run()
	if err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}
