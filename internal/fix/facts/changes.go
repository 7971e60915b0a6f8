package facts

import (
	"maps"
	"regexp"
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// A side is the inputs or the outputs of a resource type, a function or the config.
type side struct {
	root *Node
	// isOutputOnly matches a top-level property that programs can still read, and no longer give.
	isOutputOnly func(name string) bool
	// splitInto finds a resource type that is named for a top-level property.
	splitInto func(name string) string
}

// learn adds a change of the schemas.
func (s side) learn(c compare.Change) {
	switch c.Kind {
	case compare.Renamed, compare.MovedIn:
		n := s.root.at(c.Was)
		n.Inferred = c.Guess
		if c.Contested || !n.reshape(c) || !n.moveTo(c.At, c.To) {
			n.Manual = &Manual{Change: c}
		}
	case compare.Retyped:
		if n := s.root.at(c.Was); !n.reshape(c) {
			n.Manual = &Manual{Change: c}
		}
	case compare.Removed:
		s.remove(c)
	case compare.MovedOut, compare.Recursive, compare.TooMany:
		s.root.at(c.Was).Manual = &Manual{Change: c}
	case compare.EnumRespelled:
		for _, m := range c.Members {
			s.root.at(c.Was).respell(m.Old.Value, m.New.Value)
		}
	case compare.EnumRemoved:
		for _, m := range c.Members {
			n := s.root.at(c.Was)
			n.Refused = append(n.Refused, m.Old.Value)
		}
	case compare.AddedRequired, compare.MadeRequired:
		s.want(c)
	case compare.DefaultChanged:
		if !c.OldDefault.IsNull() {
			s.want(c)
		}
	}
}

// reshape is false if no edit gives a value the new shape.
func (n *Node) reshape(c compare.Change) bool {
	switch {
	case c.Caveat.Blocks():
		return false
	case c.OldShape == c.NewShape, c.Caveat == compare.OnlyField:
	case c.NewShape == compare.List:
		n.Wrap = true
	case c.OldShape == compare.List:
		n.Unwrap = true
	default:
		n.Convert = c.NewShape
	}
	return true
}

func (s side) want(c compare.Change) {
	last := len(c.Was) - 1
	if name, isName := c.Was[last].(string); isName {
		owner := s.root.at(c.Was[:last])
		owner.Wanted = append(owner.Wanted, Wanted{name, c})
	}
}

// wantRenamed adds the optional properties that are required under their new names.
func (n *Node) wantRenamed(wereRequired, areRequired []string) {
	for _, name := range slices.Sorted(maps.Keys(n.Inner)) {
		to := n.Inner[name].To
		isWanted := slices.ContainsFunc(n.Wanted, func(w Wanted) bool { return w.Name == name || slices.Equal(to, []string{w.Name}) })
		if len(to) == 1 && slices.Contains(areRequired, to[0]) && !slices.Contains(wereRequired, name) && !isWanted {
			change := compare.Change{Kind: compare.MadeRequired, Was: rule.Path{name}, At: rule.Path{to[0]}}
			n.Wanted = append(n.Wanted, Wanted{name, change})
		}
	}
}

var (
	saysUnused   = regexp.MustCompile(`(?i)no (longer |further )?(has )?(an |any )?effect|ignored|not? (longer )?(be )?(used|functional|needed|required)|non-functional|does nothing|no-op|no longer support|(not|n.t) support.* any ?more`)
	namesAnother = regexp.MustCompile(`(?i)\b(instead|in favou?r|superseded|replaced (by|with)|renamed|moved to|please use)\b`)
)

// remove takes an input for dead only on evidence. Its value may as well belong in another property or resource.
func (s side) remove(c compare.Change) {
	n := s.root.at(c.Was)
	manual := &Manual{Change: c}
	isTopLevel := len(c.Was) == 1
	if isTopLevel {
		manual.SplitInto = s.splitInto(n.Name())
	}
	hasHeir := c.Contested || manual.SplitInto != "" || namesAnother.MatchString(c.Deprecation)
	isUnused := saysUnused.MatchString(c.Deprecation)
	if !hasHeir && (isUnused || isTopLevel && c.Sign != compare.Notice && s.isOutputOnly(n.Name())) {
		n.Dead = true
		n.Inferred = !isUnused
		return
	}
	n.Manual = manual
}
