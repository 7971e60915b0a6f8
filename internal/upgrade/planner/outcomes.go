package planner

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

// A result is what the steps of migrating have come to for one resource.
type result struct {
	repair.Result
	rulesFallShort bool
	schemaVersion  int
	outputOnly     []resource.PropertyKey
}

// outcomes makes plain data of the results, once the preview has shown each resource's options.
func (r *run) outcomes(steps []pulumicli.Step) map[resource.URN]*observed.Outcome {
	options := map[resource.URN][]apitype.ResourceV3{}
	for _, step := range steps {
		options[step.URN] = append(options[step.URN], step.OldState, step.NewState)
	}
	outcomes := map[resource.URN]*observed.Outcome{}
	for urn, found := range r.results {
		o := found.outcome()
		found.followNames(o, options[urn])
		r.hide(&r.hidden, secrets.Of(o.Stored.Inputs, o.Stored.Outputs, o.Program, o.Checked, o.Planned.Outputs))
		outcomes[urn] = o
	}
	return outcomes
}

func (found *result) outcome() *observed.Outcome {
	o := &observed.Outcome{
		Type: found.Type, Stored: found.Stored, Declared: found.Declared, Ruled: found.Ruled, Program: found.Program,
		Repairs: found.Repairs, OldIDs: found.OldIDsGiven(),
	}
	if found.Err != nil {
		o.Failure = found.Err.Error()
		return o
	}
	o.Migrated = found.Migrated
	o.Checked = found.News
	o.Unchanged = found.Unchanged()
	o.Differing, o.Replacing = found.Diff.Differing, found.Diff.Replacing
	o.OutputOnly = found.outputOnly

	p := found.Plan
	o.Planned, o.Stale = p.State, p.Stale || p.State.ID != found.Stored.ID
	o.Read, o.Followed, o.IDWasRead, o.IDStillIn = p.Read, p.Followed, p.IDWasRead, p.IDChange.StillIn
	o.Unhashed = found.Unhashed
	if p.NeedsShim != nil {
		o.WithoutShim = p.NeedsShim.Error()
	}

	o.SchemaVersion, o.RulesFallShort = found.schemaVersion, found.rulesFallShort
	o.Caused, o.Orphans, o.NoObject, o.Overwritten = found.Caused, found.Orphans, found.NoObject, found.Overwritten
	for _, event := range found.Events {
		switch event.(type) {
		case operation.IgnoredPathMoved, operation.Unlabelled: // the plan has these in its own way
		default:
			if event.Severity() == diag.Warning {
				o.Warnings = append(o.Warnings, event.Message())
			}
		}
	}
	return o
}

func (found *result) followNames(o *observed.Outcome, options []apitype.ResourceV3) {
	o.NewPaths, o.NewOutputs = map[string]string{}, map[resource.PropertyKey]resource.PropertyKey{}
	follow := func(path rule.Path) {
		if now := found.NewPath(path); !slices.Equal(now, path) {
			o.NewPaths[value.PathString(path)] = value.PathString(now)
		}
	}
	for _, key := range slices.Concat(o.Program.StableKeys(), o.Stored.Inputs.StableKeys()) {
		follow(rule.Path{string(key)})
	}
	for _, r := range options {
		for _, text := range slices.Concat(r.IgnoreChanges, r.ReplaceOnChanges) {
			if path, err := resource.ParsePropertyPath(text); err == nil && len(path) > 0 {
				follow(path)
			}
		}
		for _, key := range r.AdditionalSecretOutputs {
			if now := rule.Root(found.NewOutputPath(rule.Path{string(key)})); now != key {
				o.NewOutputs[key] = now
			}
		}
	}
}
