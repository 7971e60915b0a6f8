package pschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/value"
)

// WithKept is [AddKept] for a schema's JSON. It preserves the fields that our version of Pulumi does not know.
func WithKept(schemaJSON []byte, rules *ruleset.Index) ([]byte, error) {
	spec, err := Parse(schemaJSON)
	if err != nil {
		return nil, err
	}
	before, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	AddKept(spec, rules)
	after, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	return patch(schemaJSON, before, after)
}

// patch makes in original the changes that lead from before to after.
func patch(original, before, after json.RawMessage) (json.RawMessage, error) {
	if bytes.Equal(before, after) {
		return original, nil
	}
	fields := members(original)
	was := members(before)
	now := members(after)
	if fields == nil || was == nil || now == nil {
		return after, nil
	}
	maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool { return was[key] != nil && now[key] == nil })
	for key := range now {
		patched, err := patch(fields[key], was[key], now[key])
		if err != nil {
			return nil, err
		}
		if patched != nil {
			fields[key] = patched
		}
	}
	return json.Marshal(fields)
}

// members is nil for anything but an object.
func members(text json.RawMessage) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) != nil {
		return nil
	}
	return fields
}

// AddKept adds each kept name to the schema, deprecated and in its old shape. A required input that
// has a kept name becomes optional. Doing it twice changes nothing.
func AddKept(spec *schema.PackageSpec, rules *ruleset.Index) {
	for entry := range rules.Among(resourceTypes(spec)) {
		res := spec.Resources[string(entry.Type)]
		k := keeper{spec, entry.Rules}
		k.addAll(res.InputProperties, &res.RequiredInputs, rule.Inputs)
		k.addAll(res.Properties, &res.Required, rule.Outputs)
		if res.StateInputs != nil {
			k.addAll(res.StateInputs.Properties, &res.StateInputs.Required, rule.Inputs)
		}
		spec.Resources[string(entry.Type)] = res
	}
	k := keeper{spec, rules.Config}
	k.addAll(spec.Config.Variables, &spec.Config.Required, rule.Inputs)
	provider := Provider(spec)
	k.addAll(provider.InputProperties, &provider.RequiredInputs, rule.Inputs)
}

type keeper struct {
	spec  *schema.PackageSpec
	rules rule.Chain
}

func (k keeper) addAll(props properties, required *[]string, side rule.Side) {
	for i := range k.rules {
		r := &k.rules[i]
		if r.Keep == rule.KeepNothing || side == rule.Outputs && r.Keep != rule.KeepBoth || !r.AppliesTo(side) {
			continue
		}
		target := k.rules[i+1:].Move(r.To)
		now, err := resolve(k.spec, props, target)
		if err != nil {
			continue // it is only on the other side
		}
		old := schema.PropertySpec{
			TypeSpec:           k.oldType(i, now.TypeSpec),
			Description:        now.Description,
			Secret:             now.Secret || props[string(rule.Root(target))].Secret,
			DeprecationMessage: fmt.Sprintf("Use %s instead.", value.PathString(target)),
		}
		parent := k.rules[i+1:].MoveParent(r.Path)
		key := fmt.Sprint(r.Path[len(r.Path)-1])
		if len(parent) == 0 {
			add(props, required, key, old, target, side)
		} else if owner, err := resolve(k.spec, props, parent); err == nil {
			if token, object, ok := Referenced(k.spec, owner.TypeSpec); ok && object.Properties != nil {
				add(object.Properties, &object.Required, key, old, target[min(len(parent), len(target)-1):], side)
				k.spec.Types[token] = object
			}
		}
	}
}

