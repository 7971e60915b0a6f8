// Package upgrade is the command line of `stateshim upgrade`. Package internal/upgrade does the work.
package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade"
	"github.com/stateshim/stateshim/internal/upgrade/automation"
)

type options struct {
	upgrade.Options
	stacks, rulePaths                  []string
	movesPath, savePath, saveMovesPath string
	diff                               bool
	dryRun                             bool
	json, markdown                     bool
}

// Command is `stateshim upgrade`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "upgrade [--stack NAME]... [--all] [--dry-run | --yes] [-- COMMAND]",
		Short: "Migrate a stack's state to the providers that its program now uses",
		Long: `Run this in the project's folder, after you have raised a provider's version and run
"stateshim fix". It plans the migration in a preview, shows it, asks, saves a backup, and stores it.
Only state changes. Afterwards "pulumi preview" shows only the changes that you made, and you no
longer need stateshim.

For an Automation API program, give the COMMAND that previews one stack. It runs once for each
preview that the upgrade needs, and any other Pulumi operation of its own is refused.

A replacement, a delete or an error blocks it: the exit status is 1, and nothing is written. A stack
with no upgrade is not blocked by a change that its program asks for, unless you give --protect.
Of several stacks, one that is blocked or fails stops no other.`,
		Example: `  stateshim upgrade --dry-run
  stateshim upgrade --rules fix.yaml --yes
  stateshim upgrade --all --dry-run --markdown
  stateshim upgrade -- node preview.js`,
		PreRunE: o.validate,
		RunE:    command.Work(o.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.stacks, "stack", "s", nil, "the stack's `NAME`, by default the selected one; may be repeated")
	flags.BoolVar(&o.Listed, "all", false, "every stack of the project")
	flags.IntVarP(&o.Jobs, "jobs", "j", 0, "work on this `NUMBER` of stacks at a time (default 4; 1 for .NET and Java)")
	flags.StringArrayVar(&o.rulePaths, "rules", nil, "a rule `FILE`; may be repeated")
	flags.StringVar(&o.movesPath, "moves", "", "a move `FILE`, to apply as well")
	flags.StringArrayVar(&o.Allow, "allow", nil, "leave the resource with this `NAME` or URN to pulumi up; may be repeated")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only show the plan")
	flags.BoolVarP(&o.Unattended, "yes", "y", false, "store the plan without asking")
	flags.BoolVar(&o.NoRead, "no-read", false, "never read a resource from the cloud")
	flags.StringVar(&o.savePath, "save-rules", "", "write the rules that were found to this new `FILE`")
	flags.StringVar(&o.saveMovesPath, "save-moves", "", "write the renames, splits and adoptions that were found to this new `FILE`")
	flags.BoolVar(&o.diff, "diff", false, "show every change, with both values")
	flags.BoolVar(&o.Protect, "protect", false, "block any delete or replacement, also in a stack with no upgrade")
	flags.StringVar(&o.BackupDir, "backup-dir", "", "the `FOLDER` for backups (default $PULUMI_HOME/stateshim/backups)")
	flags.BoolVar(&o.json, "json", false, "print the report as JSON")
	flags.BoolVar(&o.markdown, "markdown", false, "print the report as a pull request comment")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "yes")
	cmd.MarkFlagsMutuallyExclusive("stack", "all")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	command.Once(cmd, "moves")
	command.AddStackFlags(cmd)
	cobra.CheckErr(errors.Join(
		cmd.MarkFlagFilename("rules", "yaml", "yml", "json"), cmd.MarkFlagFilename("moves", "yaml", "yml", "json"),
		cmd.MarkFlagFilename("save-rules", "yaml", "yml"), cmd.MarkFlagFilename("save-moves", "yaml", "yml"),
		cmd.MarkFlagDirname("backup-dir"),
	))
	return cmd
}

