// Package checks tests a provider upgrade against the shim's promises. Package conformance turns its
// report into subtests.
//
// A trial plays the engine for one resource (trial.go). The bare provider then tells its failures from its
// notes (baseline.go), and the failures get advice (advice.go).
package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// A Stack is resources that may refer to each other.
type Stack struct {
	Name      string
	Resources []Stored
}

// Stored is a resource as an older version left it.
type Stored struct {
	URN resource.URN
	migrate.State
	// dependencies has the resources that each input came from, where the source tells.
	dependencies map[resource.PropertyKey][]resource.URN
	// standIns lists the properties of a real state whose values were encrypted.
	standIns []resource.PropertyKey
	// madeFrom is set for a generated state. The first of each type isComplete: it has every property.
	madeFrom   *typeSchema
	isComplete bool
}

// without leaves some properties out of the inputs and the outputs.
func (s Stored) without(paths ...rule.Path) Stored {
	for _, path := range paths {
		in, out, err := rule.Chain{{Kind: rule.Drop, Path: path}}.ApplyBoth(s.Inputs, s.Outputs, rule.Context{})
		if err == nil {
			s.Inputs, s.Outputs = in.Properties, out.Properties
		}
	}
	return s
}

// A Source gives stacks for the provider under test.
type Source func(*Kit) ([]Stack, error)

// Run checks every resource of the provider in the sources. An error is one of setting up.
func Run(ctx context.Context, subject Subject, sources ...Source) (Report, error) {
	for _, a := range subject.Accepted {
		if err := a.validate(); err != nil {
			return Report{}, err
		}
	}
	kit, err := newKit(ctx, subject)
	if err != nil {
		return Report{}, err
	}
	stacks, err := kit.load(sources)
	if err != nil {
		return Report{}, err
	}
	report := Report{Unmatched: slices.Clone(subject.Accepted), Untested: kit.typesToTest()}
	var unanswered []*trial
	for _, stack := range stacks {
		moved := kit.movedIDs(stack)
		for _, stored := range stack.Resources {
			t := kit.judge(stored, moved)
			t.checkReferences()
			t.redact()
			if t.finding(Migrates) != nil && t.finding(Migrates).Excuse != "" {
				unanswered = append(unanswered, t)
			}
			used := t.accept(subject.Accepted)
			report.Unmatched = slices.DeleteFunc(report.Unmatched, func(a Acceptance) bool {
				return slices.Contains(used, a)
			})
			t.advise()
			report.Resources = append(report.Resources, t.report(stack.Name))
			t.markTested(report.Untested)
		}
	}
	switch {
	case len(report.Resources) == 0:
		return Report{}, fmt.Errorf("the sources have no resource of package %s, so nothing was checked", kit.spec.Name)
	case len(unanswered) == len(report.Resources):
		return Report{}, fmt.Errorf("the provider fails on every state, so nothing was checked: %s\n%s",
			unanswered[0].finding(Migrates).Problem, strings.TrimSpace(adjustAdvice+"\n"+kit.configureAdvice()))
	}
	return report, nil
}

func (k *Kit) load(sources []Source) (all []Stack, err error) {
	for _, source := range sources {
		if source == nil {
			return nil, errors.New("a source is empty; make it with Exports, Recordings or Generated")
		}
		stacks, err := source(k)
		if err != nil {
			return nil, err
		}
		all = append(all, stacks...)
	}
	return all, nil
}

const hasUpgraders, hasRules = "upgraders", "rules"

func (k *Kit) typesToTest() map[tokens.Type][]string {
	all := map[tokens.Type][]string{}
	for name := range k.spec.Resources {
		token := tokens.Type(name)
		if k.schemaVersion(token) > 0 {
			all[token] = append(all[token], hasUpgraders)
		}
		if len(k.rules.Lookup(token).Rules) > 0 {
			all[token] = append(all[token], hasRules)
		}
	}
	return all
}

func (t *trial) markTested(untested map[tokens.Type][]string) {
	if f := t.finding(Migrates); t.skipped[Migrates] != "" && (f == nil || f.Excuse != "") {
		return
	}
	token := t.urn.Type()
	untested[token] = slices.DeleteFunc(untested[token], func(what string) bool {
		return what == hasRules || t.isBehind()
	})
	if len(untested[token]) == 0 {
		delete(untested, token)
	}
}

func (t *trial) report(stack string) Result {
	result := Result{Name: stack + "/" + t.stored.URN.Name(), Skipped: t.skipped}
	for _, f := range t.findings {
		switch {
		case f.Excuse == "":
			if f.Smallest.Outputs == nil {
				f.Smallest = t.smallest(f)
			}
			result.Failures = append(result.Failures, f)
		case f.Excuse != madeUpExcuse || t.hasUpgrade(): // else there was nothing to learn about an upgrade
			result.Notes = append(result.Notes, f)
		}
	}
	return result
}
