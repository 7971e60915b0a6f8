package checks

import (
	"slices"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A symptom is an error, a rejected input or a change. That the bare provider shows one too proves little, since
// it shows most of what an upgrade breaks. A symptom is excused only if, besides, something other than the upgrade
// is shown to cause it: the clock, a stand-in for a secret, or a made-up value.

const (
	clockExcuse   = "the bare provider does the same, and neither does once the dates in state are in the future"
	standInExcuse = "the bare provider does the same, and it comes from a stand-in for a secret; " +
		"export with --show-secrets to test it"
	madeUpExcuse = "the bare provider does the same, and no change of the schema explains it; " + adjustAdvice

	adjustAdvice  = "if a made-up value is to blame, correct it with Generator.Adjust"
	standInAdvice = "if a stand-in for a secret is to blame, export with --show-secrets"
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
	// An update is no news beside a replacement that has yet to be fixed.
	if slices.ContainsFunc(t.failures(), func(f *Finding) bool { return f.Check == NoReplacement && !t.isKnown(f) }) {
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
		changed := value.Roots(rpc.DifferingKeys(b.diff))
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

// needsConfig explains a failure of a provider that is not configured. A panic is then not excused, or a provider
// that lacks its client would pass with nothing checked. Only one that needs a made-up value may be.
func (t *trial) needsConfig() bool {
	f := t.finding(Migrates)
	if f == nil || t.config != nil {
		return false
	}
	if !t.panics() {
		return false
	}
	if t.stored.madeFrom != nil && !t.try(t.stored.emptied(), nil).panics() {
		f.Advice = t.configureAdvice()
		return false
	}
	f.Path, f.Advice = "", t.configureAdvice()
	f.Problem += "\nit may need the client that its Configure makes"
	return true
}

func (t *trial) panics() bool { return t.baseline().panicked || t.run.barrier.panicked != nil }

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
	// The old version ran no upgrader on this state, so one that fails on a past date is the upgrade's fault.
	if _, err := t.migrated(t.newProcess()); err != nil {
		return t
	}
	control, shared := t.try(renewed, t.moved), t.sharedSymptoms()
	expired := slices.DeleteFunc(slices.Clone(shared), func(f *Finding) bool {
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
	for _, f := range t.failures() {
		if !control.has(f) && !slices.Contains(shared, f) { // the shim causes it, and only with the real dates
			f.Smallest, control.findings = t.stored.State, append(control.findings, f)
		}
	}
	control.findings = append(control.findings, expired...)
	return control
}