func (o *options) validate(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("unexpected %q; name a stack with --stack, or give a command after --", args[0])
	}
	if len(args) > 0 && (o.Listed || len(o.stacks) > 0) {
		return errors.New("the command chooses its stack; leave out --stack and --all")
	}
	// An unset shell variable must not turn into another stack.
	for name, values := range map[string][]string{"stack": o.stacks, "allow": o.Allow, "moves": {o.movesPath}} {
		if cmd.Flags().Changed(name) && slices.Contains(values, "") {
			return fmt.Errorf("--%s is empty; give it a value", name)
		}
	}
	for name, path := range map[string]string{"save-rules": o.savePath, "save-moves": o.saveMovesPath} {
		isTaken := o.json || o.markdown || o.savePath == o.saveMovesPath
		if cmd.Flags().Changed(name) && (path == "" || path == command.Stdout && isTaken) {
			return fmt.Errorf("--%s needs a file, or - for stdout where there is no --json or --markdown", name)
		}
	}
	if o.Jobs < 1 && cmd.Flags().Changed("jobs") {
		return errors.New("--jobs must be 1 or more")
	}
	if (o.Listed || len(o.stacks) > 1) && call.Lookup(command.Project(cmd).Env, pulumicli.ConfigFileVariable) != "" {
		return errors.New("--config-file or PULUMI_OPTION_CONFIG_FILE would give every stack the same config; " +
			"leave it out, or give one --stack")
	}
	return nil
}

func (o *options) run(cmd *cobra.Command, program []string) (err error) {
	if err := o.prepare(cmd); err != nil {
		return err
	}
	if len(program) > 0 {
		automated, err := automation.Start(cmd.Context(), program, o.Project)
		if err != nil {
			return err
		}
		return o.upgradeThrough(cmd, automated)
	}
	return o.upgrade(cmd)
}

// prepare refuses all that can be refused before any planning.
func (o *options) prepare(cmd *cobra.Command) (err error) {
	if o.Rules, o.Moves, err = command.ReadRulesAndMoves(cmd, o.rulePaths, o.movesPath); err != nil {
		return err
	}
	if err := errors.Join(checkNewFile("save-rules", o.savePath), checkNewFile("save-moves", o.saveMovesPath)); err != nil {
		return err
	}
	o.SavesRules = o.savePath != ""
	if o.Project, err = upgrade.Tidied(command.Project(cmd)); err != nil {
		return err
	}
	o.Jobs = cmp.Or(o.Jobs, upgrade.DefaultJobs(o.Project))
	if !o.dryRun {
		if o.BackupDir, err = pulumicli.BackupFolder(o.BackupDir); err != nil {
			return err
		}
	}
	return upgrade.CheckCLI(cmd.Context(), o.Project)
}

func (o *options) upgradeThrough(cmd *cobra.Command, program *automation.Program) (err error) {
	stack := program.Stack()
	if o.Project, err = upgrade.Tidied(stack); err == nil {
		o.stacks = []string{stack.Name}
		err = o.upgrade(cmd)
	}
	if closeErr := program.Close(); closeErr != nil {
		cmd.PrintErrln(host.WarningPrefix + closeErr.Error())
	}
	return err
}

func (o *options) upgrade(cmd *cobra.Command) error {
	all := report.Report{Version: report.Version}
	names, err := o.stackNames(cmd.Context())
	if err != nil && len(names) == 0 {
		return err
	} else if err != nil {
		all.Error = err.Error()
	}
	c := &conversation{options: o, cmd: cmd}
	if command.CanAsk(cmd) {
		o.Ask = c.askPassphrase
	}
	c.batch = upgrade.NewBatch(o.Options, names)
	all.Stacks = c.batch.Reports()
	all.Style = report.Style{Diff: o.diff, Color: command.UsesColor(cmd, c.screen())}
	c.report = all
	return c.planAndConfirm()
}

// stackNames has an empty name for the selected stack. With an error it may still return some.
func (o *options) stackNames(ctx context.Context) (names []string, err error) {
	switch {
	case !o.Listed && len(o.stacks) == 0:
		return []string{""}, nil
	case !o.Listed:
		return slices.Compact(slices.Sorted(slices.Values(o.stacks))), nil
	}
	return upgrade.ListStacks(ctx, o.Project)
}
