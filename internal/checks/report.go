package checks

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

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
	// Rule has the lines of a rule file that fix it, here and in a second state. Advice is in words.
	Rule, Advice string
	// Smallest is the least of the stored state that still shows a failure.
	Smallest migrate.State
	// Excuse says why this is only a note. It is empty for a failure.
	Excuse string

	// isSymptom means that it is the provider's answer to some values, which the upgrade may not have caused.
	isSymptom bool
	// at is the whole path of a rejection, whose Path is only the property.
	at rule.Path
	// hidden has the resource's secrets. Smallest may hold a copy of one with no mark.
	hidden secrets.Set
}

// place is the path that it is about, as exactly as that is known.
func (f *Finding) place() rule.Path {
	if f.at != nil {
		return f.at
	}
	path, _ := resource.ParsePropertyPath(f.Path) // an empty one names no value
	return path
}

// is reports whether two findings are the same check at the same path.
func (f *Finding) is(other *Finding) bool { return f.Check == other.Check && f.Path == other.Path }

// repeats reports whether they also have the same words.
func (f *Finding) repeats(other *Finding) bool { return f.is(other) && f.Problem == other.Problem }

func (f *Finding) isChange() bool { return f.Check == NoReplacement || f.Check == NoCloudCall }

func (f *Finding) String() string {
	problem := f.Problem
	if f.Path != "" {
		problem = "at " + f.Path + ": " + problem
	}
	if f.Excuse != "" {
		return strings.TrimSpace(fmt.Sprintf("note: %s\n%s\n%s", problem, f.Excuse, f.Advice))
	}
	var b strings.Builder
	show := func(m resource.PropertyMap) string { return f.hidden.Values().Redact(masked(resource.NewProperty(m))) }
	fmt.Fprintf(&b, "%s\n%s\nsmallest state that shows it:\n  id:      %s\n  inputs:  %s\n  outputs: %s\n",
		f.Resource, problem, f.hidden.Redact(string(f.Smallest.ID)),
		show(f.Smallest.Inputs), show(f.Smallest.Outputs))
	if f.Rule != "" {
		fmt.Fprintf(&b, "to fix it, add to the rules of %s:\n  - %s\n",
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

// A Result is what the checks found for one resource.
type Result struct {
	Name            string
	Failures, Notes []*Finding
	Skipped         map[Check]string
}

// A Report is the outcome of a run.
type Report struct {
	Resources []Result
	// Unmatched lists the acceptances that no failure needed.
	Unmatched []Acceptance
	// Untested says, for each type that has upgraders or rules, which of the two no state has exercised.
	Untested map[tokens.Type][]string
	// Unanswered lists the types on whose every state the provider fails with an excuse.
	Unanswered []tokens.Type
	// Warnings name the parts of the set-up that had no effect.
	Warnings []string
}

// Summary is for the end of the test's log.
func (r Report) Summary() string {
	failures, notes := 0, 0
	for _, result := range r.Resources {
		failures, notes = failures+len(result.Failures), notes+len(result.Notes)
	}
	summary := fmt.Sprintf("checked %d resources (failures: %d, notes: %d); ", len(r.Resources), failures, notes)
	if len(r.Untested) == 0 {
		summary += "every type that has upgraders or rules has a tested state"
	} else {
		summary += "these types have upgraders or rules, but no tested state that needs them:"
	}
	for _, token := range slices.Sorted(maps.Keys(r.Untested)) {
		summary += fmt.Sprintf("\n  %s (%s)", token, strings.Join(r.Untested[token], ", "))
	}
	if len(r.Unanswered) > 0 {
		summary += "\nthe provider fails on every state of these types, so their later checks did not run:"
	}
	for _, token := range r.Unanswered {
		summary += "\n  " + string(token)
	}
	for _, warning := range r.Warnings {
		summary += "\nwarning: " + warning
	}
	return summary
}
