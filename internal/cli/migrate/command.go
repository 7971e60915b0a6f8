package migrate

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/textfile"
)

type options struct {
	rules, in, out string
	json           bool
}

// Command is `stateshim migrate`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "migrate --rules FILE --in EXPORT [--out EXPORT]",
		Short: "Try rules on a stack export, and show what changes",
		Long: `Apply a rule file to the output of "pulumi stack export", and show what changes in
each resource. Values are never printed. Nothing is written without --out.

Upstream upgraders and refresh rules need the provider, and do not run. A resource
that cannot be migrated stays as it was, and the exit status is 1.`,
		Example: `  # See what the rules would do
  pulumi stack export | stateshim migrate --rules rules.yaml --in -

  # Write the migrated state, for the new provider version
  stateshim migrate --rules rules.yaml --in stack.json --out migrated.json`,
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return o.validate(cmd) },
		RunE:    command.Work(func(cmd *cobra.Command, _ []string) error { return o.run(cmd) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.rules, "rules", "", "the rule `FILE`, or - for stdin")
	flags.StringVar(&o.in, "in", "", "the `EXPORT` to read, or - for stdin")
	flags.StringVar(&o.out, "out", "", "the `EXPORT` to write, or - for stdout; may be the same as --in")
	flags.BoolVar(&o.json, "json", false, "print the report as JSON")
	cobra.CheckErr(errors.Join(
		cmd.MarkFlagFilename("rules", "yaml", "yml", "json"),
		cmd.MarkFlagFilename("in", "json"),
		cmd.MarkFlagFilename("out", "json"),
	))
	return cmd
}

func (o *options) validate(cmd *cobra.Command) error {
	switch {
	case o.rules == "" || o.in == "":
		return errors.New("migrate needs --rules FILE and --in EXPORT")
	case o.out == "" && cmd.Flags().Changed("out"):
		return errors.New("--out is empty; give a file, or - for stdout")
	case o.rules == textfile.Stdin && o.in == textfile.Stdin:
		return errors.New("--rules and --in cannot both be stdin; give one as a file")
	case o.json && o.out == command.Stdout:
		return errors.New("--json and --out - both need stdout; give --out a file")
	}
	return nil
}

func (o *options) run(cmd *cobra.Command) error {
	migrator, err := o.loadRules(cmd)
	if err != nil {
		return err
	}
	state, report, err := o.migrate(cmd, migrator)
	if err != nil {
		return err
	}
	if o.out == command.Stdout {
		err = state.Write(cmd.OutOrStdout())
	} else if o.out != "" {
		err = state.WriteFile(o.out)
	}
	if err != nil {
		return err
	}
	if err := o.print(cmd, report); err != nil {
		return err
	}
	if report.Failed > 0 {
		return fmt.Errorf("%d of %d resources cannot be migrated; their state is unchanged",
			report.Failed, report.Total)
	}
	return nil
}

func (o *options) loadRules(cmd *cobra.Command) (*Migrator, error) {
	set, err := command.ReadRules(cmd, o.rules)
	if err != nil {
		return nil, err
	}
	migrator, err := New(set)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", textfile.Name(o.rules), err)
	}
	return migrator, nil
}

func (o *options) migrate(cmd *cobra.Command, migrator *Migrator) (*export.Export, Report, error) {
	var done, total atomic.Int64
	defer command.ShowProgress(cmd.ErrOrStderr(), func() string {
		switch {
		case total.Load() > 0:
			return fmt.Sprintf("Migrating: %d of %d resources", done.Load(), total.Load())
		case o.in == textfile.Stdin:
			return "" // the command that feeds us may be asking for a passphrase
		}
		return "Reading the export"
	})()
	state, err := export.Read(o.in, cmd.InOrStdin())
	if err != nil {
		return nil, Report{}, err
	}
	total.Store(int64(len(state.Resources)))
	return state, migrator.Migrate(state, func() { done.Add(1) }), nil
}

func (o *options) print(cmd *cobra.Command, report Report) error {
	w := cmd.OutOrStdout()
	if o.json {
		return command.WriteJSON(w, report)
	}
	if o.out == command.Stdout {
		w = cmd.ErrOrStderr()
	}
	err := report.WriteText(w)
	for _, note := range report.Notes {
		cmd.PrintErrln(note)
	}
	return err
}
