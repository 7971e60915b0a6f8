package rewrite

import (
	"maps"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// gaps lists the places that a reader cannot follow, where they may concern something that changes.
func (p *planner) gaps(program source.Program) {
	if len(program.Calls) == 0 { // the language has only words to give
		p.useNamed(program.Gaps)
	}
	changed := map[*facts.Subject][]*facts.Node{}
	for _, gap := range program.Gaps {
		subjects := p.used
		if len(gap.Path) > 0 {
			subjects = []*facts.Subject{p.subjectOf(gap.Target)}
		}
		words := keysOf(gap.Names)
		for _, s := range subjects {
			if _, isKnown := changed[s]; !isKnown {
				changed[s] = s.Changed()
			}
			if f, matters := concern(gap, words, s, changed[s]); matters {
				p.leave(f, UnknownValue)
				break
			}
		}
	}
}

func concern(gap source.Gap, words map[string]bool, s *facts.Subject, changed []*facts.Node) (f Finding, matters bool) {
	f = Finding{Span: gap.Span, Token: s.Token, Gap: gap.What}
	if s.Successor != s.Token && words[facts.Key(s.Token[strings.LastIndex(s.Token, ":")+1:])] {
		f.Member = &facts.Member{Token: s.Token, Subject: s, Successor: s.Successor}
		return f, true
	}
	for _, n := range changed {
		isListed := slices.ContainsFunc(f.Nodes, func(other *facts.Node) bool { return slices.Equal(other.Path, n.Path) })
		if !isListed && (len(words) == 0 || words[facts.Key(n.Name())]) {
			f.Nodes = append(f.Nodes, n)
		}
	}
	return f, len(f.Nodes) > 0
}

// useNamed counts each resource type and function as used whose name is among the words.
func (p *planner) useNamed(gaps []source.Gap) {
	words := map[string]bool{}
	for _, gap := range gaps {
		maps.Copy(words, keysOf(gap.Names))
	}
	for _, name := range slices.Sorted(maps.Keys(p.packages)) {
		p.used = append(p.used, p.packages[name].Named(words)...)
		if words["provider"] {
			p.subjectOf(source.Target{Package: name, Path: []string{"Provider"}})
		}
	}
}

func keysOf(names []string) map[string]bool {
	keys := map[string]bool{}
	for _, name := range names {
		keys[facts.Key(name)] = true
	}
	return keys
}
