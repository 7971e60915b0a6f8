package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A group is equal findings, about like resources or in several stacks.
type group struct {
	Finding
	count  int
	names  []string
	stacks []string
}

// A section is one kind of finding.
type section struct {
	title  string
	groups []*group
	// single says that each resource has its own lines.
	single bool
}

const blockedTitle = "Blocked"

func (r Report) sections() []section {
	blocked := func(s *Stack) (all []Finding) {
		for _, f := range s.Blocked {
			all = append(all, *f)
		}
		return all
	}
	outputs := func(s *Stack) (all []Finding) {
		for _, name := range s.Outputs {
			all = append(all, Finding{What: name})
		}
		return all
	}
	repairs := func(s *Stack) (all []Finding) {
		for _, r := range s.Repairs {
			what := r.Rule[1 : len(r.Rule)-1] // without its braces
			if r.Assumed {
				what += " (assumed)"
			}
			all = append(all, Finding{URN: r.URN, What: what})
		}
		return all
	}
	migrates := func(s *Stack) []Finding { return s.Migrates }
	all := []section{
		{"Migrates in state; the cloud is untouched", r.groups(migrates, false), false},
		{"Rules that were found; --save-rules writes them", r.groups(repairs, true), false},
		{"Stack outputs that change; other stacks may read them", r.groups(outputs, false), false},
		{"Left for `pulumi up`", r.groups(func(s *Stack) []Finding { return s.Left }, false), false},
		{"Notes", r.groups(func(s *Stack) []Finding { return s.Notes }, false), true},
		{blockedTitle, r.groups(blocked, true), true},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.groups) == 0 })
}

// groups gathers findings with equal words. The fix of a blocked resource has its name, which then counts too.
func (r Report) groups(pick func(*Stack) []Finding, keepOrder bool) (groups []*group) {
	byKey := map[string]*group{}
	for _, stack := range r.Stacks {
		for _, f := range pick(stack) {
			name, key := "", fmt.Sprintf("%q %q", f.What, f.Details)
			if f.URN != "" {
				name = f.URN.Name()
				key += string(f.URN.Type()) + strings.ReplaceAll(f.Fix, "--allow "+name, "")
			}
			g := byKey[key]
			if g == nil {
				g = &group{Finding: f}
				g.Dependents = nil
				byKey[key], groups = g, append(groups, g)
			}
			g.count++
			g.names, g.stacks = append(g.names, name), append(g.stacks, stack.Stack)
			g.Dependents = append(g.Dependents, f.Dependents...)
		}
	}
	for _, g := range groups {
		slices.Sort(g.names)
		g.names, g.stacks = slices.Compact(g.names), slices.Compact(g.stacks)
	}
	if !keepOrder {
		slices.SortStableFunc(groups, func(a, b *group) int {
			return cmp.Or(b.count-a.count, cmp.Compare(a.kind(), b.kind()), cmp.Compare(a.What, b.What))
		})
	}
	return groups
}

func (g *group) kind() string {
	if g.URN == "" {
		return ""
	}
	return typeName(g.URN)
}

// subject names the group's resources, as in `Bucket "a", "b"`.
func (g *group) subject() string {
	if g.URN == "" {
		return ""
	}
	quoted := make([]string, len(g.names))
	for i, name := range g.names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return g.kind() + " " + listed(quoted)
}

// explanation is the lines below a finding.
func (g *group) explanation() []string {
	lines := slices.Clone(g.Details)
	if g.Fix != "" {
		lines = append(lines, g.Fix)
	}
	var dependents []string
	for _, urn := range g.Dependents {
		dependents = append(dependents, describe(urn))
	}
	if slices.Sort(dependents); dependents != nil {
		lines = append(lines, "Blocked only because of it: "+listed(slices.Compact(dependents)))
	}
	return lines
}

func (r Report) providers() (lines []string) {
	for _, stack := range r.Stacks {
		for _, p := range stack.Providers {
			lines = append(lines, fmt.Sprintf("%s %s -> %s", p.Name, p.From, p.To))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
