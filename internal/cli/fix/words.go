package fix

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/rewrite"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/value"
)

var obstacleWords = map[rewrite.Obstacle]string{
	rewrite.Conflict:     "This text is shared with a use that needs it otherwise. Give each its own.",
	rewrite.Pinned:       "Other code depends on this text. Change them together.",
	rewrite.UnknownValue: "It cannot see what this value is. Make the change where the value is made.",
	rewrite.SeveralItems: "It is not plain that there is exactly one item.",
	rewrite.Taken:        "The object has something else under the new name. Join the two.",
	rewrite.PassedOn:     "The value is passed on from here. Check the code that uses it.",
	rewrite.Unspellable:  "It does not edit code that is written this way.",
	rewrite.Foreign:      "The file is outside the project, or a dependency's.",
}

func whyLeft(f rewrite.Finding) string {
	if f.Gap != "" {
		return "It cannot follow " + f.Gap + "."
	}
	return obstacleWords[f.Obstacle]
}

func whatChanged(f rewrite.Finding) string {
	switch {
	case f.Member != nil:
		return memberWords(f.Member)
	case f.Wanted != nil:
		return wantedWords(f.Wanted.Change)
	case f.Obstacle == rewrite.RefusedValue:
		return value.PathString(f.Nodes[0].Path) + " no longer allows this value"
	case len(f.Nodes) == 0:
		return "the import path has the new major version"
	}
	var parts []string
	for _, n := range f.Nodes {
		parts = append(parts, nodeWords(n))
	}
	return firstFew(parts, "; ")
}

func firstFew(parts []string, separator string) string {
	const most = 6
	if len(parts) > most {
		parts = append(parts[:most:most], fmt.Sprintf("%d more", len(parts)-most))
	}
	return strings.Join(parts, separator)
}

func memberWords(m *facts.Member) string {
	switch {
	case m.Successor != "" && m.Path != nil:
		return "is now " + strings.Join(m.Path, ".")
	case m.Successor != "":
		return "is now " + m.Successor
	case m.Subject == nil:
		return "this name is gone"
	}
	var heirs []string
	for _, s := range m.Subject.Fate.Successors {
		heirs = append(heirs, s.Token)
	}
	return "is gone" + perhaps(heirs) + notice(m.Subject.Fate.Deprecation)
}

func wantedWords(c compare.Change) string {
	path := value.PathString(c.At)
	if c.Kind != compare.DefaultChanged {
		return path + " is now required; give it a value"
	}
	return fmt.Sprintf("%s no longer has the default %s; to keep that, give it", path, ruletext.Constant(c.OldDefault))
}

func nodeWords(n *facts.Node) string {
	path := value.PathString(n.Path)
	var news []string
	if n.To != nil {
		news = append(news, strings.Join(n.To, "."))
	}
	switch {
	case n.Manual != nil:
		return path + " " + manualWords(n.Manual)
	case n.Dead:
		return path + " is no longer an input"
	case n.Wrap:
		news = append(news, "a list")
	case n.Unwrap:
		news = append(news, "one value")
	case n.Convert != "":
		news = append(news, shapeWords[n.Convert])
	}
	return path + " is now " + cmp.Or(strings.Join(news, ", "), "spelt otherwise")
}

var shapeWords = map[compare.Shape]string{
	compare.String: "a string", compare.Number: "a number", compare.Bool: "a bool", compare.List: "a list", compare.Object: "an object",
}

func manualWords(m *facts.Manual) string {
	if m.Rule != nil {
		return "changes by the rule " + m.Rule.Title()
	}
	c := m.Change
	var places []string
	for _, path := range append([]rule.Path{c.To}, c.Candidates...) {
		if path != nil {
			places = append(places, value.PathString(path))
		}
	}
	shape := cmp.Or(shapeWords[c.NewShape], "of another type")
	switch {
	case m.SplitInto != "":
		return "is gone; declare a " + m.SplitInto + ", whose object `stateshim upgrade` can adopt" + notice(c.Deprecation)
	case c.Kind == compare.Recursive || c.Kind == compare.TooMany:
		return "has changes inside; `stateshim derive` lists them"
	case c.Kind == compare.Retyped:
		return "is now " + shape
	case c.Caveat.Blocks():
		return "is gone" + perhaps(places) + ", which is " + shape + notice(c.Deprecation)
	case places == nil && c.Sign == compare.NewSibling:
		return "is gone; new beside it: " + firstFew(c.Leads, ", ") + notice(c.Deprecation)
	case places == nil:
		places = c.Leads
	}
	return "is gone" + perhaps(places) + notice(c.Deprecation)
}

func perhaps(places []string) string {
	if len(places) == 0 {
		return ""
	}
	return "; see " + firstFew(places, ", ")
}

func notice(text string) string {
	if text == "" {
		return ""
	}
	return ". The provider says: " + strings.TrimSpace(text)
}
