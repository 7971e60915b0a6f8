package mv

import (
	"io"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// printPlan uses stderr when stdout is taken, so that nobody is asked about a plan they have not seen.
func (o *options) printPlan(cmd *cobra.Command, result mvResult) error {
	w := cmd.OutOrStdout()
	if o.json && (o.yes || o.dryRun) {
		return nil
	}
	if o.json || o.out == command.Stdout {
		w = cmd.ErrOrStderr()
	}
	_, err := io.WriteString(w, result.Describe())
	if result.Encrypted > 0 {
		cmd.PrintErrf("Secrets stay encrypted (%d), "+
			"so a resource reference inside one keeps its old URN until the next update.\n", result.Encrypted)
	}
	return err
}

func (o *options) confirm(cmd *cobra.Command) error {
	if o.yes {
		return nil
	}
	return command.Confirm(cmd, "Apply these moves?")
}

func (o *options) printAliases(cmd *cobra.Command, plan *moves.Plan) error {
	aliases, err := plan.Aliases(o.language)
	if err != nil {
		return err
	}
	if o.json {
		return command.WriteJSON(cmd.OutOrStdout(), aliases)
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

func (o *options) printSuggestion(cmd *cobra.Command, s moves.Suggestion) error {
	if o.json {
		return command.WriteJSON(cmd.OutOrStdout(), s)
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
