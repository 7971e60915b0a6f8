package derive

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
)

type kind int

const (
	nested  kind = iota // not a change, but a pair of types to look into
	renamed             // at moves to `to`, and then has the type want
	retyped             // from have to want
	removed
	respelled // enum values, in spellings
	required  // what has a verb for the sides
	opaque    // no rule follows

	// The rest leave the shape of state alone.
	defaulted // new, with the default in fallback
	newReplacing
	madeReplacing
	madeRequired
	secrecy
)

// A change is one difference between two types.
type change struct {
	kind    kind
	verdict Verdict
	// was is its path in old state, and at where it is once the changes before it are made.
	was, at, to    rule.Path
	have, want     string
	spellings      []string
	fallback       resource.PropertyValue
	what, evidence string
	inner          typePair
	sameName       bool // a rename to the plural, the singular or another spelling
	replaces       bool // a change to the new property replaces the resource
}

// keepsShape reports whether the change is to a flag, so that it has no bearing on other rules.
func (c change) keepsShape() bool { return c.kind >= defaulted }

// afterGuess is the change as it stands inside a value that only a guess moves or reshapes.
func (c change) afterGuess() change {
	switch {
	case c.kind == nested:
		c.verdict = Guess
	case c.verdict == Certain:
		c.verdict, c.evidence = Guess, "it follows from the guess above"
	}
	return c
}

func (c change) root() string { return string(rule.Root(c.was)) }

func (c change) String() string { return fmt.Sprintln(c.was, c.verdict, c.what, c.rules()) }

// rules are those that make the change in state, as a rule file has them.
func (c change) rules() (lines []string) {
	add := func(r rule.Rule) { lines = append(lines, ruletext.Item(r)) }
	reshape := func(path rule.Path) {
		if r, exists := rule.Reshaping(path, c.have, c.want); exists {
			add(r)
		}
	}
	switch {
	case c.kind == renamed && rule.Within(c.to, c.at):
		add(rule.Renaming(c.at, c.to).If(rule.Condition{Test: rule.Is, Path: c.at, Type: c.have}))
	case c.kind == renamed:
		add(rule.Renaming(c.at, c.to))
		reshape(c.to)
	case c.kind == retyped:
		reshape(c.at)
	case c.kind == removed && c.verdict == Guess:
		add(rule.Rule{Kind: rule.Drop, Path: c.at})
	case c.kind == respelled:
		add(rule.Rule{Kind: rule.Enum, Path: c.at, Values: c.spellings})
	case c.kind == defaulted:
		add(rule.Defaulting(c.at, c.fallback))
	}
	return lines
}
