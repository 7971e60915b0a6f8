// Package rewrite decides how a program is to follow its providers. It is a pure function, and makes no sentences.
package rewrite

import (
	"maps"
	"slices"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// A Result is the edits for a program. Each place that the upgrade concerns has a finding.
type Result struct {
	Edits    []source.Edit
	Findings []Finding
}

type planner struct {
	*ledger
	syntax   source.Syntax
	packages map[string]*facts.Package
	// used has the subjects that the program calls or reads.
	used []*facts.Subject
}

// A visit is the work on one call or read.
type visit struct {
	*planner
	token string
	// isPartial means that required inputs may be given elsewhere.
	isPartial bool
}

// Plan takes the facts by the packages' names.
func Plan(program source.Program, syntax source.Syntax, packages map[string]*facts.Package) Result {
	p := &planner{ledger: &ledger{wishes: map[anchor]map[string]bool{}, cuts: map[anchor]source.Span{}}, syntax: syntax, packages: packages}
	for _, call := range program.Calls {
		p.call(call)
	}
	longestFirst := func(a, b source.Read) int { return len(b.Steps) - len(a.Steps) }
	for _, read := range slices.SortedStableFunc(slices.Values(program.Reads), longestFirst) {
		s := p.subjectOf(read.Target)
		visit{planner: p, token: s.Token}.read(read, s.Outputs)
	}
	for _, m := range program.Mentions {
		p.mention(m)
	}
	for _, e := range program.Edits {
		p.edit(Finding{Span: e.Span}, nil, []source.Edit{e})
	}
	p.gaps(program)
	return p.settle()
}

// subjectOf gives one with no changes for what the old version lacks.
func (p *planner) subjectOf(target source.Target) *facts.Subject {
	if pkg := p.packages[target.Package]; pkg != nil {
		if s := pkg.Subject(target.Path); s != nil {
			if !slices.Contains(p.used, s) {
				p.used = append(p.used, s)
			}
			return s
		}
	}
	return &facts.Subject{}
}

func (p *planner) call(call source.Call) {
	s := p.subjectOf(call.Target)
	v := visit{planner: p, token: s.Token, isPartial: call.Partial}
	if call.Args == nil {
		v.missing(&source.Value{Span: call.Span}, s.Inputs)
	} else {
		v.value(call.Args, s.Inputs)
	}
	for _, name := range slices.Sorted(maps.Keys(call.Options)) {
		if name == "additionalSecretOutputs" {
			v.option(call.Options[name], s.Outputs)
		} else {
			v.option(call.Options[name], s.Inputs)
		}
	}
}

func (p *planner) mention(m source.Mention) {
	pkg := p.packages[m.Package]
	if pkg == nil || len(m.Spans) == 0 {
		return
	}
	member := pkg.Member(m.Path)
	if member == nil && m.Missing {
		member = pkg.Extra(m.Path)
	}
	if member == nil {
		return
	}
	f := Finding{Token: member.Token, Member: member, Inferred: member.Inferred || member.Subject != nil && member.Subject.Inferred}
	for _, span := range m.Spans {
		if span.File != "" {
			f.Span = span
		}
	}
	if member.Successor == "" {
		p.leave(f, NoEdit)
		return
	}
	wishes := map[anchor]string{{f.Span, true}: member.Successor}
	p.edit(f, wishes, p.syntax.Mention(m, source.Member{Token: member.Successor, Path: member.Path}))
}

func (v visit) finding(at source.Span, nodes ...*facts.Node) Finding {
	isInferred := slices.ContainsFunc(nodes, func(n *facts.Node) bool { return n.Inferred })
	return Finding{Span: at, Token: v.token, Nodes: nodes, Inferred: isInferred}
}
