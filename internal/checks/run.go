// Package tests a provider upgrade against the shim's promises. Package conformance turns its
// report into subtests.
package checks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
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
	Migrates, OutputsFit, InputsAccepted, NoReplacement, NoCloudCall, Idempotent, SecretsStay, BareReads, CurrentUntouched, References,
}

// A Stack is resources that may refer to each other, each after those that it depends on.
type Stack struct {
	Name      string
	Resources []Stored
}

// Stored is a resource as an older version left it.
type Stored struct {
	URN resource.URN
	migrate.State
	// MadeUp means that some values are not real, so the provider may never have accepted them.
	MadeUp bool
	// Declared has, for a made-up resource, the properties of the schema that it was made from.
	Declared map[resource.PropertyKey]bool
}

// A Source gives stacks for the provider under test.
type Source func(*Kit) ([]Stack, error)

// A Finding is a broken promise.
type Finding struct {
	Resource resource.URN
	Path     string // empty if it is about the whole resource
	Problem  string
	// Rule is the line of a rule file that would fix it; Advice says what to do where none would.
	Rule, Advice string
	// Smallest is the least of the stored state that still shows it.
	Smallest migrate.State
}

func (f *Finding) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n", f.Resource)
	if f.Path != "" {
		fmt.Fprintf(&b, "at %s: ", f.Path)
	}
	fmt.Fprintf(&b, "%s\nsmallest state that shows it:\n  id:      %s\n  inputs:  %s\n  outputs: %s\n",
		f.Problem, secrets.Of(f.Smallest.Inputs, f.Smallest.Outputs).Redact(string(f.Smallest.ID)), masked(f.Smallest.Inputs), masked(f.Smallest.Outputs))
	if f.Rule != "" {
		fmt.Fprintf(&b, "to fix it, add to the rules of %s:\n  - %s\n", f.Resource.Type(), strings.ReplaceAll(f.Rule, "\n", "\n  - "))
	}
	return strings.TrimSpace(b.String() + f.Advice)
}

// A Result is what the checks found for one resource.
type Result struct {
	Name     string
	Findings map[Check]*Finding
	Skipped  map[Check]string
}

// A Report is the outcome of a run.
type Report struct {
	Resources []Result
	// Untested says, for each type that has upgraders or rules, which of the two no state has exercised.
	Untested map[tokens.Type][]string
}

// Summary is for the end of the test's log.
func (r Report) Summary() string {
	summary := fmt.Sprintf("checked %d resources; ", len(r.Resources))
	if len(r.Untested) == 0 {
		return summary + "every type that has upgraders or rules has a tested state"
	}
	summary += "these types have upgraders or rules, but no tested state that needs them:"
	for _, token := range slices.Sorted(maps.Keys(r.Untested)) {
		summary += fmt.Sprintf("\n  %s (%s)", token, strings.Join(r.Untested[token], ", "))
	}
	return summary
}

// Run checks every resource of the provider in the sources. An error is one of setting up.
func Run(ctx context.Context, subject Subject, sources ...Source) (Report, error) {
	kit, err := newKit(ctx, subject)
	if err != nil {
		return Report{}, err
	}
	report := Report{Untested: map[tokens.Type][]string{}}
	upgraded, tested := map[tokens.Type]bool{}, map[tokens.Type]bool{}
	for _, source := range sources {
		if source == nil {
			return Report{}, errors.New("a source is empty; make it with Exports, Recordings or Generated")
		}
		stacks, err := source(kit)
		if err != nil {
			return Report{}, err
		}
		for _, stack := range stacks {
			moved := map[string][]movedID{}
			for _, stored := range stack.Resources {
				t := kit.try(stored, moved)
				report.Resources = append(report.Resources, kit.result(stack.Name, t, moved))
				if t.skipped[Migrates] == "" || t.findings[Migrates] != nil {
					tested[t.urn.Type()] = true
					if version, _ := bridgestate.Version(stored.Outputs); version < kit.schemaVersion(t.urn.Type()) {
						upgraded[t.urn.Type()] = true
					}
				}
				if id := t.presentID(); id != stored.ID {
					moved[string(stored.ID)] = append(moved[string(stored.ID)], movedID{stored, id})
				}
			}
		}
	}
	if len(report.Resources) == 0 {
		return Report{}, fmt.Errorf("the sources have no resource of package %s, so nothing was checked", kit.spec.Name)
	}
	for name := range kit.spec.Resources {
		token := tokens.Type(name)
		if !upgraded[token] && kit.schemaVersion(token) > 0 {
			report.Untested[token] = append(report.Untested[token], "upgraders")
		}
		if !tested[token] && len(kit.rules.Lookup(token).Rules) > 0 {
			report.Untested[token] = append(report.Untested[token], "rules")
		}
	}
	return report, nil
}

func (k *Kit) result(stack string, t *trial, moved map[string][]movedID) Result {
	hidden := secrets.Of(t.stored.Inputs, t.stored.Outputs)
	for check, finding := range t.findings {
		finding.Resource, finding.Problem = t.urn, hidden.Redact(finding.Problem)
		// Any change at a path has the same words, so there only the rule tells one cause from another.
		byRule := check == NoReplacement || check == NoCloudCall
		finding.Smallest = shrink(t.stored.State, func(smaller migrate.State) bool {
			stored := t.stored
			stored.State = smaller
			again := k.try(stored, moved).findings[check]
			return again != nil && again.Path == finding.Path && (!byRule || again.Rule == finding.Rule) && hidden.Redact(again.Problem) == finding.Problem
		})
		if hidden.Redact(finding.Rule) != finding.Rule {
			finding.Rule, finding.Advice = "", "no rule is shown, since it would hold a secret"
		}
	}
	return Result{Name: stack + "/" + t.stored.URN.Name(), Findings: t.findings, Skipped: t.skipped}
}
