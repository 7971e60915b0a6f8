// Package finding judges what the changes between two schemas mean for stored state: the rules that they imply, how
// sure those are, and which of them a rule file or a stack leaves to handle.
package finding

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// Config stands for the provider's config where a type token is expected.
const Config = "config"

// A Verdict says how far two schemas settle a change.
type Verdict int

// The verdicts.
const (
	Certain   Verdict = iota // the rules follow from the schemas
	Guess                    // they are likely
	Undecided                // no rule can know
)

// A Subject says what a finding is about.
type Subject int

// The subjects.
const (
	Property    Subject = iota
	TypeRenamed         // Formerly has become Type, its one successor
	TypeRemoved         // it has no successor, several, or one that is in doubt
	TypeAliased         // it stays, but its one successor has a new alias to it
)

// A Finding is one breaking change.
type Finding struct {
	Subject Subject
	// Type is the new token, or the old one of a type that is gone, or [Config].
	Type    string
	Verdict Verdict
	Impact  Impact
	// Resources is how many it concerns in the stacks that were counted.
	Resources int
	// Twins are the properties in which all of those also hold the value of one that is removed.
	Twins []string

	// These are for a property. Only is set if its rules would do harm on the other side.
	Change compare.Change
	Sides  []rule.Side
	Only   rule.Side
	Rules  []rule.Rule

	// These are for a type.
	Formerly   string
	Successors []compare.Successor

	storedAs []string // the tokens that its state may have
}

// Path is the property in the old schema, or in the new one if it is new. It is empty for a type.
func (f Finding) Path() string {
	if f.Subject != Property {
		return ""
	}
	return value.PathString(f.Change.Was)
}

// A Set holds the findings between two schemas.
type Set struct {
	// Findings has those of a type together, in an order that their rules can run in. The worst come first.
	Findings []Finding

	old, new *schema.PackageSpec
	places   map[identity]int // in Findings, while they are gathered
}

// Between takes time in proportion to the schemas, however their types nest or recur.
func Between(old, new *schema.PackageSpec) *Set {
	s := &Set{old: old, new: new, places: map[identity]int{}}
	comparison := compare.ForState(old, new)
	s.addProperties(Config, Config, compare.Sides{Inputs: comparison.Config()})
	for _, token := range slices.Sorted(maps.Keys(old.Resources)) {
		s.addType(comparison, token)
	}
	s.Rank()
	return s
}

// addType adds the findings for a resource type of the old schema.
func (s *Set) addType(comparison *compare.Comparison, token string) {
	addPropertiesAs := func(newToken string) { s.addProperties(token, newToken, comparison.Resource(token, newToken)) }
	fate := comparison.ResourceFate(token)
	if fate.Kept {
		addPropertiesAs(token)
		for _, successor := range fate.Successors {
			s.add(token, Finding{
				Subject: TypeAliased, Type: token, Verdict: Undecided, Successors: []compare.Successor{successor},
			})
			// A program that switches gives its state to the successor.
			if successor.IsNew {
				addPropertiesAs(successor.Token)
			}
		}
		return
	}

	removed := Finding{Subject: TypeRemoved, Type: token, Verdict: Undecided, Successors: fate.Successors}
	if len(fate.Successors) != 1 {
		s.add(token, removed)
		return
	}
	successor := fate.Successors[0]
	renamed := Finding{Subject: TypeRenamed, Type: successor.Token, Formerly: token, Successors: fate.Successors}
	switch {
	case !successor.Guess:
		renamed.Verdict = Certain
		s.add(token, renamed)
		addPropertiesAs(successor.Token)
	case successor.Sign == compare.Alias:
		s.add(token, removed) // the successor's upgraders may misread the state
	default:
		renamed.Verdict = Guess
		s.add(token, renamed)
	}
}

// An identity is the same for two findings that say the same.
type identity struct {
	token, formerly string
	successors      string
	only            rule.Side
	change          string
}

// add records a finding once, though several old types, or both sides, may lead to it.
func (s *Set) add(oldToken string, f Finding) {
	id := identity{token: f.Type, formerly: f.Formerly, successors: fmt.Sprint(f.Successors), only: f.Only}
	if f.Subject == Property {
		id.change = signature(f.Change)
	}
	if f.Change.Kind == compare.AddedRequired {
		id.change += fmt.Sprint(f.Sides)
	}
	i, known := s.places[id]
	if !known {
		i = len(s.Findings)
		s.places[id] = i
		f.Impact = f.impact()
		s.Findings = append(s.Findings, f)
	}
	if !slices.Contains(s.Findings[i].storedAs, oldToken) {
		s.Findings[i].storedAs = append(s.Findings[i].storedAs, oldToken)
	}
}

// propertiesOf returns the inputs or outputs of a type.
func propertiesOf(spec *schema.PackageSpec, token string, side rule.Side) map[string]schema.PropertySpec {
	switch {
	case side == rule.Outputs:
		return spec.Resources[token].Properties
	case token == Config:
		return pschema.Config(spec)
	}
	return spec.Resources[token].InputProperties
}
