package checks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A movedID is a resource whose ID the upgrade changes.
type movedID struct {
	Stored
	now resource.ID
	// stillIn is an output that keeps the old ID, if there is one.
	stillIn resource.PropertyKey
	// maybeIn lists the computed outputs that are named like an ID, for a state whose values are made up.
	maybeIn []string
}

func (k *Kit) movedIDs(stack Stack) (all []movedID) {
	for _, stored := range stack.Resources {
		if stored.madeFrom == nil || stored.isComplete {
			if moved, changes := k.moveID(stored); changes {
				all = append(all, moved)
			}
		}
	}
	return all
}

func (k *Kit) moveID(stored Stored) (_ movedID, changes bool) {
	t := k.newTrial(stored, nil)
	// A hook may only be correcting a made-up ID to the form that the old version had too.
	if stored.madeFrom != nil && !t.isBehind() && !t.declaredRules().MayChangeID() {
		return movedID{}, false
	}
	migrated, err := t.migrated(k.newProcess())
	moved := movedID{Stored: stored, now: migrated.ID}
	for _, key := range migrated.Outputs.StableKeys() {
		if key != bridgestate.IDKey && value.Equal(migrated.Outputs[key], resource.NewProperty(string(stored.ID))) {
			moved.stillIn = cmp.Or(moved.stillIn, key)
		}
		if stored.madeFrom != nil && strings.HasSuffix(string(key), "Id") && !t.schema.hasInput(key) {
			moved.maybeIn = append(moved.maybeIn, string(key))
		}
	}
	return moved, err == nil && stored.ID != "" && migrated.ID != stored.ID
}

// A reference is a stored input that holds the old ID of such a resource.
type reference struct {
	value.Leaf
	to movedID
}

// references finds them by value. Where the source tells what an input came from, that must agree, and the ID may
// then be a part of the value.
func (t *trial) references() (found []reference) {
	for _, to := range t.moved {
		old := string(to.ID)
		holdsID := func(text string) bool { return strings.Contains(text, old) }
		for _, leaf := range value.Strings(t.stored.Inputs, holdsID) {
			sources, known := t.stored.dependencies[rule.Root(leaf.Path)]
			if to.URN != t.stored.URN && (slices.Contains(sources, to.URN) || !known && leaf.Text == old) {
				found = append(found, reference{leaf, to})
			}
		}
	}
	return found
}

// checkReferences gives each input that holds a changed ID both forms of it.
func (t *trial) checkReferences() {
	if t.program == nil {
		return
	}
	for _, r := range t.references() {
		if f, _ := t.compareForms(r); f != nil {
			t.findReference(f)
		}
	}
	if t.stored.isComplete {
		t.searchReferences()
	}
}

// searchReferences looks for them in a generated state, which has none. Check shows one if it rejects an old ID and
// accepts the new. That an input wants the old form shows nothing, so there the name must tell, and it is a note.
func (t *trial) searchReferences() {
	if len(t.moved) == 0 {
		return
	}
	rejections := t.rejectionsOf(t.stored)
	for _, leaf := range value.Strings(t.stored.Inputs, func(string) bool { return true }) {
		isRejected := slices.ContainsFunc(rejections, func(r rejection) bool {
			return r.key == "" || r.key == rule.Root(leaf.Path) || strings.Contains(r.reason, leaf.Text)
		})
		for _, to := range t.moved {
			isNamed := namesType(leaf.Path, to.URN.Type())
			if to.URN == t.stored.URN || !isRejected && !isNamed {
				continue
			}
			// This saves a Diff for each pair of an input and a type.
			if !isNamed && len(t.rejectionsOf(t.stored.with(leaf.Path, string(to.now)))) >= len(rejections) {
				continue
			}
			r := reference{value.Leaf{Path: leaf.Path, Text: string(to.ID)}, to}
			switch f, wantsNew := t.holding(r).compareForms(r); {
			case f == nil:
			case wantsNew:
				t.findReference(f)
			case isNamed:
				f.Excuse = "only its name says that it is given that ID; a recorded state would show it"
				t.findReference(f)
			}
		}
	}
}

// namesType holds for groupId, groupObjectId and excludedGroups, and the type Group.
func namesType(path rule.Path, token tokens.Type) bool {
	pattern := `(?i)` + regexp.QuoteMeta(string(token.Name())) + `(s|(Object)?Ids?)(\[\*\])?$`
	return regexp.MustCompile(pattern).MatchString(value.Pattern(path))
}

