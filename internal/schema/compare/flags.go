package compare

import (
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

func replaces(p schema.PropertySpec) bool { return p.ReplaceOnChanges || p.WillReplaceOnChanges }

func defaultOf(p schema.PropertySpec) resource.PropertyValue {
	return resource.NewPropertyValue(p.Default)
}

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
func (c *Comparison) compareFlags(name, newName string, old, new object) []step {
	was := old.properties[name]
	now := new.properties[newName]
	var steps []step
	add := func(change Change) {
		change.Was = rule.Path{name}
		change.At = rule.Path{newName}
		steps = append(steps, step{Change: change})
	}

	if now.Default == nil && slices.Contains(new.required, newName) && !slices.Contains(old.required, name) {
		add(Change{Kind: MadeRequired, Replaces: replaces(now)})
	}
	if replaces(now) && !replaces(was) && c.oldMarksReplacements {
		add(Change{Kind: MadeReplacing, Replaces: true})
	}
	if now.Secret && !was.Secret {
		add(Change{Kind: MadeSecret})
	}
	if was.Secret && !now.Secret {
		add(Change{Kind: MadePlain})
	}
	if c.forPrograms && !defaultOf(was).DeepEquals(defaultOf(now)) {
		add(Change{
			Kind: DefaultChanged, OldDefault: defaultOf(was), NewDefault: defaultOf(now), Replaces: replaces(now),
		})
	}
	return steps
}

// additions lists the new properties that matter to what already exists.
func (c *Comparison) additions(old, new object, taken map[string]bool) []step {
	var steps []step
	for _, name := range new.names() {
		if old.has(name) || taken[name] {
			continue
		}
		property := new.properties[name]
		path := rule.Path{name}
		added := Change{Was: path, At: path, NewDefault: defaultOf(property), Replaces: replaces(property)}
		switch {
		case added.Replaces && property.Default != nil:
			added.Kind = AddedReplacing
		case slices.Contains(new.required, name):
			added.Kind = AddedRequired
		case added.Replaces:
			added.Kind = AddedReplacing
		case c.forPrograms && property.Default != nil:
			added.Kind = DefaultChanged
		default:
			continue
		}
		steps = append(steps, step{Change: added})
	}
	return steps
}
