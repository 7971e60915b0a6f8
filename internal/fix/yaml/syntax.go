package yaml

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// syntax spells the edits for the files that one reader has seen.
type syntax struct {
	// interpolates is set for programs, in which `${` and `fn::` have a meaning.
	interpolates bool
	nodes        map[source.Span]*node
	fields       map[source.Span]field
	uses         map[source.Span]use
}

// A field is an entry that gives a property.
type field struct {
	*entry
	// value is the entry's, or that of the `value:` within it.
	value *node
	// prefix is the namespace of a config key.
	prefix string
	// inProject is set for the config in Pulumi.yaml, where an object must be under `value:`.
	inProject bool
}

func newSyntax(interpolates bool) *syntax {
	return &syntax{
		interpolates: interpolates,
		nodes:        map[source.Span]*node{},
		fields:       map[source.Span]field{},
		uses:         map[source.Span]use{},
	}
}

func (s *syntax) Spell(property string) string { return property }

func (s *syntax) Literal(v *source.Value, to resource.PropertyValue) []source.Edit {
	n := s.nodes[v.Span]
	if n == nil || n.Kind != yaml.ScalarNode || n.start == n.end || n.Style&yaml.TaggedStyle != 0 && !to.IsString() {
		return nil
	}
	var text string
	switch {
	case to.IsString():
		text = to.StringValue()
		if s.isSpecial(text) {
			text = strings.ReplaceAll(text, "$", "$$")
		}
		style := n.Style
		if n.doc.root.isFlow() && !n.isQuoted() { // it may be JSON
			style = yaml.DoubleQuotedStyle
		}
		text = quote(text, style)
	case to.IsBool():
		text = strconv.FormatBool(to.BoolValue())
	case to.IsNumber() && !math.IsNaN(to.NumberValue()) && !math.IsInf(to.NumberValue(), 0):
		text = strconv.FormatFloat(to.NumberValue(), 'f', -1, 64)
	default:
		return nil
	}
	return []source.Edit{n.doc.edit(n.start, n.end, text)}
}

// isSpecial tells whether Pulumi would take some text for more than text.
func (s *syntax) isSpecial(text string) bool {
	return s.interpolates && (strings.Contains(text, "${") || strings.Contains(text, "$$") ||
		strings.HasPrefix(strings.ToLower(text), "fn::"))
}

// simpleName matches what can stand in a reference, in any style of string.
var simpleName = regexp.MustCompile(`^[\pL\pN_-]+$`)

func (s *syntax) Step(step source.Step, to source.Placement) []source.Edit {
	isOdd := func(name string) bool { return !simpleName.MatchString(name) }
	if slices.ContainsFunc(to.Path, isOdd) || step.Span.Start == 0 || step.Span.Start >= step.Span.End {
		return nil
	}
	text := strings.Join(to.Path, ".")
	if to.InList {
		text += "[0]"
	}

	switch {
	case step.Style == dotted:
		return []source.Edit{{Span: step.Span, Text: text}}
	case step.Style == subscript:
		return []source.Edit{{Span: step.Span, Text: "." + text}}
	case step.Style == returned && len(to.Path) == 1 && !to.InList:
		return []source.Edit{{Span: step.Span, Text: quote(text, s.nodes[step.Span].Style)}}
	}
	return nil
}

func (s *syntax) DropIndex(step source.Step) []source.Edit {
	return []source.Edit{{Span: step.Span}}
}

// mention describes the token of a use. Its last name has the span of the whole token.
func (s *syntax) mention(u use) source.Mention {
	m := source.Mention{Target: u.target()}
	m.Spans = make([]source.Span, len(m.Path))
	m.Spans[len(m.Path)-1] = u.token.span()
	s.uses[u.token.span()] = u
	return m
}

// Mention writes the new token as briefly as the old one was written.
func (s *syntax) Mention(m source.Mention, to source.Member) []source.Edit {
	u, has := s.uses[m.Spans[len(m.Spans)-1]]
	parts := strings.Split(to.Token, ":")
	if !has || len(parts) != 3 || s.isSpecial(to.Token) {
		return nil
	}
	old := strings.Split(u.name(), ":")
	if len(old) < 3 || shortModule(old[1], old[2]) == old[1] {
		parts[1] = shortModule(parts[1], parts[2])
	}
	if len(old) < 3 && parts[1] == "index" {
		parts = slices.Delete(parts, 1, 2)
	}
	return []source.Edit{{Span: u.token.span(), Text: quote(u.prefix+strings.Join(parts, ":"), u.token.Style)}}
}
