// Package mv is `stateshim mv`. Package moves decides what it does.
package mv

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/textfile"
)

type options struct {
	move                          moves.Move
	set                           moves.Set
	createParent, file, aliases   string
	language                      moves.Language
	stack, in, out, backupDir     string
	yes, dryRun, json, suggesting bool
}

// Command is `stateshim mv`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "mv [--regex] FROM [TO] [--parent NAME] [--stack NAME | --in EXPORT --out EXPORT] [--yes]",
		Short: "Rename and re-parent resources in state",
		Long: `Rename and re-parent resources in state. FROM is a logical name or a URN; with --regex,
a pattern for whole names. Descendants and references follow, and the cloud is untouched.

It shows the plan and asks. All moves apply or none do. Before it writes to a stack, it
saves a backup and checks that the stack has not changed.`,
		Example: `  stateshim mv logs audit-logs --stack dev
  stateshim mv --regex 'web-(.*)' 'site-$1' --stack dev
  stateshim mv --regex 'site-.*' --parent site --create-parent acme:index:Site --stack dev

  # After editing the program, find the moves and apply them
  stateshim mv --suggest --stack dev > moves.yaml
  stateshim mv --file moves.yaml --stack dev`,
		Args:    cobra.MaximumNArgs(2),
		PreRunE: o.validate,
		RunE:    command.Work(func(cmd *cobra.Command, _ []string) error { return o.run(cmd) }),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.move.Regex, "regex", false, "FROM is a pattern, and TO and --parent may use $1")
	flags.StringVar(&o.move.Parent, "parent", "", "the new parent's `NAME` or URN, or \"stack\"")
	flags.StringVar(
		&o.createParent, "create-parent", "", "add the parent, a component of this `TYPE`, if the state lacks it")
	flags.StringVar(&o.move.Type, "type", "", "the new type `TOKEN`")
	flags.StringVar(&o.set.Project, "to-project", "", "the new project `NAME` in every URN")
	flags.StringVar(&o.set.Stack, "to-stack", "", "the new stack `NAME` in every URN")
	flags.StringVar(&o.file, "file", "", "the move `FILE`, or - for stdin")
	flags.BoolVar(&o.set.Once, "once", false, "allow a move file that would change its own result")
	flags.StringVarP(&o.stack, "stack", "s", "", "the `NAME` of the stack to change; by default the selected one")
	flags.StringVar(&o.in, "in", "", "the `EXPORT` to read, or - for stdin")
	flags.StringVar(&o.out, "out", "", "the `EXPORT` to write, or - for stdout; may be the same as --in")
	flags.StringVar(&o.backupDir, "backup-dir", "", "the `FOLDER` for the backup (default $PULUMI_HOME/stateshim/backups)")
	flags.BoolVarP(&o.yes, "yes", "y", false, "apply without asking")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only show the plan, and what would refuse it")
	flags.BoolVar(&o.json, "json", false, "print the result as JSON")
	flags.StringVar(&o.aliases,
		"aliases", "", "only print equivalent aliases in `LANGUAGE`: typescript, python, go, csharp, java or yaml")
	flags.BoolVar(&o.suggesting, "suggest", false, "run a preview, and print the move file that it implies")
	command.Once(cmd, "file", "stack", "in")
	command.AddStackFlags(cmd)
	cobra.CheckErr(errors.Join(
		cmd.MarkFlagFilename("file", "yaml", "yml", "json"), cmd.MarkFlagFilename("in", "json"),
		cmd.MarkFlagFilename("out", "json"), cmd.MarkFlagDirname("backup-dir"),
	))
	return cmd
}

func (o *options) validate(cmd *cobra.Command, args []string) (err error) {
	// An unset shell variable must not turn into another move.
	for _, name := range []string{
		"parent", "create-parent", "type", "to-project", "to-stack", "file", "stack", "in", "out", "aliases",
	} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value", name)
		}
	}
	if slices.Contains(args, "") {
		return errors.New("FROM and TO cannot be empty")
	}
	if err := errors.Join(o.validateMoves(args), o.validateStreams()); err != nil {
		return err
	}
	if o.aliases != "" {
		if o.language, err = moves.LanguageNamed(o.aliases); err != nil {
			return err
		}
	}
	if len(args) > 0 {
		o.move.From = args[0]
		if len(args) > 1 {
			o.move.To = args[1]
		}
		o.set.Moves = []moves.Move{o.move}
	}
	if o.createParent != "" {
		o.set.Components = []moves.Component{{Name: o.move.Parent, Type: o.createParent}}
	}
	return o.set.Validate()
}

func (o *options) validateMoves(args []string) error {
	direct := len(args) > 0 || o.set.Project != "" || o.set.Stack != ""
	switch {
	case o.suggesting && (direct || o.file != "" || o.aliases != "" || o.in != ""):
		return errors.New("--suggest needs a live stack, and takes no moves or --aliases")
	case direct && o.file != "":
		return errors.New("give moves on the command line or in --file, not both")
	case !direct && o.file == "" && !o.suggesting:
		return errors.New("mv needs FROM, --file FILE or --suggest")
	case len(args) == 0 && o.move != moves.Move{}:
		return errors.New("--regex, --parent and --type need FROM")
	case o.createParent != "" && o.move.Parent == "":
		return errors.New("--create-parent needs --parent NAME")
	}
	return nil
}

func (o *options) validateStreams() error {
	switch {
	case o.stack != "" && o.in != "", o.in == "" && o.out != "":
		return errors.New("give either --stack NAME, or --in EXPORT and --out EXPORT")
	case o.in != "" && o.out == "" && !o.dryRun && o.aliases == "":
		return errors.New("--in needs --out EXPORT, or --dry-run")
	case o.file == textfile.Stdin && o.in == textfile.Stdin:
		return errors.New("--file and --in cannot both be stdin; give one as a file")
	case o.json && o.out == command.Stdout:
		return errors.New("--json and --out - both need stdout; give --out a file")
	}
	return nil
}