// add puts an old name among props. target is the new one's path from there.
func add(props properties, required *[]string, key string, old schema.PropertySpec, target rule.Path, side rule.Side) {
	now := string(rule.Root(target))
	if existing, taken := props[key]; !taken {
		props[key] = old
		if side == rule.Outputs && len(target) == 1 && slices.Contains(*required, now) {
			*required = append(slices.Clone(*required), key)
		}
	} else if key == now && len(existing.OneOf) == 0 {
		// The value moved into an object under its own name, so that input takes either.
		existing.TypeSpec = schema.TypeSpec{OneOf: []schema.TypeSpec{existing.TypeSpec, old.TypeSpec}}
		props[key] = existing
	}
	if side == rule.Inputs && key != now {
		*required = slices.DeleteFunc(slices.Clone(*required), func(name string) bool { return name == now })
	}
}

// oldType undoes, last first, the rules that reshape the value of a kept rename.
func (k keeper) oldType(index int, t schema.TypeSpec) schema.TypeSpec {
	kept := &k.rules[index]
	for j := len(k.rules) - 1; j >= 0; j-- {
		r, base := &k.rules[j], kept.Path
		if j > index {
			base = k.rules[index+1 : j].Move(kept.To)
		}
		switch {
		case j == index || r.Path == nil || !rule.Within(r.Path, base):
		case r.Kind != rule.Rename:
			t = k.edit(t, r.Path[len(base):], func(t *schema.TypeSpec) *schema.TypeSpec { return undo(r, t) })
		case len(r.Path) > len(base) && len(r.To) > len(base) && rule.Within(r.To, base) && r.Keep == rule.KeepNothing:
			var moved *schema.TypeSpec
			t = k.edit(t, r.To[len(base):], func(t *schema.TypeSpec) *schema.TypeSpec { moved = t; return nil })
			t = k.edit(t, r.Path[len(base):], func(*schema.TypeSpec) *schema.TypeSpec { return moved })
		}
	}
	return t
}

func undo(r *rule.Rule, t *schema.TypeSpec) *schema.TypeSpec {
	switch {
	case t == nil:
	case r.Kind == rule.Wrap && t.Items != nil:
		return t.Items
	case r.Kind == rule.Unwrap:
		return &schema.TypeSpec{Type: "array", Items: t}
	case r.Kind == rule.Split, r.Kind == rule.Convert && r.Type != "string":
		return &schema.TypeSpec{Type: "string"}
	case r.Kind == rule.Convert:
		if slices.ContainsFunc(r.When, func(c rule.Condition) bool { return c.Test == rule.Is && c.Type == "bool" }) {
			return &schema.TypeSpec{Type: "boolean"}
		}
		return &schema.TypeSpec{Type: "number"}
	}
	return t
}

// edit returns t with the type at path changed; nil stands for a property that is absent. Object types
// on the way are copied, since the new name goes on using them.
func (k keeper) edit(
	t schema.TypeSpec, path rule.Path, change func(*schema.TypeSpec) *schema.TypeSpec,
) schema.TypeSpec {
	if len(path) == 0 {
		if changed := change(&t); changed != nil {
			return *changed
		}
		return t
	}
	for _, element := range []**schema.TypeSpec{&t.Items, &t.AdditionalProperties} {
		if *element != nil {
			*element = ref(k.edit(**element, path[1:], change))
			return t
		}
	}
	token, object, ok := Referenced(k.spec, t)
	key := fmt.Sprint(path[0])
	property, present := object.Properties[key]
	if !ok || !present && len(path) > 1 {
		return t
	}
	var changed *schema.TypeSpec
	switch {
	case len(path) > 1:
		changed = ref(k.edit(property.TypeSpec, path[1:], change))
	case present:
		changed = change(ref(property.TypeSpec))
	default:
		changed = change(nil)
	}
	object.Properties = maps.Clone(object.Properties)
	delete(object.Properties, key)
	if changed != nil {
		property.TypeSpec = *changed
		object.Properties[key] = property
	} else {
		object.Required = slices.DeleteFunc(slices.Clone(object.Required), func(name string) bool {
			return name == key
		})
	}
	const suffix = "Legacy"
	token = strings.TrimSuffix(token, suffix) + suffix
	k.spec.Types[token] = object
	return schema.TypeSpec{Ref: typeRefPrefix + token}
}

func ref(t schema.TypeSpec) *schema.TypeSpec { return &t }
