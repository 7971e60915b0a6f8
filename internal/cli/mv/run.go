package mv

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// An mvResult is what --json prints.
type mvResult struct {
	*moves.Plan
	Encrypted int    `json:"encrypted"`
	Applied   bool   `json:"applied"`
	Backup    string `json:"backup,omitempty"`
	Undo      string `json:"undo,omitempty"`
}

func (o *options) run(cmd *cobra.Command) error {
	if o.stack == "" && o.in == "" {
		var err error
		if o.stack, err = o.live(cmd).Selected(cmd.Context()); err != nil {
			return fmt.Errorf("%w; give --stack NAME, or --in EXPORT and --out EXPORT", err)
		}
	}
	if o.suggesting {
		return o.suggest(cmd)
	}
	set, err := o.loadMoves(cmd)
	if err != nil {
		return err
	}
	original, state, err := o.loadState(cmd)
	if err != nil {
		return err
	}
	plan, err := moves.NewPlan(state, set)
	if err != nil {
		return err
	}
	for _, entry := range plan.Unmatched {
		cmd.PrintErrln(entry)
	}
	result := mvResult{Plan: plan}
	if result.Encrypted, err = plan.Apply(); err != nil {
		return err
	}
	if o.aliases != "" {
		return o.printAliases(cmd, plan)
	}
	if err := o.printPlan(cmd, result); err != nil {
		return err
	}
	if err := o.checkWrite(cmd, state, plan); err != nil {
		return err
	}
	switch {
	case o.dryRun:
	case o.stack == "":
		err = o.writeExport(cmd, state, &result)
	case !plan.IsEmpty():
		err = o.writeStack(cmd, original, state, set, &result)
	}
	if err != nil || !o.json {
		return err
	}
	return command.WriteJSON(cmd.OutOrStdout(), result)
}

func (o *options) live(cmd *cobra.Command) pulumicli.Stack {
	stack := command.Project(cmd)
	stack.Name = o.stack
	stack.Stderr = cmd.ErrOrStderr()
	return stack
}

// unlocked is the live stack with its passphrase, if that can and must be asked for.
func (o *options) unlocked(cmd *cobra.Command, exported []byte) (stack pulumicli.Stack, err error) {
	var keys pulumicli.Keyring
	if command.CanAsk(cmd) {
		keys.Ask = func(isRight func(string) bool) (string, error) { return command.AskPassphrase(cmd, isRight) }
	}
	stack = o.live(cmd)
	stack.Secrets, err = keys.Unlock(stack, exported)
	return stack, err
}

func (o *options) loadMoves(cmd *cobra.Command) (moves.Set, error) {
	if o.file == "" {
		return o.set, nil
	}
	set, err := command.ReadMoves(cmd, o.file)
	if err == nil && len(set.Adoptions) > 0 {
		err = command.ErrAdoptNeedsUpgrade
	}
	set.Once = o.set.Once
	return set, err
}

// loadState also returns a live stack's export as Pulumi printed it.
func (o *options) loadState(cmd *cobra.Command) (original []byte, state *export.Export, err error) {
	if o.stack == "" {
		state, err = export.Read(o.in, cmd.InOrStdin())
		return nil, state, err
	}
	if original, err = o.live(cmd).Export(cmd.Context()); err != nil {
		return nil, nil, err
	}
	if len(original) > limit.Export {
		return nil, nil, fmt.Errorf("the stack's export is larger than the limit of %d MiB", limit.Export>>20)
	}
	state, err = export.Parse("the stack's export", original)
	return original, state, err
}

// checkWrite has all the reasons not to write a valid plan, so that a dry run gives them too.
func (o *options) checkWrite(cmd *cobra.Command, state *export.Export, plan *moves.Plan) error {
	switch {
	case o.out != "" && o.out != command.Stdout:
		return export.CheckWritable(o.out)
	case o.stack == "" || plan.IsEmpty():
		return nil
	case len(state.Pending) > 0:
		return errors.New("the stack has pending operations, which `pulumi stack import` would discard; " +
			"wait for the running update, or settle them with `pulumi refresh`")
	}
	for _, c := range plan.Changes {
		if c.From != "" && c.From.Stack() != c.To.Stack() {
			return errors.New("a stack cannot hold another stack's URNs; use `pulumi stack rename`, or --in and --out")
		}
		if c.From != "" && c.From.Project() != c.To.Project() && c.To.Project() != projectHere(cmd) {
			return fmt.Errorf("the project in this folder is not called %q, so its next update would replace every "+
				"resource; use `pulumi stack rename`, or --in and --out", c.To.Project())
		}
	}
	if o.backupDir == "" {
		return nil
	}
	if err := export.CheckFolder(o.backupDir); err != nil {
		return pulumicli.NoBackup(err)
	}
	return nil
}

func (o *options) writeExport(cmd *cobra.Command, state *export.Export, result *mvResult) error {
	result.Applied = !result.IsEmpty()
	if result.Applied {
		if err := o.confirm(cmd); err != nil {
			return err
		}
	}
	if o.out == command.Stdout {
		return state.Write(cmd.OutOrStdout())
	}
	return state.WriteFile(o.out)
}

func (o *options) writeStack(
	cmd *cobra.Command, original []byte, state *export.Export, set moves.Set, result *mvResult,
) error {
	if err := o.confirm(cmd); err != nil {
		return err
	}
	folder, err := pulumicli.BackupFolder(o.backupDir)
	if err != nil {
		return err
	}
	stack, err := o.unlocked(cmd, original)
	if err != nil {
		return err
	}
	if result.Encrypted > 0 {
		decrypted, err := withReferencesInView(cmd.Context(), stack, original, set)
		if err != nil {
			return err
		} else if decrypted != nil {
			state = decrypted
		}
	}
	receipt, err := stack.Store(cmd.Context(), folder, original, state)
	result.Backup = receipt.Backup
	result.Undo = receipt.Undo
	if result.Backup != "" {
		cmd.PrintErrf("Saved a backup in %s\n", moves.Printable(result.Backup))
	}
	if err != nil {
		return err
	}
	result.Applied = true
	cmd.PrintErrf("Moved. To undo it, before the next update:\n  %s\n", result.Undo)
	return nil
}

// projectHere is empty outside a project.
func projectHere(cmd *cobra.Command) tokens.PackageName {
	project, _, err := command.Project(cmd).Project()
	if err != nil {
		return ""
	}
	return project.Name
}
