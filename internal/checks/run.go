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

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A Stack is resources that may refer to each other.
type Stack struct {
	Name      string
	Resources []Stored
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
	report := Report{Unmatched: slices.Clone(subject.Accepted), Untested: kit.typesToTest(), Warnings: kit.warnings}
	var unanswered []*trial
	answered := map[tokens.Type]bool{}
	for _, stack := range stacks {
		moved := kit.movedIDs(stack)
		for _, stored := range stack.Resources {
			t, findings, used := kit.examine(stored, moved)
			if f := t.finding(Migrates); f != nil && f.Excuse != "" && !f.isAccepted() {
				unanswered = append(unanswered, t)
			} else {
				answered[t.urn.Type()] = true
			}
			report.Unmatched = slices.DeleteFunc(report.Unmatched, func(a Acceptance) bool {
				return slices.Contains(used, a)
			})
			report.Resources = append(report.Resources, t.report(stack.Name, findings))
			t.markTested(report.Untested)
		}
	}
	if len(unanswered) == len(report.Resources) {
		f := unanswered[0].finding(Migrates)
		return Report{}, fmt.Errorf("the provider fails on every state, so nothing was checked: %s\n%s",
			f.Problem, strings.TrimSpace(f.Excuse+"\n"+kit.configureAdvice()))
	}
	for _, t := range unanswered {
		if token := t.urn.Type(); !answered[token] && !slices.Contains(report.Unanswered, token) {
			report.Unanswered = append(report.Unanswered, token)
		}
	}
	return report, nil
}

// examine does all the work on one resource. It returns the last trial, the findings of all, and the acceptances
// that they needed.
func (k *Kit) examine(stored Stored, moved []movedID) (t *trial, findings []*Finding, used []Acceptance) {
	finish := func(t *trial) []*Finding {
		t.redact()
		used = append(used, t.accept()...)
		t.advise()
		for _, f := range t.failures() {
			if f.Smallest.Outputs == nil && (f.Rule != "" || !slices.ContainsFunc(findings, f.is)) {
				f.Smallest = t.smallest(f)
			}
		}
		return t.findings
	}
	t = k.judge(stored, moved)
	t.checkReferences()
	findings = finish(t)
	if settled := t.settled(); settled != nil {
		t, findings = settled, merge(findings, finish(settled))
	}
	return t, findings, used
}

func (k *Kit) load(sources []Source) (all []Stack, err error) {
	for i, source := range sources {
		if source == nil {
			return nil, errors.New("a source is empty; make it with Exports, Recordings or Generated")
		}
		stacks, err := source(k)
		if err != nil {
			return nil, err
		}
		if !hasResources(stacks) {
			k.warn("source %d has no resource of package %s", i+1, k.spec.Name)
		}
		all = append(all, stacks...)
	}
	if !hasResources(all) {
		return nil, fmt.Errorf("the sources have no resource of package %s, so nothing was checked", k.spec.Name)
	}
	return all, nil
}

func hasResources(stacks []Stack) bool {
	return slices.ContainsFunc(stacks, func(s Stack) bool { return len(s.Resources) > 0 })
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

func (t *trial) report(stack string, findings []*Finding) Result {
	result := Result{Name: stack + "/" + t.stored.URN.Name(), Skipped: t.skipped}
	for _, f := range findings {
		switch {
		case f.Excuse == "":
			result.Failures = append(result.Failures, f)
		case f.Excuse != madeUpExcuse || t.hasUpgrade(): // else there was nothing to learn about an upgrade
			result.Notes = append(result.Notes, f)
		}
	}
	return result
}
