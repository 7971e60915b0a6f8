package migrate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/stack/export"
)

func (m *Migrator) outcome(r *export.Resource, pastUntil bool) Outcome {
	o := Outcome{URN: r.URN(), Status: unchanged}
	entry := m.catalog.Lookup(r.Type())
	if entry.Type != r.Type() {
		o.Notes = append(o.Notes, fmt.Sprintf(
			"its type is now %s; the provider's alias changes the token, not this command", entry.Type))
	}
	chain, config := entry.Rules, r.Type() == m.provider
	if config {
		chain = m.catalog.Config
	}
	if !config && entry.Inherited > 0 && !r.IsCustom() {
		chain = chain[entry.Inherited:] // a pattern is not meant for components
	}
	if len(chain) == 0 {
		return o
	}
	if pastUntil {
		o.Notes = []string{"its provider is at " + m.set.Until + " or later, which the rules do not cover"}
		return o
	}
	if err := o.migrate(r, chain, config); err != nil {
		return Outcome{URN: r.URN(), Status: failed, Error: err.Error()}
	}
	return o
}

func (o *Outcome) migrate(r *export.Resource, chain rule.Chain, config bool) error {
	before, err := r.Fields()
	if err != nil {
		return err
	}
	id, _ := before["id"].V.(string)
	inputs, _ := before["inputs"].V.(resource.PropertyMap)
	outputs, _ := before["outputs"].V.(resource.PropertyMap)
	in, out, err := apply(chain, config, id, inputs, outputs)
	if err != nil {
		return err
	}

	o.Inputs = differing(inputs, in.Properties)
	o.Outputs = differing(outputs, out.Properties)
	o.ID = out.ID != id
	for _, warning := range slices.Concat(out.Warnings, in.Warnings) {
		if !slices.Contains(o.Warnings, warning) {
			o.Warnings = append(o.Warnings, warning)
		}
	}
	if out.Refresh != nil {
		o.Notes = append(o.Notes, fmt.Sprintf("rule %s matches, and needs the provider to read the resource",
			out.Refresh.Title()))
	}

	after := maps.Clone(before)
	var changes []rule.Change
	if len(o.Outputs) > 0 || o.ID {
		after["outputs"] = resource.NewProperty(out.Properties)
		changes = out.Changes
	}
	if len(o.Inputs) > 0 {
		after["inputs"] = resource.NewProperty(in.Properties)
		changes = slices.Concat(changes, in.Changes)
	}
	if o.ID {
		after["id"] = resource.NewProperty(out.ID)
		o.Notes = append(o.Notes, "its ID changes; read the preview for dependents that hold the old one")
	}
	if len(o.Inputs)+len(o.Outputs) == 0 && !o.ID {
		return nil
	}
	o.Status = changed
	for _, applied := range rule.Applied(changes) {
		o.Rules = append(o.Rules, applied.String())
	}
	if len(o.Rules) == 0 {
		o.Rules = []string{"restore kept names"}
	}
	return r.Update(before, after)
}

// apply returns each side as the shim would store it.
func apply(
	chain rule.Chain, config bool, id string, inputs, outputs resource.PropertyMap,
) (in, out rule.Result, err error) {
	if config {
		if in, err = chain.ApplyConfig(inputs); err != nil {
			return in, out, err
		}
		out, err = chain.ApplyConfig(outputs)
		out.ID = id
		return in, out, err
	}
	if in, out, err = chain.ApplyBoth(inputs, outputs, rule.Context{ID: id}); err != nil {
		return in, out, err
	}
	in.Properties, out.Properties = chain.WithKeptInputs(in.Properties, in.Changes), chain.WithKept(out.Properties)
	return in, out, nil
}

// differing lists the top-level properties that would be stored differently. It goes no deeper,
// since the keys of a secret map are secret too.
func differing(before, after resource.PropertyMap) []string {
	var keys []string
	for key, v := range before {
		if now, stays := after[key]; !stays || !export.Same(v, now) {
			keys = append(keys, string(key))
		}
	}
	for key := range after {
		if _, had := before[key]; !had {
			keys = append(keys, string(key))
		}
	}
	slices.Sort(keys)
	return keys
}
