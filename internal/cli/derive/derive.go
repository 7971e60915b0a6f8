// Package derive finds the changes between two Pulumi schemas that break stored state, and the rules
// that they imply.
package derive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// Config stands for the provider's config where a type token is expected.
const Config = "config"

// A Verdict says how far two schemas settle a change.
type Verdict string

// The verdicts.
const (
	Certain   Verdict = "rule"     // the rules follow from the schemas
	Guess     Verdict = "guess"    // they are likely, on the evidence given
	Undecided Verdict = "decision" // no rule can know
)

// A Finding is one breaking change.
type Finding struct {
	// Type is the new token, or the old one of a type that is gone, or [Config].
	Type string `json:"type"`
	// Path is the property in the old schema, or in the new one if it is new; empty for the type itself.
	Path     string    `json:"path,omitempty"`
	Only     rule.Side `json:"only,omitempty"`
	Verdict  Verdict   `json:"verdict"`
	Change   string    `json:"change"`
	Evidence string    `json:"evidence,omitempty"`
	Rules    []string  `json:"rules,omitempty"`
	// Formerly is the old token of a renamed type.
	Formerly string `json:"formerly,omitempty"`
	Impact   Impact `json:"impact"`
	// Resources is how many it concerns in the stacks given, if any were.
	Resources int `json:"resources,omitempty"`

	storedAs []string // the tokens that its state may have
	sides    []rule.Side
	change   change
}

// A Comparison is the findings between two schemas. Those of a type are together, in an order that their rules can
// run in, and the worst come first.
type Comparison struct {
	Provider string    `json:"provider"`
	Since    string    `json:"since,omitempty"`
	Findings []Finding `json:"findings"`

	old, new *schema.PackageSpec
	added    map[string][]string // the new types, by their traits
	known    map[string]int      // the place of each finding, by its text
}

// Compare takes time in proportion to the schemas, however their types nest or recur.
func Compare(old, new *schema.PackageSpec) *Comparison {
	c := &Comparison{Provider: new.Name, Since: new.Version, Findings: []Finding{}, old: old, new: new}
	c.known = map[string]int{}
	g := &graph{old: old, new: new, pairs: map[typePair]*comparedPair{}, oldMarksReplacements: marksReplacements(old)}
	c.compareResource(g, Config, Config)
	successors := c.successors()
	for _, token := range slices.Sorted(maps.Keys(old.Resources)) {
		c.followType(g, token, successors[token])
	}
	c.rank()
	return c
}

// add records a finding once, though several old types, or both sides, may lead to it.
func (c *Comparison) add(oldToken string, f Finding) {
	key := fmt.Sprintln(f.Type, f.Path, f.Only, f.Verdict, f.Change, f.Rules)
	i, found := c.known[key]
	if !found {
		i, c.known[key] = len(c.Findings), len(c.Findings)
		f.Impact = cmp.Or(f.Impact, f.impact())
		c.Findings = append(c.Findings, f)
	}
	if !slices.Contains(c.Findings[i].storedAs, oldToken) {
		c.Findings[i].storedAs = append(c.Findings[i].storedAs, oldToken)
	}
}

// sideOf returns the inputs or outputs of a type.
func sideOf(spec *schema.PackageSpec, token string, side rule.Side) object {
	res := spec.Resources[token]
	switch {
	case token == Config && side == rule.Inputs:
		properties := map[string]schema.PropertySpec{}
		maps.Copy(properties, spec.Config.Variables)
		maps.Copy(properties, pschema.Provider(spec).InputProperties)
		return object{properties, pschema.Provider(spec).RequiredInputs}
	case side == rule.Inputs:
		return object{res.InputProperties, res.RequiredInputs}
	}
	return object{res.Properties, res.Required}
}

// compareResource adds a change that inputs and outputs share once. A rule is narrowed to one side only
// where it would do harm on the other.
func (c *Comparison) compareResource(g *graph, oldToken, token string) {
	sides := []rule.Side{rule.Inputs, rule.Outputs}
	var changes [2][]change
	var byRoot [2]map[string]string
	for i, side := range sides {
		changes[i] = g.expand(sideOf(c.old, oldToken, side), sideOf(c.new, token, side))
	}
	agreeOnRemovals(changes[0], changes[1])
	for i := range sides {
		byRoot[i] = map[string]string{}
		for _, found := range changes[i] {
			if !found.keepsShape() {
				byRoot[i][found.root()] += found.String()
			}
		}
	}
	for i, side := range sides {
		otherOld, otherNew := sideOf(c.old, oldToken, sides[1-i]), sideOf(c.new, token, sides[1-i])
		for _, found := range changes[i] {
			f := Finding{
				Type: token, Path: value.PathString(found.was), Verdict: found.verdict, Change: found.what,
				Evidence: found.evidence, Rules: found.rules(), sides: []rule.Side{side}, change: found,
			}
			root, takesAway := found.root(), found.kind == removed || found.kind == renamed
			switch shared := byRoot[0][root] == byRoot[1][root]; {
			case found.kind == secrecy:
				f.sides = sides
			case found.keepsShape():
				// These concern a resource's inputs. Config has no outputs for a default to fill.
				if side == rule.Outputs || token == Config && found.kind != madeRequired {
					continue
				}
			case token != Config && root == string(bridgestate.IDKey) && takesAway:
				// Stored outputs hold the ID whether or not the schema declares it.
				if side == rule.Outputs {
					continue
				}
				f.Only = side
			case shared && side == rule.Outputs:
				continue
			case shared:
				f.sides = sides
			case otherOld.has(root), otherNew.has(root) && takesAway:
				f.Only = side
			}
			if found.kind == required {
				f.Change = fmt.Sprintf(found.what, describeSides(f.sides))
			}
			c.add(oldToken, f)
		}
	}
}

// agreeOnRemovals makes one finding of a property that both sides lose. The inputs decide, because an output is
// required, or new, for reasons that say nothing of where a value went.
func agreeOnRemovals(inputs, outputs []change) {
	removals := map[string]change{}
	for _, c := range inputs {
		if c.kind == removed {
			removals[c.was.String()] = c
		}
	}
	for i, c := range outputs {
		if input, found := removals[c.was.String()]; found && c.kind == removed {
			outputs[i].verdict, outputs[i].evidence = input.verdict, input.evidence
		}
	}
}

func describeSides(sides []rule.Side) string {
	if len(sides) > 1 {
		return "input and output"
	}
	return strings.TrimSuffix(string(sides[0]), "s")
}
