package rule

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// A Change is one thing that a rule did.
type Change struct {
	Rule *Rule
	From Path // where the value was when the rule ran
	To   Path // where the rule left it

	index     int
	before    resource.PropertyValue
	defaulted bool
	contested bool // a rename found another value at To
}

// A pass is one run of a chain over one side of a resource.
type pass struct {
	*document
	side             Side
	id               string // the resource's ID; empty where there is none
	version, current *int   // the stored and the provider's schema version, where known
	// admit narrows the rules to some places.
	admit func(index int, at Path, v resource.PropertyValue) bool
	// oldWins keeps the old name's value when both names of a rename have one.
	oldWins bool
	// secret says that the map was taken out of a secret.
	secret bool

	changes []Change
	refresh *Rule
}

func (p *pass) run(rules []Rule) error {
	for i := range rules {
		r := &rules[i]
		if !r.AppliesTo(p.side) {
			continue
		}
		err := p.runRule(i, r)
		if p.sealed != nil {
			return sealedError(r, p.sealed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sealedError(r *Rule, path Path) error {
	return &Error{
		Problem: fmt.Sprintf("rule %s needs to look inside %s, which is encrypted", r.Title(), value.PathString(path)),
		Fix:     "Export the stack with --show-secrets to try this rule.",
	}
}

func (p *pass) runRule(index int, r *Rule) error {
	// Conditions are judged before the rule changes anything, so the order of elements cannot matter.
	var places []Path
	general := make([]verdict, len(r.When)) // the verdicts of conditions that are the same in every place
	for _, at := range p.expand(nil, r.Path) {
		n, _ := p.find(at)
		needsValue := r.Kind != Default && r.Kind != Set && !r.rewritesID()
		if n == nil && needsValue || p.admit != nil && !p.admit(index, at, n.content()) {
			continue
		}
		if p.allHold(r, at, general) {
			places = append(places, at)
		}
	}
	// Backwards, so that removing a list element does not shift those still to come.
	for _, at := range slices.Backward(places) {
		n, _ := p.find(at)
		change := Change{Rule: r, From: at, To: at, index: index, before: n.content()}
		changed, err := p.apply(&change, n)
		if err != nil {
			return err
		}
		if changed {
			p.changes = append(p.changes, change)
		}
	}
	return nil
}

type verdict struct{ holds, known bool }

func (p *pass) allHold(r *Rule, at Path, general []verdict) bool {
	for i := range r.When {
		c := &r.When[i]
		holds, known := general[i].holds, general[i].known
		if !known {
			holds = p.holds(c, r.Path, at)
			if bound, _ := bind(c.Path, r.Path, r.Path); wildcards(bound) == 0 {
				general[i] = verdict{holds, true}
			}
		}
		if !holds {
			return false
		}
	}
	return true
}

func (p *pass) apply(c *Change, n *node) (changed bool, err error) {
	switch c.Rule.Kind {
	case Rename:
		return p.rename(c, n)
	case Drop:
		p.take(c.From)
		return true, nil
	case Wrap:
		return p.wrap(c.From, n), nil
	case Unwrap:
		return p.unwrap(c, n)
	case KeyBy:
		return p.keyBy(c, n)
	case Keys:
		return p.keys(c.From, n), nil
	case Default, Set:
		return p.fill(c, n)
	case SchemaVersion:
		return p.relabel(c.Rule.Version)
	case Refresh:
		p.refresh = bothRefreshes(p.refresh, c.Rule)
		return false, nil
	case Func:
		return false, p.callFunc(c)
	default:
		return p.editScalar(c, n)
	}
}

// bothRefreshes is one read for two rules: it takes what either would. first may be nil.
func bothRefreshes(first, second *Rule) *Rule {
	switch {
	case first == nil || second.NamedPaths() == nil:
		return second
	case first.NamedPaths() == nil:
		return first
	}
	both := *first
	both.When = slices.Concat(first.When, second.When)
	return &both
}
