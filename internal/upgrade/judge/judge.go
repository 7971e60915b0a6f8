// Package judge makes the plan of `stateshim upgrade` from what its previews have shown. It is a pure function: it
// runs nothing, writes nothing and makes no sentences.
package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// Options are what the user has asked for.
type Options struct {
	// Moves may be nil.
	Moves   *moves.Set
	Allowed observed.Allowance
	// SavesRules has it check that the repairs would work as a rule file.
	SavesRules bool
	// Protect has every delete and replacement block, also in a stack with no upgrade.
	Protect bool
}

type judge struct {
	*scene
	Options
	// state is the stack's export.
	state *export.Export
	plan  *plan.Plan

	renames renames
	// forgotten has the resources that the move file forgets.
	forgotten map[resource.URN]moves.Forgotten
	// blockedBy leads from a blocked resource to itself, or to the one that its trouble comes from.
	blockedBy map[resource.URN]resource.URN
}

// Plan judges a stack. It does not change state, which is that stack's export.
func Plan(state *export.Export, seen observed.Stack, o Options) (*plan.Plan, error) {
	j := &judge{scene: newScene(seen), Options: o, state: state, plan: &plan.Plan{}, blockedBy: map[resource.URN]resource.URN{}}
	if err := j.findForgotten(state); err != nil {
		return nil, err
	}
	j.findRenames()
	j.judgeProviders()
	forgotten := j.judgeForgotten()
	for _, s := range j.subjects {
		if !forgotten[s] && s.part.Verdict != plan.Blocked && !j.judgeRename(s) && !j.judgeObject(s) {
			j.judge(s)
		}
		j.plan.Resources = append(j.plan.Resources, s.part)
	}
	j.plan.Versions = j.versionChanges()
	j.noteStack()
	if j.SavesRules {
		j.vetSharedRules()
	}
	if j.plan.IsBlocked() || j.Preview.Failed {
		j.plan.Blames = j.blamedStacks()
		return j.plan, nil
	}
	if err := j.planMoves(state); err != nil {
		return nil, err
	}
	j.dropUnusedProviders()
	return j.plan, nil
}

func (j *judge) judge(s *subject) {
	j.noteSearch(s)
	isAllowed := j.Allowed.Has(s.urn)
	s.part.Next, s.part.Edits = s.nextStep(), s.programEdits()
	switch cause := j.blocker(s); {
	case cause != nil && j.isOrdinary(s, cause):
		s.part.Verdict = plan.Left
		s.part.Cause = cause
	case cause != nil && (!isAllowed || s.isReplacedByItsProvider()):
		j.block(s, cause)
	case isAllowed:
		s.part.Verdict = plan.Allowed
		s.part.Cause = cause
		s.part.MayFail = s.failed()
	default:
		s.part.Cause = j.realChange(s)
		if s.part.Cause != nil {
			s.part.Verdict = plan.Left
		}
		s.part.Changes = slices.Concat(s.part.Changes, s.migration(), j.componentChanges(s))
		j.noteAdvice(s)
	}
}

// realChange is what is left for `pulumi up`, if anything is.
func (j *judge) realChange(s *subject) plan.Cause {
	switch {
	case s.isProvider() && providers.IsDefaultProvider(s.urn), s.part.Presence == plan.Added:
		return nil
	case s.Op == apitype.OpCreate || s.Op == apitype.OpImport:
		return plan.Creates{Op: s.Op}
	case s.Outcome != nil && !s.Unchanged:
		return j.update(s)
	case len(s.stored.InitErrors) > 0:
		return plan.Retries{}
	case s.isUpdated():
		return plan.Updates{}
	}
	return nil
}

// nextStep is the engine's, but for the update by which the planner shows a program the migrated state.
func (s *subject) nextStep() apitype.OpType {
	switch {
	case (s.isProvider() || s.isComponent()) && !s.isReplaced() && s.Op != apitype.OpDelete:
		return ""
	case s.Op == apitype.OpUpdate && !s.isUpdated() && len(s.stored.InitErrors) == 0:
		return apitype.OpSame
	}
	return s.Op
}

func (j *judge) block(s *subject, cause plan.Cause) {
	s.part.Verdict = plan.Blocked
	s.part.Cause = cause
	s.part.BlockedBy = j.rootOfTrouble(s)
	j.blockedBy[s.urn] = cmp.Or(s.part.BlockedBy, s.urn)
}

// rootOfTrouble finds the blocked resource that all of this one's trouble comes from, if there is one.
func (j *judge) rootOfTrouble(s *subject) resource.URN {
	first := func(urns ...resource.URN) resource.URN {
		for _, urn := range urns {
			if root := j.blockedBy[urn]; root != "" {
				return root
			}
		}
		return ""
	}
	switch {
	case s.Op == apitype.OpDelete || s.Op == apitype.OpCreate:
		return ""
	case s.isReplacedByItsProvider() && !s.isProvider():
		return first(observed.ProviderOf(s.NewState))
	case s.failed():
		return first(s.NewState.Dependencies...)
	}
	root := first(slices.Concat(s.NewState.ReplaceWith, []resource.URN{s.NewState.DeletedWith})...)
	if root != "" && s.Outcome == nil {
		return root
	}
	keys := s.ReplaceReasons
	if !s.isReplaced() {
		keys = s.DiffReasons
	}
	for _, key := range keys {
		if root = first(s.NewState.PropertyDependencies[key]...); root == "" {
			return ""
		}
	}
	return root
}

// planMoves gives each resource the URN that the program has for it, by an alias or a move, and removes those that
// are forgotten.
func (j *judge) planMoves(state *export.Export) (err error) {
	var pairs []moves.Pair
	var created []apitype.ResourceV3
	for _, s := range j.subjects {
		if s.Op == apitype.OpCreate {
			created = append(created, s.NewState)
		} else if s.stored.URN != "" && s.NewState.URN != "" {
			pairs = append(pairs, moves.Pair{Old: s.stored.ResourceV3, New: s.NewState})
		}
	}
	var waiting []resource.URN
	j.plan.Moves, waiting = moves.ForPairs(pairs, created, slices.Sorted(maps.Keys(j.forgotten)))
	moving, err := moves.NewPlan(state, j.plan.Moves)
	if err != nil {
		return err
	}
	if len(j.plan.Moves.Moves) > 0 {
		j.plan.Moved = moving.Changes
	}
	return j.leaveToAliases(state, waiting, moving.URNs())
}

// leaveToAliases is for resources whose new parent does not exist yet. Each keeps its entry where that is, and the
// program's alias moves it in the next update.
func (j *judge) leaveToAliases(state *export.Export, waiting []resource.URN, moved map[resource.URN]resource.URN) error {
	byFile := map[resource.URN]resource.URN{}
	if j.Moves != nil && len(waiting) > 0 {
		if moving, err := moves.NewPlan(state, *j.Moves); err == nil { // else no program has run
			byFile = moving.URNs()
		}
	}
	for _, urn := range waiting {
		s := j.byURN[urn]
		if s.isProvider() || byFile[s.stored.URN] != "" {
			return fmt.Errorf("cannot move %s: its new parent does not exist yet; create that first", urn)
		}
		s.part.WaitsAt = cmp.Or(moved[s.stored.URN], s.stored.URN)
		if i := slices.Index(j.plan.Loads, urn); i >= 0 {
			j.plan.Loads[i] = s.part.WaitsAt
		}
	}
	return nil
}
