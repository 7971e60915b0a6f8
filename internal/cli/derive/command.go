package derive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

type options struct {
	since, rules          string
	check, markdown, json bool
}

// Command is `stateshim derive`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "derive OLD_SCHEMA NEW_SCHEMA [--since VERSION] [--rules FILE] [--check]",
		Short: "Print the rule file that two Pulumi schemas imply",
		Long: `Compare two Pulumi schemas of a provider, and print the rule file that they imply.
A guess is a comment with its evidence, and what no rule can know is listed as
needing a decision. A changed ID format shows in no schema.

With --rules, only what that file neither covers nor accepts is printed.`,
		Example: `  # Start a rule file
  stateshim derive old.json new.json --since 2.0.0 > rules.yaml

  # In CI: fail on a breaking change that the rules do not handle
  stateshim derive old.json new.json --rules rules.yaml --check --markdown`,
		Args:    cobra.ExactArgs(2),
		PreRunE: func(_ *cobra.Command, args []string) error { return o.validate(args) },
		RunE:    command.Work(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.since, "since", "", "the new schema's `VERSION`, if it has none")
	flags.StringVar(&o.rules, "rules", "", "leave out what this rule `FILE` covers or accepts")
	flags.BoolVar(&o.check, "check", false, "exit with status 1 if any breaking change is left")
	flags.BoolVar(&o.markdown, "markdown", false, "print an upgrade guide, or a pull request comment")
	flags.BoolVar(&o.json, "json", false, "print the findings as JSON")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cobra.CheckErr(cmd.MarkFlagFilename("rules", "yaml", "yml", "json"))
	return cmd
}

func (o *options) validate(args []string) error {
	if _, err := semver.ParseTolerant(o.since); o.since != "" && err != nil {
		return fmt.Errorf("--since %q is not a version; write it like 2.0.0", o.since)
	}
	if len(slices.DeleteFunc([]string{args[0], args[1], o.rules}, func(path string) bool { return path != textfile.Stdin })) > 1 {
		return errors.New("only one file can be stdin")
	}
	return nil
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	comparison, err := compareSchemas(cmd, args[0], args[1])
	if err != nil {
		return err
	}
	since := cmp.Or(o.since, comparison.Since)
	comparison.Since = ""
	if version, err := semver.ParseTolerant(since); err == nil {
		comparison.Since = version.String()
	}
	all := len(comparison.Findings)
	if o.rules != "" {
		set, err := command.ReadRules(cmd, o.rules)
		if err != nil {
			return err
		}
		notes, err := comparison.Subtract(set)
		if err != nil {
			return err
		}
		for _, note := range notes {
			cmd.PrintErrln(note)
		}
	}
	switch {
	case o.json:
		err = command.WriteJSON(cmd.OutOrStdout(), comparison)
	case o.markdown:
		_, err = io.WriteString(cmd.OutOrStdout(), comparison.Markdown())
	default:
		_, err = io.WriteString(cmd.OutOrStdout(), comparison.RuleFile())
	}
	if err != nil {
		return err
	}
	return o.conclude(cmd, comparison.Findings, all)
}

func (o *options) conclude(cmd *cobra.Command, left []Finding, all int) error {
	count := map[Verdict]int{}
	for _, f := range left {
		count[f.Verdict]++
	}
	summary := fmt.Sprintf("breaking changes: %d with rules, %d guessed, %d needing a decision", count[Certain], count[Guess], count[Undecided])
	switch {
	case all == 0:
		summary = "The schemas show no breaking change."
	case len(left) == 0:
		summary = fmt.Sprintf("The rules cover or accept every breaking change (%d).", all)
	case o.check:
		return fmt.Errorf("unhandled %s.\nAdd rules for them, or accept each in the rule file:\naccept:\n  - %s", summary, left[0].Acceptance())
	}
	cmd.PrintErrln(summary)
	return nil
}

func compareSchemas(cmd *cobra.Command, oldPath, newPath string) (*Comparison, error) {
	defer command.ShowProgress(cmd.ErrOrStderr(), func() string { return "Comparing the schemas" })()
	var old *schema.PackageSpec
	var oldErr error
	var reading sync.WaitGroup
	reading.Go(func() { old, oldErr = readSchema(cmd, oldPath) })
	now, err := readSchema(cmd, newPath)
	reading.Wait()
	if err := cmp.Or(oldErr, err); err != nil {
		return nil, err
	}
	if old.Name != now.Name {
		return nil, fmt.Errorf("these are schemas of two packages, %q and %q; give two versions of one", old.Name, now.Name)
	}
	return Compare(old, now), nil
}

func readSchema(cmd *cobra.Command, path string) (*schema.PackageSpec, error) {
	text, err := textfile.Read(path, cmd.InOrStdin(), limit.Schema)
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckJSON(textfile.Name(path), text); err != nil {
		return nil, err
	}
	spec, err := pschema.Parse(text)
	if err == nil && spec.Name == "" {
		err = errors.New("it has no name")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a Pulumi schema, such as `pulumi package get-schema` prints: %w", textfile.Name(path), err)
	}
	return spec, nil
}
