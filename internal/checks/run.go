// Package checks tests a provider upgrade against the shim's promises. Package conformance turns its
// report into subtests.
//
// To follow the main path, read [examine], then [judge] and [try]. A trial plays the engine for one resource. Judging
// tells its failures from its notes, and the failures then get advice.
package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	var trials []trial
	report := Report{Unmatched: slices.Clone(subject.Accepted), Warnings: kit.warnings}
	for _, stack := range stacks {
		moved := movedIDs(kit, stack)
		for _, stored := range stack.Resources {
			t, used := examine(newTarget(kit, stored, moved))
			trials = append(trials, t)
			report.Resources = append(report.Resources, resultOf(stack, t))
			report.Unmatched = slices.DeleteFunc(report.Unmatched, func(a Acceptance) bool {
				return slices.Contains(used, a)
			})
		}
	}
	if !slices.ContainsFunc(trials, isAnswered) {
		f := trials[0].findings.of(Migrates)[0]
		return Report{}, fmt.Errorf("the provider fails on every state, so nothing was checked: %s\n%s",
			f.Problem, strings.TrimSpace(f.whyNote()+"\n"+kit.configureAdvice()))
	}
	report.Untested = untestedTypes(kit, trials)
	report.Unanswered = unansweredTypes(trials)
	return report, nil
}

// examine does all the work on one resource. It also returns the acceptances that it used.
func examine(of target) (trial, []Acceptance) {
	t := judge(of)
	t = redact(t.finding(checkReferences(t)...))
	t, used := accept(t)
	t = suggestRules(advise(t))
	return withSmallestStates(t), used
}

func resultOf(stack Stack, t trial) Result {
	result := Result{Name: stack.Name + "/" + t.stored.URN.Name(), Skipped: t.skipped}
	for _, f := range t.findings {
		f.Resource = t.urn
		switch {
		case f.isFailure():
			result.Failures = append(result.Failures, &f)
		case f.cause != byMadeUpValue || hasUpgrade(t.target): // else there was nothing to learn about an upgrade
			result.Notes = append(result.Notes, &f)
		}
	}
	return result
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
			k.warn(fmt.Sprintf("source %d has no resource of package %s", i+1, k.spec.Name))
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
