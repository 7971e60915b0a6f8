package derive

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

func replaces(p schema.PropertySpec) bool { return p.ReplaceOnChanges || p.WillReplaceOnChanges }

// marksReplacements reports whether a schema says of any input that it replaces. Older generators never did.
func marksReplacements(spec *schema.PackageSpec) bool {
	for _, res := range spec.Resources {
		for _, property := range res.InputProperties {
			if replaces(property) {
				return true
			}
		}
	}
	return false
}

// compareFlags lists what has changed about a property besides its name and type.
func (g *graph) compareFlags(name, newName string, old, new object) (changes []change) {
	was, now := old.properties[name], new.properties[newName]
	note := func(kind kind, what string) {
		changes = append(changes, change{
			kind: kind, verdict: Undecided, was: rule.Path{name}, at: rule.Path{newName}, what: what,
			replaces: kind != secrecy && replaces(now),
		})
	}
	if now.Default == nil && slices.Contains(new.required, newName) && !slices.Contains(old.required, name) {
		note(madeRequired, "is now a required input; a program that leaves it out fails")
	}
	if replaces(now) && !replaces(was) && g.oldMarksReplacements {
		note(madeReplacing, "now replaces the resource when it changes")
	}
	switch {
	case now.Secret && !was.Secret:
		note(secrecy, "is now secret, as is whatever a program makes from it; the stack's history has it in plain text")
	case was.Secret && !now.Secret:
		note(secrecy, "is no longer secret; list it in `additionalSecretOutputs` to keep it so")
	}
	return changes
}

// additions lists the new properties that matter to a resource that already exists.
func additions(old, new object, taken map[string]bool) (changes []change) {
	for _, name := range slices.Sorted(maps.Keys(new.properties)) {
		if old.has(name) || taken[name] || !nameable(name) {
			continue
		}
		property, path := new.properties[name], rule.Path{name}
		found := change{verdict: Undecided, was: path, at: path, replaces: replaces(property)}
		switch {
		case property.Default != nil && found.replaces:
			found.kind, found.verdict, found.fallback = defaulted, Guess, resource.NewPropertyValue(property.Default)
			found.what = "is new, and replaces the resource when it changes"
			found.evidence = "existing resources probably behave as its default says"
		case slices.Contains(new.required, name):
			found.kind = required
			found.what = "is a new required %s, which old state lacks; a `default` or `refresh` rule can fill an output"
		case found.replaces:
			found.kind = newReplacing
			found.what = "is a new input; setting it replaces the resource, unless a `refresh` rule reads it first"
		default:
			continue
		}
		changes = append(changes, found)
	}
	return changes
}
