package checks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// A trial is the first `pulumi up` on the new version, for one resource. Each stage takes one and returns the next.
type trial struct {
	target
	// program has the inputs that an upgraded program gives. It is nil if the rules fail.
	program resource.PropertyMap
	// result is what the engine would store.
	result migrate.State
	events []operation.Event
	// panicked means that the provider has, with the shim or without it.
	panicked bool

	findings findings
	skipped  map[Check]string
}

func (t trial) finding(more ...Finding) trial {
	t.findings = t.findings.with(more...)
	return t
}

// skipping keeps the first reason for each check.
func (t trial) skipping(reason string, checks ...Check) trial {
	skipped := map[Check]string{}
	for _, check := range checks {
		skipped[check] = reason
	}
	maps.Copy(skipped, t.skipped)
	t.skipped = skipped
	return t
}

// clears reports whether the trial got as far as a symptom, and does not have it.
func (t trial) clears(f Finding) bool {
	if f.Check == InputsAccepted {
		return !t.findings.repeat(f)
	}
	return !t.findings.has(f) && t.skipped[Migrates] == ""
}

// try runs the checks that are about one resource on its own.
func try(of target) trial {
	t := trial{target: of}
	if t.kit.typeNow(t.stored.URN.Type()) == "" {
		return t.skipping("it does not migrate", Checks...).finding(Finding{
			Check: Migrates, Problem: "the new schema has no such type",
			Advice: fmt.Sprintf("if it was renamed, give the new type an alias, and `formerly: [%s]` in the rules",
				t.stored.URN.Type()),
		})
	}
	t = t.finding(checkCurrentState(of)...)

	p := processAfterDependencies(of)
	t, err := playUp(t, p)
	t.events = p.events
	t.panicked = p.barrier.panicked != nil
	if err != nil && slices.Contains(p.barrier.stopped, "Read") {
		return t.skipping("a refresh rule needs the cloud", Checks...)
	}
	if err != nil {
		return t.skipping("it does not migrate", Checks...).finding(failureToMigrate(of, err))
	}

	t = t.finding(checkOutputs(of, t.result.Outputs)...)
	t = t.finding(checkHooks(p)...)
	if t.skipped[Idempotent] != "" {
		return t
	}
	return t.finding(checkSecondRun(of, t.result)...)
}

// processAfterDependencies has seen the IDs change that a resource refers to, as it would have in a real run.
func processAfterDependencies(t target) *process {
	p := t.kit.newProcess()
	for _, r := range referencesOf(t) {
		_, _ = migrated(newTarget(t.kit, r.to.stored, nil), p) // it has migrated before
	}
	p.events = nil
	return p
}

// playUp drives the real layer, since what its Diff and Update give the engine is under test. With an error it returns
// the trial as far as it has got.
func playUp(t trial, p *process) (trial, error) {
	inputs, err := migratedInputs(t.target)
	if err != nil {
		return t, err
	}
	t.program = programOf(inputs)

	e := engine{t.target, p}
	checked, rejections := e.check(t.program)
	if p.barrier.panicked != nil && t.kit.config == nil {
		return t, p.barrier.panicked
	}
	if rejections != nil {
		checked = filled(inputs, checked) // with the defaults that Check would have restored
	}
	t.result = migrate.State{ID: t.stored.ID, Inputs: checked, Outputs: t.stored.Outputs}
	t = t.finding(checkInputs(t.target, t.program, rejections)...)

	diff, err := e.diff(t.stored.State, checked)
	if err != nil || !diff.Changes {
		return t, err
	}
	if len(diff.Replacing) == 0 {
		outputs, err := e.update(t.stored.State, checked)
		if len(p.barrier.stopped) == 0 {
			t.result.Outputs = outputs
			return t, err
		}
	}

	// The shim would hand the provider's answer to the engine, and that is not to be had here.
	state, err := migrated(t.target, t.kit.newProcess())
	t.result.Outputs = state.Outputs
	t = t.finding(checkChange(t, diff)...)
	if len(diff.Replacing) > 0 {
		t = t.skipping("it is replaced", NoCloudCall)
	}
	return t.skipping("the provider has a change to make, and only the cloud knows the result", Idempotent, BareReads), err
}

func failureToMigrate(t target, err error) Finding {
	message := status.Convert(err).Message()
	f := Finding{
		Check: Migrates, Path: string(rule.Root(mentioned(t, message))), Problem: message,
		isSymptom: !migrator.NamesFix(err),
	}
	switch {
	case t.isAhead() && !f.isSymptom:
		f.Path = bridgestate.MetaKey
	case t.isBehind() && slices.ContainsFunc(t.declaredRules(), rewritesID):
		f.Path = bridgestate.IDKey
		f.Advice = "if the upgrader changes the ID too, remove the `rewrite` rule on id"
	}
	return f
}

func rewritesID(r rule.Rule) bool {
	return r.Kind == rule.Rewrite && rule.Root(r.Path) == bridgestate.IDKey
}
