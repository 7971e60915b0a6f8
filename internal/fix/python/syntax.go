package python

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// The styles that the reader gives. It has others for what must stay as it is.
const (
	styleKeyword   = "keyword"   // f(name=…)
	styleDict      = "dict"      // {"name": …}
	styleAssigned  = "assigned"  // d["name"] = …
	styleClass     = "class"     // RuleArgs(…)
	styleLiteral   = "literal"   // "text"
	styleComputed  = "computed"  // a | b
	styleList      = "list"      // […]
	styleTuple     = "tuple"     // (…,)
	styleAttribute = "attribute" // x.name
	styleKey       = "key"       // x["name"] or x[0]
	styleGet       = "get"       // x.get("name")
	styleSetting   = "setting"   // config.get("name")
	styleModule    = "module"    // module.Name; then the offset of the SDK's first import, and the SDK's name
	styleImported  = "imported"  // from … import Name
	styleAliased   = "aliased"   // from … import Name as Other
)

// registers ends the style of a field whose value may declare a resource, which must not go with it.
const registers = " registers"

type syntax struct{ files *source.Files }

func (syntax) Spell(property string) string { return Spell(property) }

func edit(file string, start, end int, text string) source.Edit {
	return source.Edit{Span: source.Span{File: file, Start: start, End: end}, Text: text}
}

// quoted writes a string with the kind of quotes that some code has, since an f-string around it may need the others.
func quoted(text, like string) string {
	literal := strconv.Quote(text) // Python reads each of Go's escapes alike
	if first := strings.IndexAny(like, `"'`); first < 0 || like[first] == '"' || strings.ContainsAny(text, `"'`) {
		return literal
	}
	return "'" + literal[1:len(literal)-1] + "'"
}

var simple = regexp.MustCompile(`^[\w.]+(\[[^\[\]\n]*\][\w.]*|\([^()\n]*\)[\w.]*)*$`)

func (s syntax) Unwrap(list *source.Value) []source.Edit {
	if list.Style != styleList && list.Style != styleTuple || len(list.Items) != 1 {
		return nil
	}
	item := list.Items[0]
	opening := edit(list.Span.File, list.Span.Start, item.Span.Start, "")
	closing := edit(list.Span.File, item.Span.End, list.Span.End, "")
	before := s.files.At(opening.Span)
	after := s.files.At(closing.Span)
	if before == "" { // a tuple with no parentheses
		return nil
	}

	// Parentheses take the brackets' place where comments, line breaks or operators need them.
	text := s.files.At(item.Span)
	isBracketed := (item.Form == source.Object || item.Form == source.List) && item.Style != styleComputed
	isLiteral := item.Style == styleLiteral && !strings.Contains(text, "\n")
	standsAlone := isBracketed || isLiteral || simple.MatchString(text)
	if !standsAlone || strings.ContainsAny(before[1:]+after, "#(") {
		opening.Text = "(" + before[1:]
		closing.Text = withoutComma(after[:len(after)-1]) + ")"
	}
	return []source.Edit{opening, closing}
}

var comma = regexp.MustCompile(`^((?:[\s)\\]|#[^\r\n]*[\r\n])*),`)

func withoutComma(text string) string { return comma.ReplaceAllString(text, "$1") }

func (s syntax) Literal(v *source.Value, to resource.PropertyValue) []source.Edit {
	var text string
	switch {
	case to.IsString():
		text = quoted(to.StringValue(), s.files.At(v.Span))
	case to.IsNumber():
		text = strconv.FormatFloat(to.NumberValue(), 'f', -1, 64)
	case to.IsBool() && to.BoolValue():
		text = "True"
	case to.IsBool():
		text = "False"
	default:
		return nil
	}
	return []source.Edit{{Span: v.Span, Text: text}}
}

func (s syntax) Step(step source.Step, to source.Placement) []source.Edit {
	written := s.files.At(step.Span)
	key := func(name string) string {
		if step.Style != styleSetting && !hasCapital(step.Name) {
			name = Spell(name)
		}
		return quoted(name, written)
	}

	var text string
	switch step.Style {
	case styleAttribute:
		for _, name := range to.Path {
			text += "." + Spell(name)
		}
		text = text[1:]
	case styleKey:
		for _, name := range to.Path {
			text += "[" + key(name) + "]"
		}
	case styleGet, styleSetting: // the result may be None, or text that is not parsed yet
		if len(to.Path) > 1 || to.InList {
			return nil
		}
		text = key(to.Path[0])
	default:
		return nil
	}
	if to.InList {
		text += "[0]"
	}
	return []source.Edit{{Span: step.Span, Text: text}}
}

func (syntax) DropIndex(step source.Step) []source.Edit {
	if step.Style != styleKey {
		return nil
	}
	return []source.Edit{{Span: step.Span}}
}
