package upgrade

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// oldestCLI is the oldest that is tested.
var oldestCLI = semver.MustParse("3.246.0")

func checkCLI(ctx context.Context) error {
	version, err := pulumicli.Stack{}.Version(ctx)
	if err == nil && version.LT(oldestCLI) {
		return fmt.Errorf("this is Pulumi v%s, and `stateshim upgrade` needs v%s or later; "+
			"upgrade Pulumi, or use `stateshim run`", version, oldestCLI)
	}
	return err
}

// An upgrade is the work on one stack.
type upgrade struct {
	*options
	stack  pulumicli.Stack
	report StackReport

	// original is the export that the plan is for, and planned the state to store.
	original []byte
	planned  *export.Export
	// stored has the resources of original.
	stored []apitype.ResourceV3
	// expected has the resources that plain Pulumi is to change afterwards, or fail on.
	expected map[resource.URN]bool
	hidden   secrets.Set
}

func newUpgrade(o *options, stack string) *upgrade {
	return &upgrade{options: o, stack: pulumicli.Stack{Name: stack}, report: StackReport{Stack: stack}}
}

// A preview is what one run of the planner found.
type preview struct {
	*planner
	pulumicli.Digest
	// plan is empty, and failure set, if the preview did not succeed.
	plan    pulumicli.Plan
	failure error
	// providerInputs has the new inputs of every provider, with their secrets masked.
	providerInputs map[resource.URN]resource.PropertyMap
}

func (u *upgrade) fail(err error) {
	u.report.Status, u.report.Error = Failed, u.hidden.Redact(strings.TrimSpace(err.Error()))
}

// plan finds, plans and judges the stack that was read. It writes nothing.
func (u *upgrade) plan() {
	if err := u.makePlan(); err != nil {
		u.fail(err)
	}
}

func (u *upgrade) makePlan() error {
	stored := u.stored
	if u.report.Status = Current; len(stored) == 0 {
		return nil
	}
	allowed, err := u.resolveAllowed(stored)
	if err != nil {
		return err
	}
	from := newOrigins(u.planned, stored)
	defer from.close()
	p, err := u.preview(u.newPlanner(allowed, from))
	if err != nil {
		return err
	}
	j := newJudge(p, stored, allowed, &u.report)
	u.hidden = j.hidden
	if err := j.planForgetting(u.planned, u.moves); err != nil {
		return err
	}
	j.judgeAll()
	if u.expected = j.expected; len(u.report.Blocked) > 0 {
		u.report.Status = Blocked
		return nil
	}
	if p.failure != nil {
		return p.failure
	}
	if len(u.report.Migrates) == 0 {
		return nil
	}
	// A stack output must not show a change that only the next `pulumi up` makes.
	outputs := p
	if len(u.report.Left) > 0 && p.changesOutputs() {
		again := u.newPlanner(allowed, from)
		again.decided = p.planner
		if outputs, err = u.preview(again); err != nil || outputs.failure != nil {
			return fmt.Errorf("cannot work out the stack's outputs without the program's other changes: %w",
				cmp.Or(err, outputs.failure))
		}
	}
	e := editor{state: u.planned, preview: p, judge: j}
	if u.report.Outputs, err = e.edit(outputs); err != nil {
		return err
	}
	u.report.Status = Planned
	return nil
}

func (u *upgrade) read(ctx context.Context) (err error) {
	var said bytes.Buffer
	stack := u.stack
	stack.Stderr = &said
	if u.original, err = stack.Export(ctx); err != nil {
		return fmt.Errorf("%w: %s", err, &said)
	}
	if u.planned, err = export.Parse("the stack's export", u.original); err != nil {
		return err
	}
	if len(u.planned.Pending) > 0 {
		return errors.New("the stack has pending operations; wait for the running update, " +
			"or settle them with `pulumi refresh`")
	}
	for _, r := range u.planned.Resources {
		header, err := r.Header()
		if err != nil {
			return err
		}
		u.stored = append(u.stored, header)
	}
	if len(u.stored) > 0 && u.stack.Name == "" {
		// From here on it must be this stack, whatever is selected.
		if u.stack.Name, err = stack.Selected(ctx); err != nil {
			return fmt.Errorf("%w: %s", err, &said)
		}
		u.report.Stack = string(u.stored[0].URN.Stack())
	}
	return nil
}

