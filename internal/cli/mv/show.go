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
	defer warn(cmd, "These get a type of another package, and keep their old provider for now. "+
		"`pulumi refresh` fails on them until the next `pulumi up`:", result.InAnotherPackage())
	w := cmd.OutOrStdout()
	if o.json && (o.yes || o.dryRun) {
		return nil
	}
	if o.json || o.out == command.Stdout {
		w = cmd.ErrOrStderr()
	}
	_, err := io.WriteString(w, result.Describe())
	if result.Encrypted > 0 && o.stack == "" {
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
	var oneStack []resource.URN
	for _, alias := range aliases {
		if alias.OneStack {
			oneStack = append(oneStack, alias.URN)
		}
	}
	warn(cmd, "The aliases of these hold a URN, and fit only this stack. Any other stack would replace them:", oneStack)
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

// warn says nothing if there is no resource to name.
func warn(cmd *cobra.Command, text string, urns []resource.URN) {
	if len(urns) > 0 {
		cmd.PrintErrln(text)
	}
	for _, urn := range urns {
		cmd.PrintErrf("  %s\n", moves.Printable(urn))
	}
}
