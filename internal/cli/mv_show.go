package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stateshim/stateshim/internal/moves"
)

// printPlan uses stderr when stdout is taken, so that nobody is asked about a plan they have not seen.
func (o *mvOptions) printPlan(cmd *cobra.Command, result mvResult) error {
	w := cmd.OutOrStdout()
	if o.json && (o.yes || o.dryRun) {
		return nil
	}
	if o.json || o.out == stdoutPath {
		w = cmd.ErrOrStderr()
	}
	_, err := io.WriteString(w, result.Describe())
	if result.Encrypted > 0 {
		cmd.PrintErrf("Secrets stay encrypted (%d), so a resource reference inside one keeps its old URN until the next update.\n", result.Encrypted)
	}
	return err
}

func (o *mvOptions) confirm(cmd *cobra.Command) error {
	if o.yes {
		return nil
	}
	if !isTerminal(cmd.InOrStdin()) {
		return errors.New("there is no terminal to ask on, so nothing was written; pass --yes to apply, or --dry-run to only show")
	}
	return askToApply(cmd)
}

// askToApply takes anything but a whole line that says yes for a no.
func askToApply(cmd *cobra.Command) error {
	cmd.PrintErr("Apply these moves? [y/N] ")
	line, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if answer := strings.ToLower(strings.TrimSpace(line)); err != nil || answer != "y" && answer != "yes" {
		return errors.New("cancelled; nothing was written")
	}
	return nil
}

func (o *mvOptions) printAliases(cmd *cobra.Command, plan *moves.Plan) error {
	aliases, err := plan.Aliases(o.language)
	if err != nil {
		return err
	}
	if o.json {
		return writeJSON(cmd.OutOrStdout(), aliases)
	}
	if len(aliases) == 0 {
		cmd.PrintErrln("No URN changes, so no alias is needed.")
	}
	var blocks []string
	for _, alias := range aliases {
		blocks = append(blocks, o.language.Comment(string(alias.URN))+"\n"+alias.Code+"\n")
	}
	_, err = io.WriteString(cmd.OutOrStdout(), strings.Join(blocks, "\n"))
	return err
}

func (o *mvOptions) printSuggestion(cmd *cobra.Command, s moves.Suggestion) error {
	if o.json {
		return writeJSON(cmd.OutOrStdout(), s)
	}
	show := func(op string, urns []resource.URN) {
		for _, urn := range urns {
			cmd.PrintErrf("  %s %s\n", op, moves.Printable(urn))
		}
	}
	for _, a := range s.Ambiguous {
		cmd.PrintErrln("Ambiguous, and left alone:")
		show("delete", a.Deletes)
		show("create", a.Creates)
	}
	cmd.PrintErrf("%d to move.\n", len(s.Moves))
	return s.WriteYAML(cmd.OutOrStdout())
}

func isTerminal(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
