package node

import (
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// The styles of steps. After the first two come a space and the text that takes a list's first element at that place.
const (
	styleDot     = "dot"     // value.name
	styleBracket = "bracket" // value["name"]
	styleIndex   = "index"   // value[0]
	styleSetting = "setting" // config.get("name")
)

// Step makes an access or a destructuring read another place.
func (s syntax) Step(step source.Step, to source.Placement) []source.Edit {
	written := s.files.At(step.Span)
	style, first, _ := strings.Cut(step.Style, " ")
	isRename := len(to.Path) == 1 && !to.InList

	switch {
	case style == styleDot && identifier.MatchString(to.Path[0]):
		return s.checked(replace(step.Span, to.Path[0]+onward(to, first)))
	case style == styleBracket:
		// The span is the string, so the last bracket that is written stays.
		text := quote(to.Path[0], written)
		link := "]" + strings.TrimSuffix(first, "0]")
		for _, name := range to.Path[1:] {
			text += link + quote(name, written)
		}
		if to.InList {
			text += link + "0"
		}
		return s.checked(replace(step.Span, text))
	case style == styleShorthand && isRename:
		return s.checked(replace(step.Span, key(to.Path[0], written)+": "+written))
	case (style == styleKey || style == styleSetting) && isRename:
		return s.checked(replace(step.Span, key(to.Path[0], written)))
	}
	return nil
}

// onward writes the accesses after a placement's first name. They are optional or asserted as first is.
func onward(to source.Placement, first string) string {
	mark := strings.TrimSuffix(first, "[0]")
	var text string
	for _, name := range to.Path[1:] {
		if identifier.MatchString(name) {
			text += strings.TrimSuffix(mark, ".") + "." + name
		} else {
			text += mark + "[" + quote(name, "") + "]"
		}
	}
	if to.InList {
		text += first
	}
	return text
}

// DropIndex removes an access such as `[0]`.
func (s syntax) DropIndex(step source.Step) []source.Edit {
	if step.Style != styleIndex {
		return nil
	}
	// In `list?.[0].name`, the question mark guards the rest of the chain too.
	next := source.Span{File: step.Span.File, Start: step.Span.End, End: step.Span.End + 1}
	if strings.HasPrefix(s.files.At(step.Span), "?.") {
		switch s.files.At(next) {
		case ".":
			return s.checked(replace(step.Span, "?"))
		case "[":
			return s.checked(replace(step.Span, "?."))
		}
	}
	return s.checked(replace(step.Span, ""))
}
