// Package derive is the command that prints the rule file which two Pulumi schemas imply.
package derive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/blang/semver"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/schema/finding"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/textfile"
)

type options struct {
	since, rules          string
	check, markdown, json bool
	exports               []string
}

// Command is `stateshim derive`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "derive OLD NEW [--in EXPORT...] [--since VERSION] [--rules FILE] [--check]",
		Short: "Print the rule file that two Pulumi schemas imply",
		Long: `Compare two Pulumi schemas of a provider, and print the rule file that they imply.
A guess is a comment with its evidence, and what no rule can know is listed as
needing a decision. A changed ID format shows in no schema.

OLD and NEW are schema files, or NAME@VERSION of a plugin.
With --in, only what those stack exports hold is printed, with counts.
With --rules, only what that file neither covers nor accepts is printed.`,
		Example: `  # Start a rule file
  stateshim derive old.json new.json --since 2.0.0 > rules.yaml

  # What an upgrade means for two stacks
  stateshim derive acme@1.0.0 acme@2.0.0 --in dev.json prod.json

  # In CI: fail on a breaking change that the rules do not handle
  stateshim derive old.json new.json --rules rules.yaml --check --markdown`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(o.exports) > 0 {
				return cobra.MinimumNArgs(2)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		PreRunE: func(_ *cobra.Command, args []string) error { return o.validate(args) },
		RunE:    command.Work(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.since, "since", "", "the new schema's `VERSION`, if it has none")
	flags.StringVar(&o.rules, "rules", "", "leave out what this rule `FILE` covers or accepts")
	flags.StringArrayVar(&o.exports, "in", nil, "print only what this stack `EXPORT`, and any after it, holds")
	flags.BoolVar(&o.check, "check", false, "exit with status 1 if any breaking change is left")
	flags.BoolVar(&o.markdown, "markdown", false, "print an upgrade guide, or a pull request comment")
	flags.BoolVar(&o.json, "json", false, "print the findings as JSON")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cobra.CheckErr(errors.Join(cmd.MarkFlagFilename("rules", "yaml", "yml", "json"), cmd.MarkFlagFilename("in", "json")))
	return cmd
}

func (o *options) validate(args []string) error {
	if _, err := semver.ParseTolerant(o.since); o.since != "" && err != nil {
		return fmt.Errorf("--since %q is not a version; write it like 2.0.0", o.since)
	}
	paths := slices.Concat(args, o.exports, []string{o.rules})
	if len(slices.DeleteFunc(paths, func(path string) bool { return path != textfile.Stdin })) > 1 {
		return errors.New("only one file can be stdin")
	}
	return nil
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	found, output, err := o.compare(cmd, args[0], args[1])
	if err != nil {
		return err
	}
	exports := slices.Clone(o.exports)
	for _, path := range args[2:] {
		exports = append(exports, command.Path(cmd, path))
	}
	if err := countIn(cmd, found, exports); err != nil {
		return err
	}
	all := len(found.Findings)
	if len(exports) > 0 {
		all = found.Counted()
	}

	// Rules are subtracted from every finding, so that an acceptance is not called unused for want of a stack.
	if o.rules != "" {
		since, err := subtractRules(cmd, found, o.rules)
		if err != nil {
			return err
		}
		output.Since = cmp.Or(output.Since, since)
	}
	if len(exports) > 0 {
		found.KeepCounted()
	}
	found.Rank()

	output.Findings = inWords(found.Findings)
	if err := o.print(cmd.OutOrStdout(), output); err != nil {
		return err
	}
	return o.conclude(cmd, output.Findings, all)
}

// compare returns the findings between two schemas, and the output with only its heading filled in.
func (o *options) compare(cmd *cobra.Command, oldSource, newSource string) (*finding.Set, *Comparison, error) {
	defer command.ShowProgress(cmd.ErrOrStderr(), func() string { return "Comparing the schemas" })()
	old, now, err := readSchemas(cmd, oldSource, newSource)
	if err != nil {
		return nil, nil, err
	}
	output := &Comparison{Provider: now.Name}
	if version, err := semver.ParseTolerant(cmp.Or(o.since, now.Version)); err == nil {
		output.Since = version.String()
	}
	return finding.Between(old, now), output, nil
}

// subtractRules removes the findings that a rule file handles, and returns the file's provider version.
func subtractRules(cmd *cobra.Command, found *finding.Set, path string) (since string, err error) {
	set, err := command.ReadRules(cmd, path)
	if err != nil {
		return "", err
	}
	unused, err := found.Subtract(set)
	if err != nil {
		return "", err
	}
	for _, acceptance := range unused {
		cmd.PrintErrln(unusedAcceptance(acceptance))
	}
	return set.Since, nil
}

func (o *options) print(w io.Writer, output *Comparison) (err error) {
	switch {
	case o.json:
		err = command.WriteJSON(w, output)
	case o.markdown:
		_, err = io.WriteString(w, output.markdown())
	default:
		_, err = io.WriteString(w, output.ruleFile())
	}
	return err
}

func (o *options) conclude(cmd *cobra.Command, left []Finding, all int) error {
	count := map[Verdict]int{}
	newOutputs := 0
	for _, f := range left {
		count[f.Verdict]++
		if f.Impact == finding.NewOutput {
			newOutputs++
		}
	}
	summary := fmt.Sprintf("breaking changes: %d with rules, %d guessed, %d needing a decision",
		count[Certain], count[Guess], count[Undecided])
	if newOutputs > 0 {
		summary += fmt.Sprintf(" (%d only for a new computed output)", newOutputs)
	}
	switch {
	case all == 0 && len(o.exports) > 0:
		summary = "The schemas show no breaking change to what these stacks hold."
	case all == 0:
		summary = "The schemas show no breaking change."
	case len(left) == 0:
		summary = fmt.Sprintf("The rules cover or accept every breaking change (%d).", all)
	case o.check:
		return fmt.Errorf("unhandled %s.\nAdd rules for them, or accept each in the rule file:\naccept:\n  - %s",
			summary, left[0].acceptance())
	}
	cmd.PrintErrln(summary)
	return nil
}

// countIn counts the resources of some exports that each finding concerns.
func countIn(cmd *cobra.Command, found *finding.Set, paths []string) error {
	for _, path := range paths {
		stack, err := export.Read(path, cmd.InOrStdin())
		if err != nil {
			return err
		}
		if err := found.Count(stack); err != nil {
			return fmt.Errorf("%s: %w", textfile.Name(path), err)
		}
	}
	return nil
}