// findReference keeps one finding for a path. Its rule must fit every ID that is given there.
func (t *trial) findReference(f *Finding) {
	switch i := slices.IndexFunc(t.findings, f.is); {
	case i < 0:
		t.findings = append(t.findings, f)
	case f.Excuse != "":
	case t.findings[i].Excuse != "":
		t.findings[i] = f
	case t.findings[i].Rule != f.Rule:
		t.findings[i].Rule = ""
	}
}

// holding is a trial of the same resource, in which a reference has another value.
func (t *trial) holding(r reference) *trial {
	return t.newTrial(t.stored.with(r.Path, r.Text), nil)
}

// bothForms is the program with the old ID and with the new one. path is where they differ; nil if the rules make
// them alike.
func (t *trial) bothForms(r reference) (withOld, withNew resource.PropertyMap, path rule.Path, err error) {
	now := strings.ReplaceAll(r.Text, string(r.to.ID), string(r.to.now))
	withOld, oldErr := t.migratedInputs(t.stored.Inputs)
	withNew, newErr := t.migratedInputs(
		rule.Edit(t.stored.Inputs, []rule.Assignment{{Path: r.Path, Value: resource.NewProperty(now)}}))
	withOld, withNew = programOf(withOld), programOf(withNew)
	for _, leaf := range value.Strings(withNew, func(string) bool { return true }) {
		if !value.Equal(value.Get(withOld, leaf.Path), resource.NewProperty(leaf.Text)) {
			path = leaf.Path
		}
	}
	return withOld, withNew, path, errors.Join(oldErr, newErr)
}

// compareForms plays the runs in which the shim has not seen the other resource change. Under --target or with
// another provider the program gives the old ID, and after a refresh the new one.
func (t *trial) compareForms(r reference) (f *Finding, wantsNew bool) {
	withOld, withNew, path, err := t.bothForms(r)
	if err != nil || path == nil {
		return nil, false
	}
	_, oldRejections := t.check(t.newProcess(), t.stored.Inputs, withOld)
	afterRefresh := t.newProcess()
	checked, newRejections := t.check(afterRefresh, t.stored.Inputs, withNew)
	f = &Finding{
		Resource: t.urn, Check: References, Path: value.Pattern(path),
		Smallest: only(t.stored.State, rule.Root(r.Path)),
		Problem:  fmt.Sprintf("it holds the ID of %s, whose format changes. ", operation.Describe(r.to.URN)),
	}
	switch {
	case len(newRejections) < len(oldRejections):
		f.Problem += "Check rejects the old form, which it is given under --target or with another provider"
		if f.Rule = t.confirmedRewrite(r, f.Path); f.Rule == "" {
			f.Advice = "declare a `rewrite` rule that gives it the new form"
		}
		return f, true
	case len(newRejections) > len(oldRejections):
		f.Problem += "After a refresh, a program that gives it that resource's id is rejected by Check"
		f.Advice = r.to.adviceOnOldForm()
		return f, false
	}
	touches := func(paths []string) bool { return slices.Contains(value.Roots(paths), rule.Root(path)) }
	diff, _ := t.diff(afterRefresh, t.stored.State, checked) // a failure is the finding of another check
	switch {
	case touches(rpc.ReplacingKeys(diff)):
		f.Problem += "After a refresh, a program that gives it that resource's id replaces it"
	case touches(rpc.DifferingKeys(diff)):
		f.Problem += "After a refresh, a program that gives it that resource's id sends the new form to the cloud"
	default:
		return nil, false
	}
	f.Advice = "Check accepts both forms. If the cloud wants the new one, declare a `rewrite` rule. Otherwise " +
		r.to.adviceOnOldForm()
	return f, false
}

func (m movedID) adviceOnOldForm() string {
	source := "the old form"
	if m.stillIn != "" {
		source = fmt.Sprintf("the output %s of %s, which still holds the old form", m.stillIn, m.URN.Type().Name())
	} else if len(m.maybeIn) > 0 {
		outputs := strings.Join(m.maybeIn, " or ")
		source += fmt.Sprintf(", which the output %s of %s may hold", outputs, m.URN.Type().Name())
	}
	return fmt.Sprintf("programs must give it %s; say so in the release notes, and accept this failure", source)
}

func only(state migrate.State, key resource.PropertyKey) migrate.State {
	smaller := migrate.State{ID: state.ID, Inputs: resource.PropertyMap{key: state.Inputs[key]}}
	if smaller.Outputs = (resource.PropertyMap{}); state.Outputs.HasValue(key) {
		smaller.Outputs[key] = state.Outputs[key]
	}
	return smaller
}
