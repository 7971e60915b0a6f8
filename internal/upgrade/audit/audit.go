// Package audit compares a stack's export with the one that is about to be imported. It works on their JSON alone,
// and so shares no logic with the code that makes a plan or applies it.
package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

type auditor struct {
	comparer
	parts map[string]*plan.Resource
	// parents has the new parent of each resource that gets one.
	parents   map[string]string
	forgotten map[string]bool
	// added has the entries that the plan brings in.
	added  map[string]bool
	faults []error
}

// Check fails unless each difference is in the plan, all of the plan is written, no secret has lost its mark, and no
// unknown value has come in. Its errors name places, and never values.
func Check(original, edited []byte, p *plan.Plan) error {
	a := newAuditor(p)
	before, after := gjson.ParseBytes(original), gjson.ParseBytes(edited)
	a.sameBut("the export", before, after, "deployment")
	before, after = before.Get("deployment"), after.Get("deployment")
	a.sameBut("the deployment", before, after, "resources")

	remaining := map[string][]gjson.Result{}
	for _, entry := range after.Get("resources").Array() {
		key := keyOf(entry.Get("urn").Str, entry)
		remaining[key] = append(remaining[key], entry)
	}
	for _, old := range before.Get("resources").Array() {
		urn := a.follow(old.Get("urn").Str)
		key, leaves := keyOf(urn, old), a.leaves(old)
		switch {
		case leaves:
		case len(remaining[key]) == 0:
			a.fault("%s is gone", urn)
		default:
			a.entry(old, remaining[key][0])
			remaining[key] = remaining[key][1:]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(remaining)) {
		for _, entry := range remaining[key] {
			a.newEntry(entry)
		}
	}
	return errors.Join(a.faults...)
}

func newAuditor(p *plan.Plan) *auditor {
	a := &auditor{
		comparer: comparer{moved: map[string]string{}}, parts: map[string]*plan.Resource{},
		parents: map[string]string{}, forgotten: map[string]bool{}, added: map[string]bool{},
	}
	for _, move := range p.Moved {
		if move.From == "" {
			a.added[string(move.To)] = true
		} else {
			a.moved[string(move.From)] = string(move.To)
		}
		if move.Parent != "" {
			a.parents[string(move.To)] = string(move.Parent)
		}
	}
	for _, r := range p.Resources {
		a.parts[string(r.EntryURN())] = r
		a.added[string(r.URN)] = a.added[string(r.URN)] || r.GetsEntry()
		a.forgotten[string(r.StoredURN)] = r.Presence == plan.Forgotten
	}
	return a
}

func (a *auditor) fault(format string, args ...any) {
	a.faults = append(a.faults, fmt.Errorf(format, args...))
}

// keyOf tells a resource from its old copies.
func keyOf(urn string, entry gjson.Result) string {
	if entry.Get("delete").Bool() {
		return urn + "\x00" + entry.Get("id").Str
	}
	return urn
}

func (a *auditor) leaves(entry gjson.Result) bool {
	urn := entry.Get("urn").Str
	isUnused := a.parts[urn] != nil && a.parts[urn].Presence == plan.Unused
	return !entry.Get("delete").Bool() && (a.forgotten[urn] || isUnused)
}

func (a *auditor) sameBut(place string, before, after gjson.Result, skipped ...string) {
	for _, key := range a.differingKeys(before, after) {
		if !slices.Contains(skipped, key) {
			a.fault("%s differs in %s", place, key)
		}
	}
}

func (a *auditor) newEntry(entry gjson.Result) {
	urn := entry.Get("urn").Str
	if !a.added[urn] {
		a.fault("%s is new", urn)
		return
	}
	bare := fmt.Sprintf(`{"urn":%s,"type":%s,"custom":%s}`, entry.Get("urn").Raw, entry.Get("type").Raw, entry.Get("custom").Raw)
	a.entry(gjson.Parse(bare), entry)
}

func (a *auditor) entry(before, after gjson.Result) {
	urn := after.Get("urn").Str
	planned := map[string][]string{}
	if part := a.parts[urn]; part != nil && !after.Get("delete").Bool() {
		known := secretsOf(part.Changes, before)
		for _, c := range part.Changes {
			planned[string(c.Field)] = append(planned[string(c.Field)], string(c.Key))
			a.change(urn, c, before, after, known)
		}
	}
	for _, field := range a.differingKeys(before, after) {
		old, now := member(before, field), member(after, field)
		switch keys := planned[field]; {
		case slices.Contains(keys, ""):
		case field == "type" && now.Str == string(resource.URN(urn).Type()):
		case field == "parent" && now.Str == a.parents[urn]:
		case slices.Contains(dependencyFields, field) && a.hasForgotten(old):
		case keys != nil:
			a.sameBut(urn+" in its "+field, old, now, keys...)
		default:
			a.fault("%s differs in %s", urn, field)
		}
	}
}

func (a *auditor) change(urn string, c plan.Change, before, after gjson.Result, known secretTexts) {
	place := string(c.Field)
	old := member(before, string(c.Field))
	now := member(after, string(c.Field))
	if c.Key != "" {
		place = place + "." + string(c.Key)
		old = member(old, string(c.Key))
		now = member(now, string(c.Key))
	}
	switch {
	case c.Removes && now.Exists(), !c.Removes && !isStoredAs(c.To, now):
		a.fault("%s does not have the planned %s", urn, place)
	case hasUnknown(now) && !hasUnknown(old):
		a.fault("%s has an unknown value in %s", urn, place)
	case !isBookkeeping(string(c.Key)) && known.isShownIn(now):
		a.fault("%s has a secret without its mark in %s", urn, place)
	}
}

var dependencyFields = []string{"dependencies", "propertyDependencies", "deletedWith", "replaceWith"}

func (a *auditor) hasForgotten(field gjson.Result) bool {
	return slices.ContainsFunc(plainTexts(field), func(urn string) bool { return a.forgotten[urn] })
}
