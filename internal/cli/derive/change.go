package derive

import (
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/value"
)

type kind int

const (
	nested  kind = iota // not a change, but a pair of types to look into
	renamed             // at moves to `to`, and then has the type want
	retyped             // from have to want
	removed
	respelled // enum values, in constant
	required  // what has a verb for the sides
	opaque    // no rule follows

	// The rest leave the shape of state alone.
	defaulted // new, with the default in constant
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
	constant       string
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

func (c change) rules() []string {
	at := value.PathString(c.at)
	var text string
	switch c.kind {
	case renamed:
		to := value.PathString(c.to)
		text = ruletext.Rename(at, to)
		if rule.Within(c.to, c.at) {
			text = fmt.Sprintf("{%s, when: {is: {%s: %s}}}", text, ruletext.Quote(at), c.have)
		} else {
			text += "\n" + ruletext.Reshape(to, c.have, c.want)
		}
	case retyped:
		text = ruletext.Reshape(at, c.have, c.want)
	case removed:
		if c.verdict == Guess {
			text = "drop: " + ruletext.Quote(at)
		}
	case respelled:
		text = fmt.Sprintf("enum: {path: %s, values: [%s]}", ruletext.Quote(at), c.constant)
	case defaulted:
		text = fmt.Sprintf("default: {path: %s, value: %s}", ruletext.Quote(at), c.constant)
	default:
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
