package rewrite

import (
	"slices"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// dropped is the wish for a field that goes for good.
const dropped = "remove"

// cut takes a field out of its object.
func (v visit) cut(e entry) []source.Edit {
	v.cuts[e.anchor()] = e.Span
	return v.syntax.Remove(e.owner, e.Field)
}

// settleCuts decides on what lies within a field that is cut. It no longer matters if the field is dropped. A field that
// moves is copied as it is written, so neither it nor an edit within it can be made, unless a layout carries that along.
func (l *ledger) settleCuts() {
	for _, outer := range slices.Clone(l.decisions) {
		for _, a := range outer.anchors {
			field, isCut := l.cuts[a]
			if !isCut || l.isContested(outer) {
				continue
			}
			isWithin := func(d decision) bool {
				return d.Span.File == field.File && d.Span.Start >= a.End && d.Span.Start < field.End
			}
			if l.wishes[a][dropped] {
				l.decisions = slices.DeleteFunc(l.decisions, isWithin)
				continue
			}
			for _, inner := range l.decisions {
				if isWithin(inner) && len(inner.edits) > 0 && !slices.ContainsFunc(outer.edits, hasLayout) {
					l.keep(a)
					l.keep(inner.anchors[0])
				}
			}
		}
	}
}

func hasLayout(e source.Edit) bool { return e.Layout != nil }
