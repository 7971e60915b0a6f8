package mv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

func (o *options) suggest(cmd *cobra.Command) error {
	original, state, err := o.loadState(cmd)
	if err != nil {
		return err
	}
	stack, err := o.unlocked(cmd, original)
	if err != nil {
		return err
	}
	digest, err := stack.Preview(cmd.Context(), pulumicli.Plainly)
	if err != nil {
		return err
	}
	if digest.Failed && !failsOnlyByProtection(digest) {
		return fmt.Errorf("`pulumi preview` failed:\n%s", digest.Reason())
	}
	stored := make([]apitype.ResourceV3, len(state.Resources))
	for i, r := range state.Resources {
		if stored[i], err = r.Header(); err != nil {
			return err
		}
	}
	deleted, created := digest.DeletesAndCreates()
	suggestion := moves.Suggest(stored, deleted, created)
	var left []resource.URN
	for _, r := range deleted {
		if suggestion.Renamed[r.URN] == "" && !providers.IsDefaultProvider(r.URN) {
			left = append(left, r.URN)
		}
	}
	warn(cmd, "No move keeps these, so an update would still delete them:", left)
	return o.printSuggestion(cmd, suggestion)
}

// failsOnlyByProtection matches a preview that has all its steps, and fails because it would delete or replace a
// protected resource. That is what a rename looks like before its move.
func failsOnlyByProtection(digest pulumicli.Digest) bool {
	protected := map[resource.URN]bool{}
	for _, step := range digest.Steps {
		protected[step.URN] = protected[step.URN] || step.OldState.Protect
	}
	others := digest
	others.Diagnostics = nil
	for _, d := range digest.Diagnostics {
		if !protected[d.URN] || !strings.Contains(d.Message, "protect") {
			others.Diagnostics = append(others.Diagnostics, d)
		}
	}
	return digest.Errors(nil) != "" && others.Errors(nil) == ""
}

func (o *options) printSuggestion(cmd *cobra.Command, s moves.Suggestion) error {
	var retyped []resource.URN
	for from, to := range s.Renamed {
		if from.Type() != to.Type() {
			retyped = append(retyped, from)
		}
	}
	slices.Sort(retyped)
	warn(cmd, "These get another type. Keep each entry only if both types stand for the same object:", retyped)
	warn(cmd, "No name singles these out, so their entries hold a URN and fit only this stack:", s.OneStack)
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
	cmd.PrintErrf("%d to move.\n", len(s.Renamed))
	return s.WriteYAML(cmd.OutOrStdout())
}
