// Package derive finds the changes between two Pulumi schemas that break stored state, and the rules
// that they imply.
package derive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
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

	oldType string // the token that its state has
	sides   []rule.Side
	change  change
}

// A Comparison is the findings between two schemas, ordered by type, and within one as its rules must run.
type Comparison struct {
	Provider string    `json:"provider"`
	Since    string    `json:"since,omitempty"`
	Findings []Finding `json:"findings"`

	old, new *schema.PackageSpec
	added    map[string][]string // the new types, by their traits
}

// Compare takes time in proportion to the schemas, however their types nest or recur.
func Compare(old, new *schema.PackageSpec) *Comparison {
	c := &Comparison{Provider: new.Name, Since: new.Version, Findings: []Finding{}, old: old, new: new}
	g := &graph{old: old, new: new, pairs: map[typePair]*comparedPair{}}
	c.compareResource(g, Config, Config)

	heirs := c.heirs()
	for _, token := range slices.Sorted(maps.Keys(old.Resources)) {
		if _, kept := new.Resources[token]; kept {
			c.compareResource(g, token, token)
			continue
		}
		heir, aliased := heirs[token]
		if aliased {
			c.Findings = append(c.Findings, Finding{Type: heir, Formerly: token, Verdict: Certain, Change: "was " + token})
			c.compareResource(g, token, heir)
			continue
		}
		gone := Finding{Type: token, Verdict: Undecided, Change: "the type was removed; stacks that have it must stay on the old version, or delete it first"}
		if heir, evidence := c.guessHeir(token); heir != "" {
			gone = Finding{Type: heir, Formerly: token, Verdict: Guess, Change: "may have been " + token, Evidence: evidence + "; it also needs an alias in the schema"}
		}
		c.Findings = append(c.Findings, gone)
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int {
		if a.Type == Config || b.Type == Config {
			return strings.Compare(strings.TrimPrefix(a.Type, Config), strings.TrimPrefix(b.Type, Config))
		}
		return strings.Compare(a.Type, b.Type)
	})
	return c
}

// heirs maps each token that the new schema has an alias for to its type.
func (c *Comparison) heirs() map[string]string {
	heirs := map[string]string{}
	for _, token := range slices.Backward(slices.Sorted(maps.Keys(c.new.Resources))) {
		for _, alias := range c.new.Resources[token].Aliases {
			heirs[alias.Type] = token
		}
	}
	return heirs
}

// guessHeir looks among the new types for the one with the same name, or else the same outputs.
func (c *Comparison) guessHeir(token string) (heir, evidence string) {
	if c.added == nil {
		c.added = map[string][]string{}
		for added, res := range c.new.Resources {
			if _, had := c.old.Resources[added]; !had {
				for _, trait := range traits(added, res) {
					c.added[trait] = append(c.added[trait], added)
				}
			}
		}
	}
	for i, trait := range traits(token, c.old.Resources[token]) {
		if candidates := c.added[trait]; len(candidates) == 1 {
			return candidates[0], []string{"it is the only new type with that name", "it is the only new type with the same outputs"}[i]
		}
	}
	return "", ""
}

func traits(token string, res schema.ResourceSpec) []string {
	found := []string{"name " + strings.ToLower(token[strings.LastIndex(token, ":")+1:])}
	if len(res.Properties) > 1 {
		found = append(found, fmt.Sprint("outputs ", slices.Sorted(maps.Keys(res.Properties))))
	}
	return found
}

// sideOf returns the inputs or outputs of a type.
func sideOf(spec *schema.PackageSpec, token string, side rule.Side) object {
	res := spec.Resources[token]
	switch {
	case token == Config && side == rule.Inputs:
		properties := map[string]schema.PropertySpec{}
		maps.Copy(properties, spec.Config.Variables)
		maps.Copy(properties, spec.Provider.InputProperties)
		return object{properties, spec.Provider.RequiredInputs}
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
		changes[i], byRoot[i] = g.expand(sideOf(c.old, oldToken, side), sideOf(c.new, token, side)), map[string]string{}
		for _, found := range changes[i] {
			byRoot[i][found.root()] += found.String()
		}
	}
	for i, side := range sides {
		for _, found := range changes[i] {
			f := Finding{
				Type: token, Path: value.PathString(found.was), Verdict: found.verdict, Change: found.what, Evidence: found.evidence,
				Rules: found.rules(), oldType: oldToken, sides: []rule.Side{side}, change: found,
			}
			_, onOtherSide := sideOf(c.old, oldToken, sides[1-i]).properties[found.root()]
			if _, current := sideOf(c.new, token, sides[1-i]).properties[found.root()]; current && (found.kind == removed || found.kind == renamed) {
				onOtherSide = true // the rule would take it out of current state
			}
			if token != Config && found.root() == string(bridgestate.IDKey) && (found.kind == removed || found.kind == renamed) {
				// Stored outputs hold the ID whether or not the schema declares it.
				if side == rule.Inputs {
					f.Only = side
					c.Findings = append(c.Findings, f)
				}
				continue
			}
			switch shared := byRoot[0][found.root()] == byRoot[1][found.root()]; {
			case shared && side == rule.Outputs:
				continue
			case shared:
				f.sides = sides
			case onOtherSide:
				f.Only = side
			}
			if found.kind == required {
				f.Change = fmt.Sprintf(found.what, describeSides(f.sides))
			}
			if token == Config && found.kind == defaulted {
				continue // config has no outputs to fill
			}
			c.Findings = append(c.Findings, f)
		}
	}
}

func describeSides(sides []rule.Side) string {
	if len(sides) > 1 {
		return "input and output"
	}
	return strings.TrimSuffix(string(sides[0]), "s")
}
