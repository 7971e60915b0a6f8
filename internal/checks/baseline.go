package checks

import (
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A symptom is an error, a rejected input or a change. That the bare provider shows one too proves little, since
// it shows most of what an upgrade breaks. A symptom is excused only if, besides, something other than the upgrade
// is shown to cause it: the clock, a stand-in for a secret, or a made-up value.

const (
	clockExcuse   = "the bare provider does the same, and neither does once the dates in state are in the future"
	standInExcuse = "the bare provider does the same, and it comes from a stand-in for an encrypted value; " +
		"export with --show-secrets to test it"
	madeUpExcuse = "the bare provider does the same, and no change of the schema explains it; " +
		"if a made-up value is to blame, correct it with Generator.Adjust"

	adjustAdvice = "if a made-up value is to blame, correct it with Generator.Adjust"
)

// judge tries a resource, and excuses what the upgrade did not cause.
func (k *Kit) judge(stored Stored, moved []movedID) *trial {
	t := k.try(stored, moved)
	if len(t.sharedSymptoms()) > 0 {
		switch {
		case t.needsConfig():
		case stored.madeFrom != nil:
			t.excuseMadeUp()
		default:
			t = t.excuseClock()
			t.excuseStandIns()
		}
	}
	// An update is no news beside a replacement.
	if slices.ContainsFunc(t.failures(), func(f *Finding) bool { return f.Check == NoReplacement }) {
		t.findings = slices.DeleteFunc(t.findings, func(f *Finding) bool { return f.Check == NoCloudCall })
	}
	t.checkSecrets()
	t.redact()
	return t
}

// A baseline is what the provider says to the stored state with no shim.
type baseline struct {
	rejections []rejection
	diff       *pulumirpc.DiffResponse
	err        error
	panicked   bool
}

func (t *trial) runBare() (b baseline) {
	// The program changes only as far as the new schema makes it.
	program := programOf(t.stored.Inputs)
	if len(t.schema.inputMisfits(program)) > 0 && t.program != nil {
		program = t.program
	}
	bare, stored := t.newBarrier(), t.asBareSees(t.stored.State)
	news := t.asBareSees(migrate.State{Inputs: program}).Inputs
	news, b.rejections = t.check(bare, stored.Inputs, news)
	b.diff, b.err = t.diff(bare, stored, news)
	b.panicked = bare.panicked != nil
	return b
}

// asBareSees strips the secret marks, if the engine would.
func (k *Kit) asBareSees(state migrate.State) migrate.State {
	if !k.acceptsSecrets {
		state.Inputs, state.Outputs = value.Plain(state.Inputs), value.Plain(state.Outputs)
	}
	return state
}

func (b baseline) shows(f *Finding) bool {
	switch f.Check {
	case InputsAccepted:
		return slices.ContainsFunc(b.rejections, func(r rejection) bool { return string(r.key) == f.Path })
	case NoReplacement, NoCloudCall:
		changed := rpc.Roots(rpc.DifferingKeys(b.diff))
		return b.err != nil || b.diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME &&
			(len(changed) == 0 || f.Path == "" || slices.Contains(changed, rootOf(f.Path)))
	default:
		return b.err != nil || b.panicked
	}
}

// sharedSymptoms lists the failures that the bare provider has too.
func (t *trial) sharedSymptoms() []*Finding {
	return slices.DeleteFunc(t.failures(), func(f *Finding) bool { return !f.isSymptom || !t.baseline().shows(f) })
}

// needsConfig explains a failure of a provider that is not configured. A panic is then never excused, or a
// provider that lacks its client would pass with nothing checked.
func (t *trial) needsConfig() bool {
	f := t.finding(Migrates)
	if f == nil || t.config != nil {
		return false
	}
	if !t.baseline().panicked && t.run.barrier.panicked == nil {
		return false
	}
	f.Path, f.Advice = "", t.configureAdvice()
	f.Problem = "the provider panics, and may need the client that its Configure makes: " + f.Problem
	return true
}

func (k *Kit) configureAdvice() string {
	if k.config != nil {
		return ""
	}
	return "the provider is not configured; if it needs that, give it an offline config with Provider.Configured"
}

// clears reports whether a trial got as far as a symptom, and does not have it.
func (t *trial) clears(f *Finding) bool {
	if f.Check == InputsAccepted {
		return !slices.ContainsFunc(t.findings, f.repeats)
	}
	return !t.has(f) && t.skipped[Migrates] == ""
}

// excuseClock tries the state with later dates. If that clears a symptom, it returns that trial, so that an expiry
// hides no other failure.
func (t *trial) excuseClock() *trial {
	renewed, hasDates := t.stored.renewed(time.Now())
	if !hasDates {
		return t
	}
	control := t.try(renewed, t.moved)
	expired := slices.DeleteFunc(t.sharedSymptoms(), func(f *Finding) bool {
		return control.has(f) || !control.clears(f)
	})
	if len(expired) == 0 {
		return t
	}
	for _, f := range expired {
		f.Excuse = clockExcuse
	}
	// Check has seen the real dates, so what it says only to the later ones is no fault.
	control.findings = slices.DeleteFunc(control.findings, func(f *Finding) bool {
		return f.Check == InputsAccepted && !t.has(f)
	})
	control.findings = append(control.findings, expired...)
	return control
}

// excuseStandIns tries the state without them.
func (t *trial) excuseStandIns() {
	if len(t.stored.standIns) == 0 {
		return
	}
	stored := t.stored
	for _, key := range stored.standIns {
		stored = stored.without(rule.Path{string(key)})
	}
	control := t.try(stored, t.moved)
	for _, f := range t.sharedSymptoms() {
		if slices.Contains(stored.standIns, rootOf(f.Path)) || control.clears(f) {
			f.Excuse = standInExcuse
		}
	}
}

// excuseMadeUp keeps the symptoms that a difference between the two schemas explains.
func (t *trial) excuseMadeUp() {
	for _, f := range t.sharedSymptoms() {
		explained := t.upgradeExplainsChange
		switch f.Check {
		case Migrates:
			explained = t.upgradeExplainsError
		case InputsAccepted:
			explained = t.upgradeExplainsRejection
		default:
		}
		if !explained(f) {
			f.Excuse = madeUpExcuse
		}
	}
}

// upgradeExplainsError holds if the error quotes no value, and goes with the outputs whose type has changed.
func (t *trial) upgradeExplainsError(f *Finding) bool {
	const shortest = 6
	isQuoted := func(text string) bool { return len(text) >= shortest && strings.Contains(f.Problem, text) }
	ruled, err := t.declaredRules().Apply(rule.Outputs, t.stored.Outputs, rule.Context{})
	if err != nil {
		return true
	}
	control := t.stored
	for _, m := range t.schema.outputMisfits(ruled.Properties) {
		if len(value.Strings(resource.PropertyMap{"misfit": m.Value}, isQuoted)) == 0 {
			control = control.without(m.Path[:1])
		}
	}
	return !value.Identical(control.Outputs, t.stored.Outputs) && t.try(control, t.moved).clears(f)
}

// upgradeExplainsRejection holds for an input that has become required. The old version may have wanted one of
// two names for it, so the state must have every input that is gone.
func (t *trial) upgradeExplainsRejection(f *Finding) bool {
	old := t.stored.madeFrom
	for name := range old.InputProperties {
		if key := resource.PropertyKey(name); !t.schema.hasInput(key) && !t.stored.Inputs.HasValue(key) {
			return false
		}
	}
	return slices.Contains(t.schema.RequiredInputs, f.Path) && !slices.Contains(old.RequiredInputs, f.Path) &&
		!t.program.HasValue(resource.PropertyKey(f.Path))
}

// upgradeExplainsChange holds for a property that is new or has another type or default, for a block in which Check
// has filled a new field, and for a value that a rule or an upgrader has changed.
func (t *trial) upgradeExplainsChange(f *Finding) bool {
	path, err := resource.ParsePropertyPath(f.Path)
	if err != nil || len(path) == 0 {
		return false
	}
	differs := func(path rule.Path) bool { return t.stored.madeFrom.describe(path) != t.schema.describe(path) }
	root, filled := rule.Root(path), false
	value.Map(t.result.Inputs[root], func(inner rule.Path, v resource.PropertyValue) resource.PropertyValue {
		at := slices.Concat(path[:1], inner)
		filled = filled || value.IsNull(value.Get(t.program, at)) && differs(at)
		return v
	})
	migrates := t.isBehind() || len(t.declaredRules()) > 0
	return differs(path) || filled && t.result.Inputs.HasValue(root) ||
		migrates && slices.Contains(value.NewsKeys(t.stored.Outputs, t.result.Outputs), root)
}

// hasUpgrade reports whether anything is known to differ between a generated state's version and the new one.
func (t *trial) hasUpgrade() bool { return t.isBehind() || !t.stored.madeFrom.hasShapeOf(t.schema) }
