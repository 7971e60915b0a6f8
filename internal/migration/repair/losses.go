package repair

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A misfit is a stored value that the new schema has no place for.
type misfit struct {
	pschema.Misfit
	// only is set if the other side has a value there that fits.
	only rule.Side
	// isInput means that a program gave it.
	isInput bool
}

func (m misfit) isGone() bool { return m.Want == "" }

// condition matches the value as it is stored.
func (m misfit) condition() string {
	if m.isGone() {
		return "has: " + quoted(m.Path)
	}
	return fmt.Sprintf("is: {%s: %s}", quoted(m.Path), value.TypeOf(m.Value))
}

// misfits lists those of a state, outer ones only, each path once. A property that is gone and blank is none.
func (s *search) misfits(state migrate.State) (all []misfit) {
	matter := func(found []pschema.Misfit) []pschema.Misfit {
		return slices.DeleteFunc(found, func(m pschema.Misfit) bool {
			root := rule.Root(m.Path)
			return root == bridgestate.IDKey || strings.HasPrefix(string(root), "__") ||
				m.Want == "" && value.IsBlank(m.Value)
		})
	}
	outputs := matter(pschema.Misfits(s.spec, s.resource.Properties, state.Outputs, true))
	inputs := matter(pschema.Misfits(s.spec, s.resource.InputProperties, state.Inputs, true))
	has := func(list []pschema.Misfit, path rule.Path) bool {
		return slices.ContainsFunc(list, func(m pschema.Misfit) bool { return keysOf(m.Path) == keysOf(path) })
	}
	for _, found := range slices.Concat(outputs, inputs) {
		m := misfit{Misfit: found, isInput: has(inputs, found.Path)}
		if !m.isInput && len(facts(state.Inputs, m.Path)) > 0 {
			m.only = rule.Outputs
		} else if !has(outputs, m.Path) && len(facts(state.Outputs, m.Path)) > 0 {
			m.only = rule.Inputs
		}
		if !slices.ContainsFunc(all, func(have misfit) bool { return keysOf(have.Path) == keysOf(m.Path) }) {
			all = append(all, m)
		}
	}
	return all
}

// lost lists the misfits whose values the plan does not carry over to a place that fits.
func (s *search) lost(a *attempt) []misfit {
	all := s.misfits(a.Ruled)
	if a.Err != nil || len(all) == 0 {
		return all
	}
	plan, err := a.plan()
	if err != nil {
		return all
	}
	before, after := a.Ruled.Outputs, plan.State.Outputs
	from, _ := bridgestate.Version(before) // the trial has accepted both
	to, _ := bridgestate.Version(after)
	if from < to && before.HasValue(bridgestate.DeltaKey) {
		return nil // the upgraders have seen the exact old state, so what they left out is meant to go
	}
	remaining, carried := s.misfits(migrate.State{Outputs: after}), map[string]bool{}
	for _, key := range value.ChangedKeys(before, after) {
		if !isAmong(key, remaining) {
			eachLeaf(nil, after[key], func(_ string, v resource.PropertyValue) { carried[fmt.Sprint(v.V)] = true })
		}
	}
	// Other providers often store outputs that their schema leaves out.
	declaresAll := bridgestate.IsBridged(a.Ruled.Inputs, before) || before.HasValue(bridgestate.IDKey)
	return slices.DeleteFunc(all, func(m misfit) bool {
		if !m.isGone() && !isAmong(rule.Root(m.Path), remaining) && len(facts(after, m.Path)) > 0 &&
			!carried[roundedText(m.Value)] {
			return true // the provider has converted it in place
		}
		missing := false
		eachLeaf(nil, m.Value, func(_ string, v resource.PropertyValue) {
			counts := !isZero(v) || m.isInput && !value.IsBlank(v)
			missing = missing || counts && !carried[fmt.Sprint(v.V)]
		})
		return !missing || m.only == rule.Inputs || !m.isInput && !declaresAll
	})
}

// roundedText is what a plain conversion makes of a number whose last digits state has lost. For any other
// value it is a text that no state has.
func roundedText(v resource.PropertyValue) string {
	const firstInexact = 1 << 53
	if v.IsNumber() && math.Abs(v.NumberValue()) >= firstInexact {
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64)
	}
	return "\x00"
}

// vetLosses stops a plan that would forget an input without a look at the cloud. The provider may have renamed it,
// and would then never be told that the program has cleared it.
func (s *search) vetLosses() error {
	a, cloud := s.best, s.proposal.Cloud
	if cloud.WasRead() {
		return nil
	}
	for _, m := range s.lost(a) {
		root := rule.Root(m.Path)
		if !m.isInput || !m.isGone() || slices.Contains(rpc.Roots(rpc.DifferingKeys(a.Diff)), root) ||
			len(facts(a.Program, m.Path)) > 0 {
			continue
		}
		why := "reading it failed"
		if cloud.Forbidden {
			why = "--no-read forbids a read"
		}
		return fmt.Errorf("the stored input %s has no place in the new schema, and %s, so it is not known what "+
			"became of it. A `rename` or `drop` rule would say", value.PathString(m.Path), why)
	}
	return nil
}
