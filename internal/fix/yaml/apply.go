package yaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// A layout is what an edit means for the text around it.
type layout struct {
	// in is the node that the edit belongs to. Its new lines move with that node.
	in    *node
	shift shift
	// removes is the entry that the edit takes out.
	removes *entry
	// adds is set if the edit appends entries, and starts with a separator.
	adds bool
	// carries is set if its text has values from entries that are removed.
	carries bool
}

// A shift indents the lines that start within a part of the file by some columns, or by fewer.
type shift struct{ from, to, by int }

func laidOut(edit source.Edit, l layout) source.Edit {
	edit.Layout = l
	return edit
}

// A change is an edit with its layout.
type change struct {
	source.Edit
	layout
}

// home is the offset whose shifts apply to the change's own lines.
func (c change) home() int {
	if c.in == nil {
		return c.Span.Start
	}
	return c.in.start
}

// Apply makes the edits to one file. Indentation and commas depend on all of them, so they are settled here.
func (layout) Apply(text []byte, edits []source.Edit) ([]byte, error) {
	var changes []change
	for _, edit := range edits {
		l, _ := edit.Layout.(layout)
		changes = append(changes, change{edit, l})
	}
	changes = separate(carry(changes))
	// Of the insertions at the end of nested values, the innermost comes first.
	slices.SortStableFunc(changes, func(a, b change) int {
		return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End, b.home()-a.home())
	})

	w := writer{}
	for _, c := range changes {
		if c.shift.by != 0 {
			w.shifts = append(w.shifts, c.shift)
		}
	}
	var misfit error
	at := 0
	for _, c := range changes {
		if c.Span.Start < at {
			misfit = errors.New("two of them overlap")
			continue
		}
		w.copy(text, at, c.Span.Start)
		w.insert(c.Text, c.home())
		at = c.Span.End
	}
	w.copy(text, at, len(text))

	edited := []byte(w.String())
	if err := cmp.Or(misfit, yaml.Unmarshal(edited, new(yaml.Node))); err != nil {
		return nil, fmt.Errorf("%s would not be valid after the edits (%w), so no file was changed. Edit it by hand",
			edits[0].Span.File, err)
	}
	return edited, nil
}

// carry takes out the changes inside removed entries, and makes them in the copies of those entries' values.
func carry(changes []change) []change {
	var scalars []*node
	for _, c := range changes {
		if c.removes != nil {
			c.removes.value.walk(map[*node]bool{}, func(n *node) {
				if len(n.references()) > 0 && n.start >= c.Span.Start && n.end <= c.Span.End {
					scalars = append(scalars, n)
				}
			})
		}
	}
	slices.SortFunc(scalars, func(a, b *node) int { return len(b.Value) - len(a.Value) }) // one may start like another
	slices.SortStableFunc(changes, func(a, b change) int { return a.Span.Start - b.Span.Start })

	var replacements []string
	for _, n := range scalars {
		edited, at := "", n.start
		changes = slices.DeleteFunc(changes, func(c change) bool {
			isInside := c.Layout == nil && at <= c.Span.Start && c.Span.End <= n.end
			if isInside {
				edited += n.doc.text[at:c.Span.Start] + c.Text
				at = c.Span.End
			}
			return isInside
		})
		replacements = append(replacements, n.doc.text[n.start:n.end], edited+n.doc.text[at:n.end])
	}
	for i, c := range changes {
		if c.carries {
			changes[i].Text = strings.NewReplacer(replacements...).Replace(c.Text)
		}
	}
	return changes
}

// A writer collects lines, each with the columns by which it moves.
type writer struct {
	shifts []shift
	lines  []string
	line   []byte
	move   int
}

func (w *writer) copy(text []byte, from, to int) {
	for at := from; at < to; at++ {
		w.write(text[at], at)
	}
}

func (w *writer) insert(text string, home int) {
	for i := range len(text) {
		w.write(text[i], home)
	}
}

func (w *writer) write(c byte, at int) {
	w.line = append(w.line, c)
	if c != '\n' && c != '\r' {
		return
	}
	w.lines = append(w.lines, indent(string(w.line), w.move))
	w.line = w.line[:0]
	w.move = 0
	for _, s := range w.shifts {
		if s.from <= at && at < s.to {
			w.move += s.by
		}
	}
}

func (w *writer) String() string { return strings.Join(w.lines, "") + indent(string(w.line), w.move) }

func indent(line string, by int) string {
	if strings.Trim(line, "\r\n") == "" {
		return line
	}
	if by >= 0 {
		return strings.Repeat(" ", by) + line
	}
	return line[min(-by, len(line)-len(strings.TrimLeft(line, " \t"))):]
}
