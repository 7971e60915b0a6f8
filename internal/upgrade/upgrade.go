// Package upgrade migrates the state of stacks, as an operation of its own:
//
//	export + previews --judge--> plan --apply--> export --audit--> import --> verify
//	                              \--> report
//
// Storing is one import, so it happens wholly or not at all. Several stacks go through these steps side by side.
package upgrade

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/audit"
	"github.com/stateshim/stateshim/internal/upgrade/judge"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/upgrade/planner"
)

// Options hold for all the stacks of one command.
type Options struct {
	// Project reaches the stacks. See [Tidied].
	Project pulumicli.Stack
	Rules   []host.RuleFile
	// Moves may be nil.
	Moves *moves.Set
	// Allow has logical names and URNs.
	Allow                       []string
	NoRead, SavesRules, Protect bool
	// BackupDir is a folder that exists.
	BackupDir string
	Jobs      int
	// Unattended means that each plan is stored with no question.
	Unattended bool
	// Listed means that the stacks come from the backend, and not from the user.
	Listed bool
	// Ask is nil where nobody can be asked for a passphrase.
	Ask pulumicli.Asker
}

// An upgrade is the work on one stack.
type upgrade struct {
	*Options
	snapshot
	shared  *planner.Shared
	planner *planner.Planner
	plan    *plan.Plan
	// edited is the state to store, if there is any.
	edited *export.Export
	report report.Stack
}

func (u *upgrade) secrets() secrets.Set {
	if u.planner == nil {
		return nil
	}
	return u.planner.Secrets()
}

func (u *upgrade) fail(err error) { u.report.End(report.Failed, err, u.secrets()) }

// makePlan previews and judges the stack that was read. It writes nothing.
func (u *upgrade) makePlan(ctx context.Context, others []observed.OtherStack) error {
	u.report.Status = report.Current
	if len(u.stored) == 0 {
		return nil
	}
	seen, err := u.observe(ctx, others)
	if err != nil {
		return err
	}
	u.plan, err = judge.Plan(u.state, seen, judge.Options{
		Moves: u.Moves, Allowed: u.planner.Allowed, SavesRules: u.SavesRules, Protect: u.Protect,
	})
	if err != nil {
		return err
	}
	u.report = report.Of(u.report.Stack, u.plan, u.secrets())
	switch {
	case u.plan.IsBlocked():
		return nil
	case seen.Preview.Failed:
		mayBeUpgrade := len(u.plan.Versions) > 0 || len(seen.Preview.Outcomes) == 0
		return report.ProgramFails(seen.Preview.Reason(), mayBeUpgrade && !seen.Preview.Violated)
	case u.plan.IsEmpty():
		return nil
	}
	u.edited, err = applyAndAudit(u.original, u.plan)
	return err
}

// Observe returns the selected stack's export, and all that its plan would be made from. That has secrets in plain text.
func Observe(ctx context.Context, o Options) (original []byte, seen observed.Stack, err error) {
	u := &upgrade{Options: &o, shared: &planner.Shared{}}
	if u.snapshot, err = read(ctx, &o, &pulumicli.Keyring{}, ""); err == nil {
		seen, err = u.observe(ctx, nil)
	}
	return u.original, seen, err
}

func (u *upgrade) observe(ctx context.Context, others []observed.OtherStack) (seen observed.Stack, err error) {
	allowed, err := observed.Allow(u.Allow, u.stored)
	if err != nil {
		return seen, err
	}
	u.planner = &planner.Planner{
		Stack: u.stack, Stored: u.stored, Others: others, Shared: u.shared,
		Rules: u.Rules, Moves: u.Moves, Allowed: allowed, NoRead: u.NoRead, SavesRules: u.SavesRules,
	}
	seen = observed.Stack{Stored: u.stored, Others: others}
	if seen.Preview, err = u.planner.Preview(ctx); err != nil {
		return seen, err
	}
	after, before := judge.Replays(seen)
	if after {
		seen.After, err = u.planner.After(ctx, seen.Preview.Outcomes)
	}
	if before && err == nil {
		seen.Before, err = u.planner.Before(ctx, seen.Preview.Outcomes)
	}
	return seen, err
}

func applyAndAudit(original []byte, p *plan.Plan) (*export.Export, error) {
	edited, err := plan.Apply(original, p)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err = edited.Write(&text); err == nil {
		err = audit.Check(original, text.Bytes(), p)
	}
	if err != nil {
		return nil, fmt.Errorf("the new state is not as planned, so nothing was written. This is a fault in stateshim: %w", err)
	}
	return edited, nil
}

var errInterrupted = errors.New("interrupted, so nothing was written")

// store backs up, stores and verifies. Once it has written, it ends its report whether or not it is told to stop.
func (u *upgrade) store(stopping context.Context) {
	if stopping.Err() != nil {
		u.fail(errInterrupted)
		return
	}
	ctx := context.WithoutCancel(stopping)
	receipt, err := u.stack.Store(ctx, u.BackupDir, u.original, u.edited)
	u.report.Backup = receipt.Backup
	u.report.Undo = receipt.Undo
	if err != nil {
		u.fail(err)
		return
	}
	doubt := u.verify(ctx)
	switch {
	case doubt == nil:
		u.report.Status = report.Upgraded
	case stopping.Err() != nil: // on a terminal, the signal reaches the preview too
		u.report.End(report.Unverified, errors.New("it was interrupted before a plain preview agreed"), nil)
	default:
		u.putBack(ctx, receipt, report.Doubt(doubt))
	}
}

func (u *upgrade) putBack(ctx context.Context, receipt pulumicli.Receipt, doubt error) {
	err := u.stack.PutBack(ctx, receipt)
	u.report.Undo = "" // either it is done, or it would erase the work of another
	switch {
	case err == nil:
		u.report.Backup = ""
		u.fail(fmt.Errorf("%w\nThe old state has been put back", doubt))
	case errors.Is(err, pulumicli.ErrChanged):
		u.report.End(report.Unverified, fmt.Errorf("%w\nAnother update has written since, so it stays", doubt), u.secrets())
	default:
		u.report.End(report.Unverified, fmt.Errorf("%w\nPutting the old state back failed: %w", doubt, err), u.secrets())
	}
}
