package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// key writes a name for a dict. It is in snake case, unless the object that it is for uses the schema's names.
func (s syntax) key(owner *source.Value, name string) string {
	like := ""
	for _, f := range owner.Fields {
		like += s.files.At(f.Key)
	}
	if !slices.ContainsFunc(owner.Fields, func(f source.Field) bool { return hasCapital(f.Name) }) {
		name = Spell(name)
	}
	return quoted(name, like)
}

// valueOf is the text of a field's value, with any parentheses around it.
func (s syntax) valueOf(f source.Field) string {
	text := s.files.At(source.Span{File: f.Key.File, Start: f.Key.End, End: f.Span.End})
	return strings.TrimSpace(text[strings.IndexAny(text, ":=")+1:])
}

// canMove refuses a field with several lines, whose layout and comments would not survive.
func (s syntax) canMove(fields []source.Moved) bool {
	return !slices.ContainsFunc(fields, func(m source.Moved) bool {
		return !hasSeparator(m.From) || strings.ContainsAny(s.files.At(m.From.Span), "\r\n")
	})
}

func styleOf(f source.Field) string { return strings.TrimSuffix(f.Style, registers) }

func hasSeparator(f source.Field) bool { return styleOf(f) == styleKeyword || styleOf(f) == styleDict }

func (s syntax) Field(owner *source.Value, f source.Field, to source.Placement) []source.Edit {
	isAssigned := styleOf(f) == styleAssigned && len(to.Path) == 1 // a later statement might set more of the new object
	if !hasSeparator(f) && !isAssigned || !s.canMove(to.Beside) {
		return nil
	}
	name := s.key(owner, to.Path[0])
	if styleOf(f) == styleKeyword {
		name = Spell(to.Path[0])
	}
	edits := []source.Edit{{Span: f.Key, Text: name}}

	var opening, closing string
	for _, inner := range to.Path[1:] {
		opening += "{" + s.key(owner, inner) + ": "
	}
	if to.InList {
		opening += "["
		closing += "]"
	}
	for _, m := range to.Beside {
		closing += ", " + s.key(owner, m.Name) + ": " + s.valueOf(m.From)
	}
	closing += strings.Repeat("}", len(to.Path)-1)
	if opening == "" {
		return edits
	}

	// Parentheses around the value go inside.
	at := f.Value.Span
	if hasSeparator(f) && f.Span.End > at.End {
		at.Start = f.Span.End - len(s.valueOf(f))
		at.End = f.Span.End
	}
	return append(edits, edit(at.File, at.Start, at.Start, opening), edit(at.File, at.End, at.End, closing))
}

func (s syntax) Add(object *source.Value, fields []source.Moved) []source.Edit {
	if !s.canMove(fields) || object.Style != styleDict && object.Style != styleClass {
		return nil
	}
	var added []string
	for _, m := range fields {
		if object.Style == styleDict {
			added = append(added, s.key(object, m.Name)+": "+s.valueOf(m.From))
		} else {
			added = append(added, Spell(m.Name)+"="+s.valueOf(m.From))
		}
	}
	if len(object.Fields) == 0 {
		return []source.Edit{edit(object.Span.File, object.Span.End-1, object.Span.End-1, strings.Join(added, ", "))}
	}

	// They go before the first field, and are separated as it is from the bracket.
	first := object.Fields[0].Span
	separator := ", "
	if indent := lineStart.FindString(s.before(first)); indent != "" {
		separator = "," + indent
	}
	return []source.Edit{edit(first.File, first.Start, first.Start, strings.Join(added, separator)+separator)}
}

var (
	lineStart     = regexp.MustCompile(`\r?\n[ \t]*\z`)
	commaBefore   = regexp.MustCompile(`,[ \t]*\z`)
	commaAfter    = regexp.MustCompile(`\A(?:\s|#[^\r\n]*[\r\n])*,[ \t]*`)
	nothingOnLine = regexp.MustCompile(`\A[ \t]*\r?\n`)
)

func (s syntax) before(at source.Span) string {
	return s.files.At(source.Span{File: at.File, End: at.Start})
}

func (s syntax) Remove(_ *source.Value, f source.Field) []source.Edit {
	if !hasSeparator(f) || strings.HasSuffix(f.Style, registers) {
		return nil
	}
	text, _ := s.files.Text(f.Span.File) // the reader has had it
	gone := f.Span
	before := s.before(gone)
	separator := commaAfter.Find(text[gone.End:])
	if strings.Contains(string(separator), "#") { // the comma comes after a comment
		at := gone.End + strings.LastIndex(string(separator), ",")
		return []source.Edit{{Span: gone}, edit(gone.File, at, at+1, "")}
	}
	gone.End += len(separator)

	indent := lineStart.FindString(before)
	rest := nothingOnLine.Find(text[gone.End:])
	switch {
	case indent != "" && rest != nil:
		gone.Start -= len(strings.TrimLeft(indent, "\r\n"))
		gone.End += len(rest)
	case separator == nil:
		gone.Start -= len(commaBefore.FindString(before))
	case rest != nil:
		gone.Start = len(strings.TrimRight(before, " \t"))
	}
	return []source.Edit{{Span: gone}}
}
