package upgrade

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"

	"github.com/google/uuid"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/value"
)

// An editor writes a plan into the stack's export. What the plan does not name stays as it is: taints,
// triggers, failed updates, options, and every resource that was not judged.
type editor struct {
	*preview
	judge *judge
	state *export.Export

	byURN map[resource.URN]*export.Resource
	// references has each provider that the plan uses, once it is in the state.
	references map[resource.URN]string
}

// edit returns the names of the stack outputs that change. outputs is the preview that has those.
func (e *editor) edit(outputs *preview) (changedOutputs []string, err error) {
	if err := e.moveResources(); err != nil {
		return nil, err
	}
	e.byURN, e.references = map[resource.URN]*export.Resource{}, map[resource.URN]string{}
	for _, r := range e.state.Resources {
		if header, _ := r.Header(); !header.Delete { // it has been read before
			e.byURN[header.URN] = r
		}
	}
	for _, s := range e.judge.subjects {
		switch r := e.byURN[s.urn]; {
		case r == nil || e.judge.allowed.has(s.urn):
		case s.outcome != nil:
			err = e.storeResource(r, s)
		case s.isProvider() && s.Op == apitype.OpUpdate:
			_, err = e.reference(s.urn)
		case s.isComponent():
			var names []string
			if names, err = e.storeComponent(r, outputs); s.urn.QualifiedType() == resource.RootStackType {
				changedOutputs = names
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot store %s: %w", describe(s.urn), err)
		}
	}
	for _, urn := range e.misplacedProviders() {
		if _, err := e.reference(urn); err != nil {
			return nil, fmt.Errorf("cannot store %s: %w", describe(urn), err)
		}
	}
	e.dropUnusedProviders()
	return changedOutputs, moves.Settle(e.state)
}

// moveResources gives each resource the URN that the program has for it, by an alias or a move, and removes
// those that are forgotten.
func (e *editor) moveResources() error {
	var pairs []moves.Pair
	var created []apitype.ResourceV3
	for _, s := range e.judge.subjects {
		if s.Op == apitype.OpCreate {
			created = append(created, s.NewState)
		} else if s.stored.URN != "" && s.NewState.URN != "" {
			pairs = append(pairs, moves.Pair{Old: s.stored, New: s.NewState})
		}
	}
	set, err := moves.ForPairs(pairs, created, slices.Sorted(maps.Keys(e.judge.leavers)))
	if err != nil {
		return err
	}
	plan, err := moves.NewPlan(e.state, set)
	if err == nil {
		_, err = plan.Apply()
	}
	return err
}

func (e *editor) storeResource(r *export.Resource, s *subject) error {
	provider, err := e.reference(providerOf(s.NewState))
	if err != nil {
		return err
	}
	return r.Edit(func(fields resource.PropertyMap) error {
		if id, _ := fields["id"].V.(string); id != string(s.Stored.ID) {
			return fmt.Errorf("it has changed since the stack was read; run the command again")
		}
		if fields["provider"] = resource.NewProperty(provider); !s.migrates() {
			return nil
		}
		files := export.FilesIn(fields)
		fields["id"] = resource.NewProperty(string(s.plan.State.ID))
		// Without an importID the engine compares the `import` option with the ID, and replaces if they differ.
		if s.plan.State.ID != s.Stored.ID && s.stored.ImportID == "" && s.NewState.ImportID != "" {
			fields["importID"] = resource.NewProperty(string(s.NewState.ImportID))
		}
		fields["inputs"] = files.Merge(fields["inputs"], s.Stored.Inputs, s.plan.State.Inputs)
		fields["outputs"] = files.Merge(fields["outputs"], s.Stored.Outputs, s.plan.State.Outputs)
		return nil
	})
}

// reference puts a provider into the state as the engine would, and returns the reference to it. The
// preview's plan file has its checked config, with the secrets encrypted.
func (e *editor) reference(urn resource.URN) (_ string, err error) {
	if known := e.references[urn]; known != "" {
		return known, nil
	}
	goal := e.plan.ResourcePlans[urn].Goal
	r := e.byURN[urn]
	switch {
	case goal == nil:
		return "", fmt.Errorf("the preview has no plan for its provider %s", urn)
	case r == nil && !providers.IsDefaultProvider(urn) && (len(goal.Dependencies) > 0 || e.byURN[goal.Parent] == nil):
		return "", fmt.Errorf("its provider %q is new and depends on other resources; "+
			"create that first with `pulumi up --target %s`", urn.Name(), urn.Quote())
	case r == nil:
		header := apitype.ResourceV3{
			URN: urn, Type: urn.Type(), Custom: true, ID: resource.ID(uuid.NewString()), Parent: goal.Parent,
		}
		if r, err = export.NewResource(header); err != nil {
			return "", err
		}
		e.state.Resources, e.byURN[urn] = append(e.state.Resources, r), r
	}
	internal := e.providerInputs[urn][pulumicli.InternalKey]
	if strings.Contains(internal.String(), "[secret]") {
		return "", errors.New("the preview hides a part of its provider's plugin, which equals a secret in the config")
	}
	err = r.Edit(func(fields resource.PropertyMap) error {
		e.references[urn] = string(urn) + resource.URNNameDelimiter + fields["id"].StringValue()
		inputs, err := applyDiff(fields["inputs"], goal.InputDiff)
		if err == nil && !internal.IsNull() {
			inputs.ObjectValue()[pulumicli.InternalKey] = internal
		}
		if err == nil && !export.Same(inputs, fields["inputs"]) {
			outputs := inputs.ObjectValue().Copy()
			delete(outputs, pulumicli.InternalKey)
			fields["inputs"], fields["outputs"] = inputs, resource.NewProperty(outputs)
		}
		return err
	})
	return e.references[urn], err
}

// applyDiff applies a plan's changes to stored inputs, except those whose value is unknown.
func applyDiff(stored resource.PropertyValue, diff apitype.PlanDiffV1) (resource.PropertyValue, error) {
	inputs, _ := stored.V.(resource.PropertyMap)
	inputs = inputs.Copy()
	for _, key := range diff.Deletes {
		delete(inputs, resource.PropertyKey(key))
	}
	for _, changes := range []map[string]any{diff.Adds, diff.Updates} {
		for key, serialized := range changes {
			text, err := json.Marshal(serialized)
			if err != nil {
				return stored, err
			}
			if !bytes.Contains(text, []byte(plugin.UnknownStringValue)) {
				if inputs[resource.PropertyKey(key)], err = value.FromJSON(text); err != nil {
					return stored, err
				}
			}
		}
	}
	return resource.NewProperty(inputs), nil
}

// storeComponent updates the outputs of the stack or of a component. One that is unknown, new or gone
// stays as it is, for the next `pulumi up`.
func (e *editor) storeComponent(r *export.Resource, p *preview) (changed []string, err error) {
	goal, given := p.plan.ResourcePlans[r.URN()].Goal, p.outputs[r.URN()]
	if goal == nil {
		return nil, nil
	}
	err = r.Edit(func(fields resource.PropertyMap) (err error) {
		if len(goal.InputDiff.Updates) > 0 {
			if fields["inputs"], err = applyDiff(fields["inputs"], apitype.PlanDiffV1{Updates: goal.InputDiff.Updates}); err != nil {
				return err
			}
		}
		known := apitype.PlanDiffV1{Updates: map[string]any{}}
		for _, key := range slices.Sorted(maps.Keys(goal.OutputDiff.Updates)) {
			if v := given[resource.PropertyKey(key)]; !value.IsNull(v) && !v.ContainsUnknowns() {
				known.Updates[key], changed = goal.OutputDiff.Updates[key], append(changed, key)
			}
		}
		if changed != nil {
			fields["outputs"], err = applyDiff(fields["outputs"], known)
		}
		return err
	})
	return changed, err
}

// changesOutputs reports whether the outputs of the stack, or of a component, get other values.
func (p *preview) changesOutputs() bool {
	for _, r := range p.plan.ResourcePlans {
		if r.Goal != nil && !r.Goal.Custom && len(r.Goal.OutputDiff.Updates)+len(r.Goal.InputDiff.Updates) > 0 {
			return true
		}
	}
	return false
}

// dropUnusedProviders removes the default providers of old versions, so that nothing loads them again.
func (e *editor) dropUnusedProviders() {
	used := map[resource.URN]bool{}
	for _, r := range e.state.Resources {
		header, _ := r.Header() // it has been read before
		used[providerOf(header)] = true
	}
	e.state.Resources = slices.DeleteFunc(e.state.Resources, func(r *export.Resource) bool {
		isDeleted := slices.Contains(e.plan.ResourcePlans[r.URN()].Steps, apitype.OpDelete)
		return providers.IsDefaultProvider(r.URN()) && isDeleted && !used[r.URN()]
	})
}
