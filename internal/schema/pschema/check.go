package pschema

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/textfile"
)

// ConfigType stands for provider config where a resource type is expected.
const ConfigType tokens.Type = ""

// Check returns the first type token or target path in the rules that the schema lacks.
func Check(spec *schema.PackageSpec, rules *ruleset.Index) error {
	for _, token := range slices.Sorted(maps.Keys(rules.Entries)) {
		if _, found := spec.Resources[string(token)]; !found {
			return fmt.Errorf("%s: the provider's schema has no resource %s%s An old token goes in `formerly`",
				cmp.Or(rules.Entries[token].Origin, "rules"), token, suggest(string(token), spec.Resources))
		}
	}
	for target := range Targets(rules) {
		if _, err := lookup(spec, target.Type, target.Path); err != nil {
			return fmt.Errorf("%s: `%s` does not fit the schema of %s: %w",
				cmp.Or(target.Origin, "rules"), target.What, cmp.Or(string(target.Type), "the provider's config"), err)
		}
	}
	return rules.CheckPatterns(resourceTypes(spec), func(token tokens.Type, path rule.Path) error {
		_, err := lookup(spec, token, path)
		return err
	})
}

// resourceTypes yields the types that can have state in a provider, which components cannot.
func resourceTypes(spec *schema.PackageSpec) iter.Seq[tokens.Type] {
	return func(yield func(tokens.Type) bool) {
		for token, res := range spec.Resources {
			if !res.IsComponent && !yield(tokens.Type(token)) {
				return
			}
		}
	}
}

// Has reports whether a type has an output or an input at a path.
func Has(spec *schema.PackageSpec, token tokens.Type, path rule.Path) bool {
	_, err := lookup(spec, token, path)
	return err == nil
}

// lookup finds a path among the outputs or the inputs of a type.
func lookup(spec *schema.PackageSpec, token tokens.Type, path rule.Path) (schema.PropertySpec, error) {
	if token == ConfigType {
		return resolve(spec, Config(spec), path)
	}
	props := properties{bridgestate.IDKey: {TypeSpec: schema.TypeSpec{Type: "string"}}}
	maps.Copy(props, spec.Resources[string(token)].InputProperties)
	maps.Copy(props, spec.Resources[string(token)].Properties)
	return resolve(spec, props, path)
}

// A Target is a path that the rules expect the schema to have.
type Target struct {
	Type   tokens.Type
	Path   rule.Path
	What   fmt.Stringer
	Origin string
}

type identityPath string

func (p identityPath) String() string { return "identity " + string(p) }

// Targets yields every target, in a fixed order, except those of patterns.
func Targets(rules *ruleset.Index) iter.Seq[Target] {
	return func(yield func(Target) bool) {
		entries := []*ruleset.Entry{{Type: ConfigType, Rules: rules.Config}}
		for _, token := range slices.Sorted(maps.Keys(rules.Entries)) {
			entries = append(entries, rules.Entries[token])
		}
		for _, entry := range entries {
			for i := entry.Inherited; i < len(entry.Rules); i++ {
				if path, has := entry.Rules.Target(i); has &&
					!yield(Target{entry.Type, path, &entry.Rules[i], entry.Rules[i].Origin}) {
					return
				}
			}
			for _, text := range entry.Identity.Paths {
				path, _ := rule.ParsePath(text) // the catalog is valid
				if !yield(Target{entry.Type, path, identityPath(text), entry.Origin}) {
					return
				}
			}
		}
	}
}

// HoldsForCurrent reports whether the schema shows that a condition holds for some current state.
func HoldsForCurrent(spec *schema.PackageSpec, token tokens.Type, c rule.Condition) bool {
	if c.Test != rule.Has && c.Test != rule.Is && c.Test != rule.Missing {
		return false
	}
	property, err := lookup(spec, token, c.Path)
	// A kept name is in the schema, and yet the rules never see it in current state.
	exists := err == nil && property.DeprecationMessage == ""
	if c.Test == rule.Missing {
		return err != nil
	}
	return exists && (c.Test == rule.Has || TypeOf(spec, property.TypeSpec) == c.Type)
}

// suggest ends a sentence about a missing name, with the nearest one if there is any.
func suggest[V any](name string, known map[string]V) string {
	if len(known) == 0 {
		return "."
	}
	return fmt.Sprintf("; did you mean %q?", textfile.Nearest(name, maps.Keys(known)))
}
