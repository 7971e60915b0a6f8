package checks

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

// searchRepairs asks for those that `stateshim upgrade --no-read` would make. That command has a program that was
// adapted to the new schema. Here the inputs must first be moved, and only the provider's own migration can confirm
// where to.
func searchRepairs(t target, program resource.PropertyMap) []repair.Repair {
	state, _ := migrated(t, t.kit.newProcess()) // an error leaves the schema as the only evidence
	repairs := followOutputs(t, program, state.Outputs)
	if len(repairs) == 0 {
		evidence := fitting(programOf(state.Outputs), t.schema.outputMisfits)
		maps.Copy(evidence, fitting(program, t.schema.inputMisfits))
		repairs = repair.Moves(t.kit.ctx, toRepair(t, evidence))
	}
	// Here state is from an older release, so a higher version means that upstream has restarted its numbering.
	if t.isAhead() {
		relabel := rule.Rule{Kind: rule.SchemaVersion, Version: t.kit.schemaVersion(t.urn.Type())}
		repairs = append(repairs, repair.Repair{Rule: relabel.If(rule.Condition{Test: rule.Newer})})
	}
	if moved, ok := t.withRules(repair.Rules(repairs)); ok {
		t = moved
		program, _ = upgradedProgram(t) // the search reports an error
	}
	return append(repairs, repair.Find(t.kit.ctx, toRepair(t, program)).Repairs...)
}

func toRepair(t target, program resource.PropertyMap) repair.Subject {
	p, proposal := propose(t, program)
	return repair.Subject{
		Migrator: p.layer.Migrator, Proposal: proposal, New: repair.Release{Schema: t.kit.spec},
		Rises: true, Advisory: true,
	}
}

// followOutputs has each input follow its output, where an upgrader has moved that. Upgraders never see inputs.
func followOutputs(t target, program, upgraded resource.PropertyMap) (repairs []repair.Repair) {
	for _, m := range t.schema.inputMisfits(program) {
		last := len(m.Path) - 1
		parent := m.Path[:last:last]
		before := firstObjectAt(t.stored.Outputs, parent)
		moves := slices.DeleteFunc(value.Moves(before, firstObjectAt(upgraded, parent)), func(move value.Move) bool {
			return m.Path[last] != string(move.From) || !value.IsBlank(before[move.To])
		})
		if len(moves) == 1 {
			rename := rule.Renaming(m.Path, append(parent, string(moves[0].To))).On(rule.Inputs)
			asStored := rule.Condition{Test: rule.Is, Path: m.Path, Type: value.TypeOf(m.Value)}
			repairs = append(repairs, repair.Repair{Rule: rename.If(asStored)})
		}
	}
	return repairs
}

// firstObjectAt takes the first item for each wildcard. It is nil if no object is there.
func firstObjectAt(m resource.PropertyMap, pattern rule.Path) resource.PropertyMap {
	path := slices.Clone(pattern)
	for i, step := range path {
		if step == rule.Wildcard {
			path[i] = 0
		}
	}
	v, _ := value.Unwrap(value.Get(m, path))
	object, _ := v.V.(resource.PropertyMap)
	return object
}
