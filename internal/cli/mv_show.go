package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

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
	var text strings.Builder
	added := 0
	for _, c := range result.Changes {
		if c.From == "" {
			added++
			fmt.Fprintf(&text, "+ %s\n", printable(c.To))
		} else {
			fmt.Fprintf(&text, "~ %s\n  to %s\n", printable(c.From), printable(c.To))
		}
		if c.Parent != "" {
			fmt.Fprintf(&text, "  under %s\n", printable(c.Parent.Name()))
		}
	}
	switch {
	case len(result.Changes) == 0:
		text.WriteString("Nothing to move.\n")
	case added > 0:
		fmt.Fprintf(&text, "%d to move, %d to add.\n", len(result.Changes)-added, added)
	default:
		fmt.Fprintf(&text, "%d to move.\n", len(result.Changes))
	}
	_, err := io.WriteString(w, text.String())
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
			cmd.PrintErrf("  %s %s\n", op, printable(urn))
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

// printable quotes text that would break a line or drive the terminal.
func printable[S ~string](text S) string {
	if strings.ContainsFunc(string(text), func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(string(text))
	}
	return string(text)
}

func isTerminal(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
