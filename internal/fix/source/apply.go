package source

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edited returns the new text of each file that some edits change. It writes nothing.
func (f *Files) Edited(edits []Edit) (map[string][]byte, error) {
	byFile := map[string][]Edit{}
	for _, e := range edits {
		byFile[e.Span.File] = append(byFile[e.Span.File], e)
	}
	texts := map[string][]byte{}
	for name, own := range byFile {
		old, err := f.Text(name)
		if err != nil {
			return nil, err
		}
		text, misfit := apply(old, own)
		if layout := layoutOf(own); layout != nil {
			if text, err = layout.Apply(old, own); err != nil {
				return nil, err
			}
		} else if misfit != nil {
			return nil, fmt.Errorf("%s:%d: two edits overlap here, so no file was changed. Make this one by hand",
				name, f.Line(misfit.Span))
		}
		if !bytes.Equal(text, old) {
			texts[name] = text
		}
	}
	return texts, nil
}

func layoutOf(edits []Edit) Layout {
	for _, e := range edits {
		if e.Layout != nil {
			return e.Layout
		}
	}
	return nil
}

// apply lets deletions overlap. It returns the first other edit that overlaps, or that is outside the text.
func apply(old []byte, edits []Edit) (text []byte, misfit *Edit) {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
	})
	done := 0
	wasDeletion := false
	for _, e := range edits {
		isDeletion := e.Text == ""
		isEdge := e.Span.Start == e.Span.End // an insertion at a separator that a neighbour takes along
		mayOverlap := wasDeletion && (isDeletion || isEdge)
		if e.Span.Start < 0 || e.Span.Start > e.Span.End || e.Span.End > len(old) || e.Span.Start < done && !mayOverlap {
			return nil, &e
		}
		text = append(text, old[done:max(done, e.Span.Start)]...)
		text = append(text, e.Text...)
		if e.Span.End > done {
			done = e.Span.End
			wasDeletion = isDeletion
		}
	}
	return append(text, old[done:]...), nil
}

// LineAfter is the number of the line on which a span starts, once some edits are made.
func (f *Files) LineAfter(s Span, edits []Edit) int {
	var before []Edit
	for _, e := range edits {
		if e.Span.File == s.File && e.Span.End <= s.Start && strings.Contains(e.Text+f.At(e.Span), "\n") {
			before = append(before, e)
		}
	}
	old, _ := f.Text(s.File)
	text, _ := apply(old[:min(s.Start, len(old))], before)
	return 1 + bytes.Count(text, []byte("\n"))
}
