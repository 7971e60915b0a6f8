package node

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// The styles of objects and lists. Any other has no brackets of its own, as when `map` builds it.
const (
	styleLiteral = "literal"
	styleOperand = "operand" // a list whose item needs parentheses in its place
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	// comma matches the separator after an item, and the space and comments before it.
	comma = regexp.MustCompile(`^(?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*,`)
)

type syntax struct {
	files    *source.Files
	unparsed []string
}

// Spell returns the name as it is, since Node's SDKs keep the schema's.
func (syntax) Spell(property string) string { return property }

// Literal replaces a literal, and keeps a string's kind of quotes.
func (s syntax) Literal(v *source.Value, to resource.PropertyValue) []source.Edit {
	switch {
	case to.IsString():
		return s.checked(replace(v.Span, quote(to.StringValue(), s.files.At(v.Span))))
	case to.IsNumber():
		return s.checked(replace(v.Span, strconv.FormatFloat(to.NumberValue(), 'f', -1, 64)))
	case to.IsBool():
		return s.checked(replace(v.Span, strconv.FormatBool(to.BoolValue())))
	}
	return nil
}

// Unwrap removes a list's brackets, and keeps the comments inside them.
func (s syntax) Unwrap(list *source.Value) []source.Edit {
	if (list.Style != styleLiteral && list.Style != styleOperand) || len(list.Items) != 1 || len(list.Sources) > 0 {
		return nil
	}
	item := list.Items[0].Span
	opening := source.Span{File: item.File, Start: list.Span.Start, End: item.Start}
	closing := source.Span{File: item.File, Start: item.End, End: list.Span.End}

	lead := strings.TrimPrefix(s.files.At(opening), "[")
	trail := strings.TrimSuffix(s.files.At(closing), "]")
	if separator := comma.FindString(trail); separator != "" {
		trail = strings.TrimSuffix(separator, ",") + trail[len(separator):]
	}
	hasComments := strings.TrimSpace(lead+trail) != ""
	if !hasComments {
		lead, trail = "", ""
	}
	if hasComments || list.Style == styleOperand {
		lead, trail = "("+lead, trail+")"
	}
	return s.checked(replace(opening, lead), replace(closing, trail))
}

// checked returns the edits, unless one is in a file that could not be parsed.
func (s syntax) checked(edits ...source.Edit) []source.Edit {
	for _, e := range edits {
		if slices.Contains(s.unparsed, e.Span.File) {
			return nil
		}
	}
	return edits
}

func replace(span source.Span, text string) source.Edit { return source.Edit{Span: span, Text: text} }

func insert(file string, at int, text string) source.Edit {
	return replace(source.Span{File: file, Start: at, End: at}, text)
}

func isQuoted(text string) bool { return text != "" && strings.ContainsRune("\"'`", rune(text[0])) }

// quote writes a string literal, in single quotes if like has them.
func quote(text, like string) string {
	mark := '"'
	if strings.HasPrefix(like, "'") {
		mark = '\''
	}
	var b strings.Builder
	b.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\u{%x}`, r)
		}
	}
	b.WriteRune(mark)
	return b.String()
}

// key writes the name of a field, in quotes if it needs them or like has them.
func key(name, like string) string {
	switch {
	case name == "__proto__":
		// As a plain key, it would set the object's prototype.
		return "[" + quote(name, like) + "]"
	case identifier.MatchString(name) && !isQuoted(like):
		return name
	}
	return quote(name, like)
}
