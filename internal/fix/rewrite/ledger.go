package rewrite

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// An anchor is a text that several uses may share. A name and a value can have the same span, as in `{region}`.
type anchor struct {
	source.Span
	isName bool
}

// A decision is some edits that are made together or not at all.
type decision struct {
	Finding
	anchors []anchor
	edits   []source.Edit
}

// A ledger collects what each use wants of each text. An edit is made only if all uses agree.
type ledger struct {
	decisions []decision
	// wishes has, for each anchor, what is to become of it. An empty wish leaves it alone.
	wishes map[anchor]map[string]bool
	// cuts has the span of each field that is to leave its object.
	cuts map[anchor]source.Span
}

func (l *ledger) wish(a anchor, what string) {
	if l.wishes[a] == nil {
		l.wishes[a] = map[string]bool{}
	}
	l.wishes[a][what] = true
}

// keep records a use that needs a text as it is.
func (l *ledger) keep(a anchor) { l.wish(a, "") }

// leave lists a place. Its anchors stay as they are.
func (l *ledger) leave(f Finding, why Obstacle, anchors ...anchor) {
	f.Obstacle = why
	l.decisions = append(l.decisions, decision{Finding: f})
	for _, a := range anchors {
		l.keep(a)
	}
}

// edit takes the wish for each anchor, and the edits in parts. An empty part is one that the language cannot spell.
func (l *ledger) edit(f Finding, wishes map[anchor]string, parts ...[]source.Edit) {
	d := decision{Finding: f, anchors: slices.Collect(maps.Keys(wishes)), edits: slices.Concat(parts...)}
	switch {
	case slices.ContainsFunc(parts, func(edits []source.Edit) bool { return len(edits) == 0 }):
		l.leave(f, Unspellable, d.anchors...)
	case slices.ContainsFunc(d.edits, func(e source.Edit) bool { return isForeign(e.Span.File) }):
		l.leave(f, Foreign, d.anchors...)
	default:
		l.decisions = append(l.decisions, d)
		for a, what := range wishes {
			l.wish(a, what)
		}
	}
}

// isForeign matches a dependency's file, and one outside the project, which other projects may share.
func isForeign(file string) bool {
	return !filepath.IsLocal(file) || slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool {
		return slices.Contains([]string{"node_modules", "site-packages", "vendor"}, folder)
	})
}

func (l *ledger) isContested(d decision) bool {
	return slices.ContainsFunc(d.anchors, func(a anchor) bool { return len(l.wishes[a]) > 1 })
}

// settle gives each edit once, and each finding once.
func (l *ledger) settle() (r Result) {
	type place struct {
		source.Span
		Obstacle
		node   *facts.Node
		wanted *facts.Wanted
		gap    string
	}
	isListed := map[place]bool{}
	isMade := map[source.Edit]bool{}
	l.settleCuts()
	for _, d := range l.decisions {
		if l.isContested(d) {
			d.Obstacle = Conflict
			d.edits = nil
		}
		r.Edits = append(r.Edits, slices.DeleteFunc(slices.Clone(d.edits), func(e source.Edit) bool { return isMade[e] })...)
		for _, e := range d.edits {
			isMade[e] = true
		}

		at := place{Span: d.Span, Obstacle: d.Obstacle, wanted: d.Wanted, gap: d.Gap}
		if len(d.Nodes) > 0 && d.Obstacle != None {
			at.node = d.Nodes[0]
		}
		if !isListed[at] {
			isListed[at] = true
			r.Findings = append(r.Findings, d.Finding)
		}
	}
	return r
}
