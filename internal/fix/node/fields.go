package node

import (
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// The styles of fields. The first two are also those of steps and mentions in a destructuring. Any other is not edited.
const (
	styleKey       = "key"       // name: value
	styleShorthand = "shorthand" // name
	styleAssigned  = "assigned"  // object.name = value
)

// Field renames a field, and wraps its value in a list or in new objects.
func (s syntax) Field(_ *source.Value, f source.Field, to source.Placement) []source.Edit {
	written := s.files.At(f.Key)
	name := key(to.Path[0], written)
	// An assignment would overwrite the rest of a new object, and a dot takes only an identifier.
	canAssign := f.Style == styleAssigned && len(to.Path) == 1 && (isQuoted(written) || name == to.Path[0])
	if f.Style != styleKey && f.Style != styleShorthand && !canAssign {
		return nil
	}

	var opening, closing string
	for _, inner := range to.Path[1:] {
		opening += "{ " + key(inner, written) + ": "
		closing += " }"
	}
	for _, beside := range slices.Backward(to.Beside) {
		closing = ", " + s.moved(beside) + closing
	}
	if to.InList {
		opening, closing = opening+"[", "]"+closing
	}

	if f.Style == styleShorthand {
		return s.checked(insert(f.Key.File, f.Key.Start, name+": "+opening), insert(f.Key.File, f.Key.End, closing))
	}
	edits := []source.Edit{replace(f.Key, name)}
	if opening != "" {
		value := f.Value.Span
		edits = append(edits, insert(value.File, value.Start, opening), insert(value.File, value.End, closing))
	}
	return s.checked(edits...)
}

func (s syntax) moved(m source.Moved) string {
	return key(m.Name, s.files.At(m.From.Key)) + ": " + s.files.At(m.From.Value.Span)
}

// Add puts fields before an object's first, each on a line of its own if that one is.
func (s syntax) Add(object *source.Value, fields []source.Moved) []source.Edit {
	if object.Style != styleLiteral {
		return nil
	}
	var texts []string
	for _, m := range fields {
		texts = append(texts, s.moved(m))
	}

	inside := s.files.At(object.Span)[1:]
	space := inside[:len(inside)-len(strings.TrimLeft(inside, " \t\r\n"))]
	if inside == "}" {
		return s.checked(insert(object.Span.File, object.Span.Start+1, " "+strings.Join(texts, ", ")+" "))
	}
	text := space + strings.Join(texts, ","+space) + ","
	return s.checked(insert(object.Span.File, object.Span.Start+1, text))
}

// Remove deletes a field and its comma, and its line if nothing else is on it.
func (s syntax) Remove(_ *source.Value, f source.Field) []source.Edit {
	content, err := s.files.Text(f.Span.File)
	if err != nil || (f.Style != styleKey && f.Style != styleShorthand) {
		return nil
	}
	text := string(content)
	gone := f.Span

	separator := comma.FindString(text[gone.End:])
	if strings.TrimSpace(separator) != "," && separator != "" {
		at := gone.End + len(separator)
		return s.checked(replace(gone, ""), replace(source.Span{File: gone.File, Start: at - 1, End: at}, ""))
	}
	gone.End += len(separator)

	before := strings.TrimRight(text[:gone.Start], " \t")
	after := strings.TrimLeft(text[gone.End:], " \t")
	endsLine := strings.HasPrefix(after, "\n") || strings.HasPrefix(after, "\r\n")
	switch {
	case endsLine && strings.HasSuffix(before, "\n"):
		gone.Start = len(before)
		gone.End = len(text) - len(after) + strings.Index(after, "\n") + 1
	case endsLine || separator == "":
		gone.Start = len(before)
	default:
		gone.End = len(text) - len(after)
	}
	return s.checked(replace(gone, ""))
}
