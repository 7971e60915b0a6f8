package checks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/migrate"
)

// A Check is one promise.
type Check string

// The checks.
const (
	Migrates         Check = "migrates"
	OutputsFit       Check = "outputs-fit-schema"
	InputsAccepted   Check = "check-accepts-inputs"
	NoReplacement    Check = "no-replacement"
	NoCloudCall      Check = "no-cloud-call"
	Idempotent       Check = "idempotent"
	SecretsStay      Check = "secrets-stay-secret"
	BareReads        Check = "bare-provider-reads"
	CurrentUntouched Check = "current-untouched"
	References       Check = "references"
)

// Checks lists them all, in the order of a report.
var Checks = []Check{
	Migrates, OutputsFit, InputsAccepted, NoReplacement, NoCloudCall,
	Idempotent, SecretsStay, BareReads, CurrentUntouched, References,
}

// A Finding is a broken promise. It holds no secret, except in Smallest, which only String may show.
type Finding struct {
	Resource resource.URN
	Check    Check
	Path     string // empty if it is about the whole resource
	Problem  string
	// Rule suggests lines for a rule file. They fix this state, and may not fit another. Advice is in words.
	Rule, Advice string
	// Smallest is the least of the stored state that still shows a failure.
	Smallest migrate.State

	cause cause
	// acceptedFor is the reason of the acceptance that covers it.
	acceptedFor string
	// isSymptom means that it is the provider's answer to some values: an error, a rejected input or a change.
	isSymptom bool
	// isShared means that the provider has the symptom without the shim too.
	isShared bool
	// at is the whole path of a rejection, whose Path is only the property.
	at rule.Path
	// hidden has the resource's secrets. Smallest may hold a copy of one with no mark.
	hidden secrets.Set
}

// A cause is what a finding is put down to. Only the upgrade makes it a failure.
type cause int

const (
	byUpgrade cause = iota
	byClock
	byStandIn
	byMadeUpValue
	byGuessedReference
)

const (
	adjustAdvice  = "if a made-up value is to blame, correct it with Generator.Adjust"
	standInAdvice = "if a stand-in for a secret is to blame, export with --show-secrets"
)

func (f Finding) isFailure() bool { return f.cause == byUpgrade && f.acceptedFor == "" }

// whyNote is empty for a failure.
func (f Finding) whyNote() string {
	switch {
	case f.acceptedFor != "":
		return "accepted: " + f.acceptedFor
	case f.cause == byClock:
		return "the bare provider does the same, and neither does once the dates in state are in the future"
	case f.cause == byStandIn:
		return "the bare provider does the same, and it comes from a stand-in for a secret; " +
			"export with --show-secrets to test it"
	case f.cause == byMadeUpValue:
		return "the bare provider does the same, and no change of the schema explains it; " + adjustAdvice
	case f.cause == byGuessedReference:
		return "only its name says that it is given that ID; a recorded state would show it"
	}
	return ""
}

// place is the path that it is about, as exactly as that is known.
func (f Finding) place() rule.Path {
	if f.at != nil {
		return f.at
	}
	path, _ := resource.ParsePropertyPath(f.Path) // an empty one names no value
	return path
}

// is reports whether two findings are the same check at the same path.
func (f Finding) is(other Finding) bool { return f.Check == other.Check && f.Path == other.Path }

// repeats reports whether they also have the same words.
func (f Finding) repeats(other Finding) bool { return f.is(other) && f.Problem == other.Problem }

func (f Finding) isChange() bool { return f.Check == NoReplacement || f.Check == NoCloudCall }

func (f Finding) String() string {
	problem := f.Problem
	if f.Path != "" {
		problem = "at " + f.Path + ": " + problem
	}
	if !f.isFailure() {
		return strings.TrimSpace(fmt.Sprintf("note: %s\n%s\n%s", problem, f.whyNote(), f.Advice))
	}
	var b strings.Builder
	show := func(m resource.PropertyMap) string { return f.hidden.Values().Redact(masked(resource.NewProperty(m))) }
	fmt.Fprintf(&b, "%s\n%s\nsmallest state that shows it:\n  id:      %s\n  inputs:  %s\n  outputs: %s\n",
		f.Resource, problem, f.hidden.Redact(string(f.Smallest.ID)),
		show(f.Smallest.Inputs), show(f.Smallest.Outputs))
	if f.Rule != "" {
		fmt.Fprintf(&b, "suggested rules for %s, tried on this state only:\n  - %s\n",
			f.Resource.Type(), strings.ReplaceAll(f.Rule, "\n", "\n  - "))
	}
	return strings.TrimSpace(b.String() + f.Advice)
}

// masked writes a value as JSON, with no secret in it.
func masked(whole resource.PropertyValue) string {
	text, err := json.Marshal(whole.MapRepl(nil, func(v resource.PropertyValue) (any, bool) {
		if v.IsArray() && len(v.ArrayValue()) == 0 {
			return []any{}, true
		}
		return "[secret]", v.IsSecret()
	}))
	if err != nil {
		return whole.RedactSecrets()
	}
	return string(text)
}

// findings are those of one resource. No method changes its receiver.
type findings []Finding

// with keeps the first finding of each check at each path. It keeps every rejection, since each has its own cause.
func (all findings) with(more ...Finding) findings {
	for _, f := range more {
		isRejection := f.Check == InputsAccepted && f.isSymptom
		if !all.has(f) || isRejection && !all.repeat(f) {
			all = append(slices.Clip(all), f)
		}
	}
	return all
}

func (all findings) has(f Finding) bool { return slices.ContainsFunc(all, f.is) }

func (all findings) repeat(f Finding) bool { return slices.ContainsFunc(all, f.repeats) }

func (all findings) where(keep func(Finding) bool) findings {
	return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return !keep(f) })
}

func (all findings) of(checks ...Check) findings {
	return all.where(func(f Finding) bool { return slices.Contains(checks, f.Check) })
}

func (all findings) failures() findings { return all.where(Finding.isFailure) }

// editFailures passes each failure through edit, and leaves the notes alone.
func (all findings) editFailures(edit func(Finding) Finding) findings {
	all = slices.Clone(all)
	for i, f := range all {
		if f.isFailure() {
			all[i] = edit(f)
		}
	}
	return all
}

// blaming gives another cause to the failures that the bare provider shares, where isCause holds.
func (all findings) blaming(other cause, isCause func(Finding) bool) findings {
	return all.editFailures(func(f Finding) Finding {
		if f.isShared && isCause(f) {
			f.cause = other
		}
		return f
	})
}
