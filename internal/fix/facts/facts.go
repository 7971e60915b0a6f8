// Package facts says what a program must change to follow a provider from one version to another. It draws on the
// comparison of schemas that `derive` uses, and on declared rules.
package facts

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// A Package is one provider's upgrade. It works out a type's facts when they are first asked for.
type Package struct {
	old, new           *schema.PackageSpec
	oldNames, newNames *catalog
	comparison         *compare.Comparison
	rules              *ruleset.Index

	subjects map[string]*Subject
	// heirs has the nested type that stands in an old one's place, among the subjects so far. It is empty for several.
	heirs map[string]string
}

// New takes the rules that cover the new version.
func New(old, now *schema.PackageSpec, rules *ruleset.Index) *Package {
	return &Package{
		old: old, new: now, oldNames: newCatalog(old), newNames: newCatalog(now),
		comparison: compare.ForPrograms(old, now), rules: rules,
		subjects: map[string]*Subject{}, heirs: map[string]string{},
	}
}

// A Subject is a resource type, a function or the provider, of the old version.
type Subject struct {
	Token string
	// Successor is its token now. It is empty if it is gone, and no one successor stands out.
	Successor string
	// Inferred means that the successor is a guess.
	Inferred bool
	Fate     compare.Fate
	// Inputs and Outputs are nil without a successor.
	Inputs, Outputs *Node
}

// Changed lists the places that change, on both sides.
func (s *Subject) Changed() []*Node { return slices.Concat(s.Inputs.Changed(), s.Outputs.Changed()) }

// Subject finds what a program names by a path. It is nil if the old version lacks that.
func (p *Package) Subject(path []string) *Subject {
	token, _ := lookUp(p.oldNames.callable, path)
	if keyOfPath(path) == "provider" {
		token = "pulumi:providers:" + p.old.Name
	}
	return p.subjectOf(token)
}

// Named lists the subjects whose modules and members are all among some names, which are given as by [Key].
func (p *Package) Named(keys map[string]bool) (all []*Subject) {
	for _, token := range slices.Compact(slices.Sorted(maps.Values(p.oldNames.callable))) {
		if !slices.ContainsFunc(p.oldNames.pathOf(token), func(name string) bool { return !keys[Key(name)] }) {
			all = append(all, p.subjectOf(token))
		}
	}
	return all
}

func (p *Package) subjectOf(token string) *Subject {
	if token == "" || p.subjects[token] != nil {
		return p.subjects[token]
	}
	s := &Subject{Token: token}
	p.subjects[token] = s
	if _, isResource := p.old.Resources[token]; isResource {
		p.learnResource(s)
	} else if _, isFunction := p.old.Functions[token]; isFunction {
		p.learnFunction(s)
	} else {
		p.learnConfig(s)
	}
	return s
}

func (p *Package) learnResource(s *Subject) {
	s.succeed(p.comparison.ResourceFate(s.Token))
	declared := string(p.rules.Lookup(tokens.Type(s.Token)).Type)
	if _, exists := p.new.Resources[declared]; exists && !s.Fate.Kept {
		s.Successor = declared
		s.Inferred = false
	}
	if s.Successor == "" {
		return
	}
	old := p.old.Resources[s.Token]
	now := p.new.Resources[s.Successor]
	changes := p.comparison.Resource(s.Token, s.Successor)
	rules := p.rules.Lookup(tokens.Type(s.Successor)).Rules

	inputs := plainSide()
	inputs.isOutputOnly = func(name string) bool {
		_, isOutput := now.Properties[name]
		return isOutput
	}
	inputs.splitInto = func(name string) string { return p.resourceNamedFor(s.Successor, name) }
	s.Inputs = inputs.with(changes.Inputs, rules, rule.Inputs)
	s.Inputs.wantRenamed(old.RequiredInputs, now.RequiredInputs)
	s.Outputs = plainSide().with(changes.Outputs, rules, rule.Outputs)
	p.pairTypes(old.InputProperties, now.InputProperties, s.Inputs)
	p.pairTypes(old.Properties, now.Properties, s.Outputs)
}

func (p *Package) learnFunction(s *Subject) {
	s.succeed(p.comparison.FunctionFate(s.Token))
	if s.Successor == "" {
		return
	}
	changes := p.comparison.Function(s.Token, s.Successor)
	s.Inputs = plainSide().with(changes.Inputs, nil, rule.Inputs)
	s.Outputs = plainSide().with(changes.Outputs, nil, rule.Outputs)
	old := p.old.Functions[s.Token].Inputs
	now := p.new.Functions[s.Successor].Inputs
	if old != nil && now != nil {
		p.pairTypes(old.Properties, now.Properties, s.Inputs)
	}
}

func (p *Package) learnConfig(s *Subject) {
	s.Successor = s.Token
	s.Fate.Kept = true
	s.Inputs = plainSide().with(p.comparison.Config(), p.rules.Config, rule.Inputs)
	s.Outputs = plainSide().with(p.comparison.Config(), p.rules.Config, rule.Outputs)
	for name, old := range pschema.Config(p.old) {
		if n := s.Inputs.Inner[name]; n != nil {
			n.TakesJSON = !slices.Contains([]string{"string", "number", "integer", "boolean"}, old.Type)
		}
	}
	p.pairTypes(pschema.Config(p.old), pschema.Config(p.new), s.Inputs)
}

// succeed leaves a type that still exists as it is, even if it is deprecated: its resources are in state under it.
func (s *Subject) succeed(fate compare.Fate) {
	s.Fate = fate
	switch {
	case fate.Kept:
		s.Successor = s.Token
	case len(fate.Successors) == 1 && (fate.Successors[0].Sign >= compare.SameWords || fate.Successors[0].IsNew):
		s.Successor = fate.Successors[0].Token
		s.Inferred = fate.Successors[0].Guess
	}
}

func plainSide() side {
	return side{
		root:         &Node{},
		isOutputOnly: func(string) bool { return false },
		splitInto:    func(string) string { return "" },
	}
}

func (s side) with(changes []compare.Change, rules rule.Chain, which rule.Side) *Node {
	for _, c := range changes {
		s.learn(c)
	}
	for _, r := range rules {
		if r.AppliesTo(which) {
			s.root.declare(r)
		}
	}
	if which == rule.Outputs { // a program that reads a value has a use for it
		for _, n := range s.root.Changed() {
			if n.Dead {
				n.Dead = false
				n.Manual = &Manual{Change: compare.Change{Kind: compare.Removed, Was: n.Path}}
			}
		}
	}
	return s.root
}

// resourceNamedFor finds a type such as BucketVersioning, for the property versioning of Bucket.
func (p *Package) resourceNamedFor(owner, property string) string {
	path := p.newNames.pathOf(owner)
	last := len(path) - 1
	member := path[last]
	for _, name := range heir.Spellings(property) {
		path[last] = member + name
		token := p.newNames.callable[keyOfPath(path)]
		if _, isResource := p.new.Resources[token]; isResource {
			return token
		}
	}
	return ""
}
