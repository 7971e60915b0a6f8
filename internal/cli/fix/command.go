// Package fix is the command line of `stateshim fix`. Package internal/fix does the work.
package fix

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/fix"
)

type options struct {
	fix.Options
	stack           string
	from, rulePaths []string
	dryRun, json    bool
}

// Command is `stateshim fix`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "fix [--from NAME@VERSION]... [--rules FILE]... [--dry-run] [--json]",
		Short: "Edit a program and its stack settings for the providers that it now uses",
		Long: `Run this in the project's folder, after you have raised a provider's version and installed it,
and before "stateshim upgrade". It compares the two versions' schemas, and edits the program and
every stack's settings file. It never runs the program, and needs no cloud credentials.

The old versions come from the selected stack, or from --from, which needs no backend.
What it cannot edit, it lists with file and line, and the exit status is then 1.`,
		Example: `  stateshim fix
  stateshim fix --from aws@6.83.0 --dry-run`,
		Args:    cobra.NoArgs,
		PreRunE: o.validate,
		RunE:    command.Work(o.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.from, "from", nil, "the `NAME@VERSION` that the program was written for; may be repeated")
	flags.StringVarP(&o.stack, "stack", "s", "", "the `NAME` of the stack that has the old versions, by default the selected one")
	flags.StringArrayVar(&o.rulePaths, "rules", nil, "a rule `FILE`; may be repeated")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print a unified diff, and write nothing")
	flags.BoolVar(&o.json, "json", false, "print the report as JSON")
	cmd.MarkFlagsMutuallyExclusive("from", "stack")
	command.Once(cmd, "stack")
	command.CompleteStacks(cmd)
	cobra.CheckErr(cmd.MarkFlagFilename("rules", "yaml", "yml", "json"))
	return cmd
}

func (o *options) validate(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("stack") && o.stack == "" {
		return errors.New("--stack is empty; give it a value")
	}
	for _, text := range o.from {
		name, number, _ := strings.Cut(text, "@")
		version, err := semver.Parse(strings.TrimPrefix(number, "v"))
		if err != nil || name == "" {
			return fmt.Errorf("--from is %q; give a package and a whole version, as in aws@6.83.0", text)
		}
		if slices.ContainsFunc(o.From, func(r fix.Release) bool { return r.Name == name }) {
			return fmt.Errorf("--from has %s twice", name)
		}
		o.From = append(o.From, fix.Release{Name: name, Version: version})
	}
	return nil
}

func (o *options) run(cmd *cobra.Command, _ []string) (err error) {
	if o.Rules, _, err = command.ReadRulesAndMoves(cmd, o.rulePaths, ""); err != nil {
		return err
	}
	o.Stack = command.Project(cmd)
	o.Stack.Name = o.stack
	o.Stack.Stderr = cmd.ErrOrStderr()
	plan, err := fix.Make(cmd.Context(), o.Options)
	if err != nil {
		return err
	}

	r := reportOf(plan, !o.dryRun)
	if o.dryRun {
		r.Diff = plan.Diff()
	} else if err := plan.Write(); err != nil {
		return err
	}
	if err := o.print(cmd, r); err != nil || len(r.Left) == 0 {
		return err
	}
	return command.ExitCode(1)
}

// print leaves stdout to the diff, if there is to be one.
func (o *options) print(cmd *cobra.Command, r report) error {
	if o.json {
		return command.WriteJSON(cmd.OutOrStdout(), r)
	}
	words := cmd.OutOrStdout()
	if o.dryRun {
		words = cmd.ErrOrStderr()
	}
	_, diffErr := io.WriteString(cmd.OutOrStdout(), r.Diff)
	_, err := io.WriteString(words, r.text(o.dryRun))
	return errors.Join(diffErr, err)
}
