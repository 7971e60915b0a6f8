// Package run is `stateshim run`. Package host does its work.
package run

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/aliases"
	"github.com/stateshim/stateshim/internal/host/protection"
)

type options struct {
	rules   []string
	moves   string
	protect bool
}

// Command is `stateshim run`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "run [--rules FILE]... [--moves FILE] [--protect] -- pulumi ARGS",
		Short: "Put the shim in front of released provider binaries, for one command",
		Long: `Run a Pulumi command with the shim in front of every provider, for providers that do not
link it. Missing plugins are installed first. Rule files apply to the versions that
their "provider" line covers. The provider's own upgraders run too. Migrating reads a resource
from the cloud only for a refresh rule, or where the provider cannot preview an update.

With --moves, the program's resources get their old names as aliases, so the renames
are part of the preview and the update. No state is edited.

With --protect, any replacement or delete stops the run before it reaches a provider.
Earlier creates and updates stay. A preview shows no provider its deletes, so gate
previews with "stateshim upgrade --dry-run --protect".

If --protect stops something, or rules or moves cannot be applied, the run ends with exit
status 1. Otherwise the terminal and the exit status are the command's.`,
		Example: `  # Rescue an upgrade
  stateshim run --rules fix.yaml -- pulumi up

  # See renames before anything is written
  stateshim run --moves moves.yaml -- pulumi preview

  # Deploy unattended, and destroy nothing
  stateshim run --protect -- pulumi up --yes`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a command, as in `stateshim run -- pulumi preview`")
			}
			if cmd.Flags().Changed("moves") && o.moves == "" {
				return errors.New("--moves is empty; give a move file")
			}
			return nil
		},
		RunE: command.Work(o.run),
	}
	cmd.Flags().SetInterspersed(false) // the command's own flags are not ours
	cmd.Flags().StringArrayVar(&o.rules, "rules", nil, "a rule `FILE`; may be repeated")
	cmd.Flags().StringVar(&o.moves, "moves", "", "a move `FILE`, to apply as aliases")
	cmd.Flags().BoolVar(&o.protect, "protect", false, "stop at any replacement or delete")
	command.Once(cmd, "moves")
	cobra.CheckErr(errors.Join(
		cmd.MarkFlagFilename("rules", "yaml", "yml", "json"), cmd.MarkFlagFilename("moves", "yaml", "yml", "json")))
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	interceptors, err := o.interceptors(cmd)
	if err != nil {
		return err
	}
	project := command.Project(cmd)
	signals, stop := host.CatchSignals()
	defer stop()
	code, err := host.Run(cmd.Context(), host.Config{
		Args: args, Dir: project.Dir, Env: project.Env, Interceptors: interceptors, Signals: signals,
		Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	})
	if err == nil && code != 0 {
		return command.ExitCode(code)
	}
	return err
}

func (o *options) interceptors(cmd *cobra.Command) ([]host.Interceptor, error) {
	files, set, err := command.ReadRulesAndMoves(cmd, o.rules, o.moves)
	if err != nil {
		return nil, err
	}
	if set != nil && set.Forgets() {
		return nil, errors.New("the move file has `forget`, which no update can do without a delete. " +
			"Apply it with `stateshim upgrade --moves` or `stateshim mv --file`")
	}
	if set != nil && len(set.Adoptions) > 0 {
		return nil, command.ErrAdoptNeedsUpgrade
	}
	rules, err := host.ApplyRules(files)
	if err != nil {
		return nil, err
	}
	all := []host.Interceptor{rules, &host.Exports{}, aliases.Of(set)}
	if o.protect {
		all = append(all, protection.New(set))
	}
	return append(all, host.KeepNamesSecret(files)), nil
}
