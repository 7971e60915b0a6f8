package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// An effect is one thing that the upgrade does in state, such as reading one property.
type effect struct {
	// format takes the properties, if there is one.
	format, property string
}

const removes = "remove %s"

var effectFormats = map[Source]string{
	FromUpgrader: "upgrade %s", FromRule: "apply the declared rules to %s", FromReference: "follow the changed ID in %s",
	FromSchema: "reshape %s", FromRead: "read %s from the cloud", FromGuess: "assume %s, which no read confirms",
	FromConsequence: "follow the migration in %s", FromHash: "store the value of %s in place of its hash",
}

func effectsOf(f Finding) (all []effect) {
	for _, detail := range f.Details {
		all = append(all, effect{format: detail})
	}
	if f.Kind != KindMigrate || providers.IsProviderType(f.URN.Type()) {
		return all
	}
	changesID := slices.ContainsFunc(f.Changes, func(c Change) bool { return c.Field == plan.ID })
	for _, c := range f.Changes {
		e := effect{effectFormats[c.Source], c.property()}
		switch {
		case c.Field == plan.ID, changesID && c.Path == "id":
			continue
		case c.Field == plan.Inputs && c.removes() && !slices.ContainsFunc(f.Changes, c.isAlsoIn(plan.Outputs)):
			e.format = "no longer count %s among the inputs"
		case c.removes():
			e = effect{removes, c.Path}
		case c.Source == FromRead && isBlank(c.From):
			e.format = "gain %s, read from the cloud"
		}
		if !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	if len(all) == 0 {
		all = append(all, effect{format: f.What})
	}
	return all
}

func (c Change) removes() bool { return isBlank(c.To) && !isBlank(c.From) }

func (c Change) isAlsoIn(field plan.Field) func(Change) bool {
	return func(other Change) bool { return other.Field == field && other.Path == c.Path && other.removes() }
}

// An effectRow is some resources that have one effect on the same properties.
type effectRow struct {
	format     string
	properties []string
	members    []member
}

func (row effectRow) words() string {
	switch {
	case row.properties[0] == "":
		return row.format
	case row.format == removes: // a value that goes is always named
		return fmt.Sprintf(row.format, strings.Join(row.properties, ", "))
	}
	return fmt.Sprintf(row.format, listed(row.properties))
}

func keyOf(members []member) string {
	var key strings.Builder
	for _, m := range members {
		fmt.Fprintln(&key, m.stack, m.URN)
	}
	return key.String()
}

// stateGroups has one line for each set of resources that fare alike, whatever their types.
func (r Report) stateGroups() (groups []*group) {
	byMembers := map[string]*group{}
	for _, row := range folded(r.effectRows()) {
		key := keyOf(row.members)
		if g := byMembers[key]; g != nil {
			g.What += "; " + row.words()
			continue
		}
		byMembers[key] = &group{Finding{URN: row.members[0].URN, What: row.words()}, row.members}
		groups = append(groups, byMembers[key])
	}
	return largestFirst(groups)
}

// effectRows has the largest first.
func (r Report) effectRows() (rows []effectRow) {
	var effects []effect
	members := map[effect][]member{}
	for _, stack := range r.Stacks {
		for _, f := range stack.Migrates {
			for _, e := range effectsOf(f) {
				if members[e] == nil {
					effects = append(effects, e)
				}
				members[e] = append(members[e], member{stack.Stack, &f})
			}
		}
	}
	places := map[string]int{}
	for _, e := range effects {
		key := e.format + "\n" + keyOf(members[e])
		if i, found := places[key]; found {
			rows[i].properties = append(rows[i].properties, e.property)
		} else {
			places[key] = len(rows)
			rows = append(rows, effectRow{e.format, []string{e.property}, members[e]})
		}
	}
	slices.SortStableFunc(rows, func(a, b effectRow) int { return len(b.members) - len(a.members) })
	return rows
}

// folded joins the smaller rows of an effect that has many, so that the report fits a screen. What is removed or
// assumed keeps its own.
func folded(rows []effectRow) (fewer []effectRow) {
	const most, screenful = 3, 12
	if len(rows) <= screenful {
		return rows
	}
	counts, last := map[string]int{}, map[string]int{}
	for _, row := range rows {
		counts[row.format]++
		if counts[row.format] <= most || row.format == removes || row.format == effectFormats[FromGuess] {
			last[row.format] = len(fewer)
			fewer = append(fewer, row)
			continue
		}
		into := &fewer[last[row.format]]
		into.properties = append(into.properties, row.properties...)
		for _, m := range row.members {
			if !slices.Contains(into.members, m) {
				into.members = append(slices.Clip(into.members), m)
			}
		}
	}
	return fewer
}

// visiblyChanged counts the resources whose ID or output has another value afterwards, or none.
func (r Report) visiblyChanged() (count int) {
	for _, stack := range r.Stacks {
		for _, f := range stack.Migrates {
			if slices.ContainsFunc(f.Changes, func(c Change) bool { return c.Field != plan.Inputs && !isBlank(c.From) }) {
				count++
			}
		}
	}
	return count
}
