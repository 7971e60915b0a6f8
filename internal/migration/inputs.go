package migration

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// migrateInputs runs the declared rules on the stored inputs, and then those that the schema implies.
func (s *step) migrateInputs() (err error) {
	ruleCtx := s.inputContext()
	if s.ruledInputs, err = s.apply(s.entry.Rules, rule.Inputs, s.given.inputs, ruleCtx); err != nil {
		return err
	}
	implied, err := s.impliedRules(ruleCtx)
	if err != nil {
		return err
	}
	if len(implied) > 0 {
		s.inputRules = slices.Concat(s.entry.Rules, rule.ChainOf(implied))
		if _, err := s.inputRules.Validate(false); err != nil {
			return err
		}
		if s.ruledInputs, err = s.apply(s.inputRules, rule.Inputs, s.given.inputs, ruleCtx); err != nil {
			return err
		}
	}
	s.now.inputs = s.ruledInputs.Properties
	s.warn(s.ruledInputs.Warnings)
	return nil
}

func (s *step) inputContext() rule.Context {
	ruleCtx := s.ruleContext()
	ruleCtx.Stored = s.entry.Rules.StoredVersion(s.given.outputs)
	return ruleCtx
}

// impliedRules asks what has become of the names and shapes that state really has: the stored inputs, the
// outputs that are ignored, and new inputs that no Check has seen, which may be stored ones.
func (s *step) impliedRules(ruleCtx rule.Context) ([]migrate.Rule, error) {
	samples := []resource.PropertyMap{s.ruledInputs.Properties}
	others := []resource.PropertyMap{s.ignoredOutputs()}
	if !s.noted.Checked && s.given.id != "" {
		others = append(others, s.given.news)
	}
	for _, other := range others {
		if len(other) == 0 {
			continue
		}
		ruled, err := s.apply(s.entry.Rules, rule.Inputs, other, ruleCtx)
		if err != nil {
			return nil, err
		}
		samples = append(samples, ruled.Properties)
	}
	return contain(s, false, func(context.Context) (implied []migrate.Rule, _ error) {
		for _, sample := range samples {
			if len(sample) == 0 {
				continue
			}
			for _, r := range s.Upgrader.Reshape(s.entry.Type, plain(sample)) {
				if !slices.ContainsFunc(implied, func(have migrate.Rule) bool { return have.String() == r.String() }) {
					implied = append(implied, r.OnlyInputs())
				}
			}
		}
		return implied, nil
	})
}

// translateNews prepares the new inputs of a Diff or an Update. They are not always checked inputs: refresh,
// and the search for dependents before a delete-before-replace, pass stored ones. Left alone, those would
// look like a change.
func (s *step) translateNews() error {
	if err := s.settleAssumption(); err != nil {
		return err
	}
	areStored := !s.noted.Checked && sameWhereKnown(s.given.inputs, s.given.news)
	var ruleCtx rule.Context
	if areStored {
		ruleCtx = s.inputContext()
	}
	ruled, err := s.apply(s.inputRules, rule.Inputs, s.now.news, ruleCtx)
	if err != nil {
		return err
	}
	s.now.news = ruled.Properties
	if areStored {
		s.followUpgraded()
	}
	return nil
}

// sameWhereKnown reports whether news is stored, but for top-level values that are unknown.
func sameWhereKnown(stored, news resource.PropertyMap) bool {
	for key, v := range news {
		if old, present := stored[key]; !present || !value.Equal(old, v) && !v.ContainsUnknowns() {
			return false
		}
	}
	return len(news) == len(stored)
}

// followUpgraded gives stored inputs that stand in for new ones the values that an upgrader made of
// them. Upgraders never see inputs, so only the outputs have those.
func (s *step) followUpgraded() {
	var edits []rule.Assignment
	for _, key := range s.migration.Upgraded {
		given, upgraded := s.now.news[key], s.now.outputs[key]
		movedHere := value.IsNull(given) && s.wasInput(upgraded)
		changedHere := !value.IsNull(given) && value.Equal(given, s.given.outputs[key])
		if movedHere || changedHere {
			edits = append(edits, rule.Assignment{Path: rule.Path{string(key)}, Value: upgraded})
		}
	}
	s.now.inputs, s.now.news = rule.Edit(s.now.inputs, edits), rule.Edit(s.now.news, edits)
}

// wasInput reports whether an output is what some stored input gave under another name.
func (s *step) wasInput(output resource.PropertyValue) bool {
	for key := range s.now.inputs {
		if !value.IsBlank(output) && value.Equal(s.given.outputs[key], output) &&
			!value.Equal(s.now.outputs[key], output) {
			return true
		}
	}
	return false
}
