package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A group is equal findings, about like resources or in several stacks.
type group struct {
	Finding
	members []member
}

// A member is one resource in one stack. Its finding is nil for a stack's output.
type member struct {
	stack string
	*Finding
}

// groups gathers findings with equal words, in the order in which they come. The fix of a blocked resource has its
// name, which does not count.
func (r Report) groups(pick func(*Stack) []Finding) (groups []*group) {
	byKey := map[string]*group{}
	for _, stack := range r.Stacks {
		for _, f := range pick(stack) {
			key := fmt.Sprintf("%q %q", f.What, f.Details)
			if f.URN != "" {
				key += strings.ReplaceAll(f.Fix, "--allow "+f.URN.Name(), "")
			}
			if byKey[key] == nil {
				byKey[key] = &group{Finding: f}
				groups = append(groups, byKey[key])
			}
			byKey[key].members = append(byKey[key].members, member{stack.Stack, &f})
		}
	}
	return groups
}

func largestFirst(groups []*group) []*group {
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(len(b.members)-len(a.members), cmp.Compare(a.kind(), b.kind()), cmp.Compare(a.What, b.What))
	})
	return groups
}

func (g *group) distinct(of func(member) string) (texts []string) {
	for _, m := range g.members {
		texts = append(texts, of(m))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (g *group) stacks() []string { return g.distinct(func(m member) string { return m.stack }) }

func (g *group) names() []string { return g.distinct(func(m member) string { return m.URN.Name() }) }

// kind is the type of the group's resources, if they have one.
func (g *group) kind() string {
	if g.URN == "" {
		return ""
	}
	if kinds := g.distinct(func(m member) string { return typeName(m.URN) }); len(kinds) == 1 {
		return kinds[0]
	}
	return "resources"
}

// subject names the group's resources, as in `Bucket "a", "b"`.
func (g *group) subject() string {
	if g.URN == "" {
		return ""
	}
	if g.kind() == "resources" {
		return listed(g.distinct(func(m member) string { return describe(m.URN) }))
	}
	return g.kind() + " " + listed(g.distinct(func(m member) string { return strconv.Quote(m.URN.Name()) }))
}

// places names where the group's resources are in the source.
func (g *group) places() string {
	places := slices.DeleteFunc(g.distinct(func(m member) string {
		if m.Position.File == "" {
			return ""
		}
		return fmt.Sprintf("%s:%d", m.Position.File, m.Position.Line)
	}), func(place string) bool { return place == "" })
	if len(places) == 0 {
		return ""
	}
	return " (" + listed(places) + ")"
}

// fixForAll is the fix of the first member, with a flag for each.
func (g *group) fixForAll() string {
	if g.URN == "" {
		return g.Fix
	}
	return strings.ReplaceAll(g.Fix, "`--allow "+g.URN.Name()+"`", "`--allow "+strings.Join(g.names(), " --allow ")+"`")
}

// explanation is the lines below a finding.
func (g *group) explanation() []string {
	lines := slices.Clone(g.Details)
	if g.Fix != "" {
		lines = append(lines, g.fixForAll())
	}
	var dependents []string
	for _, m := range g.members {
		for _, urn := range m.Dependents {
			dependents = append(dependents, describe(urn))
		}
	}
	slices.Sort(dependents)
	if dependents != nil {
		lines = append(lines, "Blocked only because of it: "+listed(slices.Compact(dependents)))
	}
	return lines
}