// preview runs `pulumi preview` with a planner in the path.
func (u *upgrade) preview(p *planner) (*preview, error) {
	dir, err := os.MkdirTemp("", "stateshim-upgrade-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	planFile := filepath.Join(dir, "plan.json")    // its secrets are encrypted
	eventFile := filepath.Join(dir, "events.json") // and these are masked
	flags := []string{"--show-sames", "--save-plan=" + planFile, "--event-log=" + eventFile}

	var stdout, stderr bytes.Buffer
	code, err := host.Command{
		Args: slices.Concat([]string{"pulumi"}, u.stack.PreviewArgs(), flags),
		// Each Diff may read the cloud.
		Env:   []string{pulumicli.EventLogVariable, "PULUMI_PARALLEL_DIFF=true"},
		Rules: u.rules, Moves: u.moves, Planner: p, Stdout: &stdout, Stderr: &stderr,
		Warn: func(warning string) { u.report.note(Finding{What: warning}) },
	}.Run()
	if err != nil {
		return nil, err
	}
	result := &preview{planner: p}
	if result.Digest, err = pulumicli.ParseDigest(stdout.Bytes()); err != nil {
		return nil, fmt.Errorf("`pulumi preview` failed: %s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	if result.providerInputs, err = pulumicli.ReadProviders(eventFile); err != nil {
		return nil, err
	}
	if code != 0 {
		result.failure = fmt.Errorf("`pulumi preview` failed:\n%s", cmp.Or(result.Reason(), stderr.String()))
		return result, nil
	}
	result.plan, err = pulumicli.ReadPlan(planFile)
	return result, err
}

// apply backs up, stores and verifies.
func (u *upgrade) apply(ctx context.Context) {
	if err := u.store(ctx); err != nil {
		u.fail(err)
		return
	}
	u.report.Status = Upgraded
	if err := u.verify(ctx); err != nil {
		u.fail(err)
		u.report.Status = Unverified
	}
}

func (u *upgrade) store(ctx context.Context) error {
	var said bytes.Buffer
	stack := u.stack
	stack.Stderr = &said
	backup, err := stack.Backup(u.backupDir, u.original)
	if err != nil {
		return fmt.Errorf("cannot save a backup, so nothing was written: %w; choose a folder with --backup-dir", err)
	}
	switch err := stack.ReplaceFromMemory(ctx, u.original, u.planned); {
	case errors.Is(err, pulumicli.ErrChanged):
		return errors.Join(err, os.Remove(backup))
	case err != nil:
		if now, _ := u.stack.Export(ctx); bytes.Equal(now, u.original) { // as with a lock
			return errors.Join(fmt.Errorf("nothing was written, because %w: %s", err, &said), os.Remove(backup))
		}
		u.report.Backup, u.report.Undo = backup, stack.RestoreCommand(backup)
		return fmt.Errorf("%w: %s", err, &said)
	}
	u.report.Backup, u.report.Undo = backup, stack.RestoreCommand(backup)
	return nil
}

// verify makes a plain preview, which must change only what the plan has left for it.
func (u *upgrade) verify(ctx context.Context) error {
	digest, err := u.stack.Preview(ctx)
	var surprises []string
	for _, step := range digest.Steps {
		if changes(step.Op) && !u.expected[step.URN] && step.URN.QualifiedType() != resource.RootStackType {
			surprises = append(surprises, fmt.Sprintf("%s %s", step.Op, describe(step.URN)))
		}
	}
	if len(surprises) > 0 {
		return fmt.Errorf("a plain preview has steps that the plan did not: %s", listed(surprises))
	}
	// An allowed resource may fail as it did before.
	if unexpected := digest.Errors(u.expected); err != nil && (unexpected != "" || digest.Errors(nil) == "") {
		return fmt.Errorf("a plain preview fails: %w", err)
	}
	return nil
}

func changes(op apitype.OpType) bool {
	return !slices.Contains([]apitype.OpType{apitype.OpSame, apitype.OpRead, apitype.OpRefresh, apitype.OpReadDiscard}, op)
}
