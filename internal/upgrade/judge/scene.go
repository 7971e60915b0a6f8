package judge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A scene is what was observed, resource by resource.
type scene struct {
	observed.Stack
	subjects []*subject
	byURN    map[resource.URN]*subject
	// entries has the stored resources that do not await deletion.
	entries   map[resource.URN]observed.Entry
	shifts    shifts
	isUpgrade bool
}

// A subject is one resource in the preview: the engine's gravest step, and its provider's word if there is one.
type subject struct {
	pulumicli.Step
	*observed.Outcome
	urn    resource.URN
	stored observed.Entry
	// isDeclared is set if any of its steps shows that the program has it.
	isDeclared bool
	part       *plan.Resource
}

func newScene(seen observed.Stack) *scene {
	sc := &scene{Stack: seen, byURN: map[resource.URN]*subject{}, entries: map[resource.URN]observed.Entry{}}
	for _, r := range seen.Stored {
		if !r.Delete {
			sc.entries[r.URN] = r
		}
	}
	for _, step := range seen.Preview.Steps {
		sc.add(step)
	}
	// A preview that fails ends before it shows all that was judged.
	for _, urn := range slices.Sorted(maps.Keys(seen.Preview.Outcomes)) {
		if sc.byURN[urn] == nil {
			sc.add(pulumicli.Step{Op: apitype.OpSame, URN: urn})
		}
	}
	for _, s := range sc.subjects {
		s.stored = sc.entries[cmp.Or(s.OldState.URN, s.urn)]
		s.part = &plan.Resource{URN: s.urn, StoredURN: s.stored.URN, Position: seen.Preview.Positions[s.urn]}
		if s.stored.URN == "" {
			s.part.Presence = plan.Absent
		}
	}
	sc.shifts = sc.findShifts()
	sc.isUpgrade = sc.hasUpgrade()
	return sc
}

// add notes a step. A replacement has several, and a copy that awaits deletion one of its own.
func (sc *scene) add(step pulumicli.Step) {
	s := sc.byURN[step.URN]
	if s == nil {
		s = &subject{Step: step, urn: step.URN, Outcome: sc.Preview.Outcomes[step.URN]}
		sc.byURN[step.URN], sc.subjects = s, append(sc.subjects, s)
	}
	declared := s.NewState
	if plan.IsGraver(step.Op, s.Op) {
		s.Step = step
	}
	if s.NewState.URN == "" {
		s.NewState = declared
	}
	s.isDeclared = s.isDeclared || step.NewState.URN != ""
}

func (s *subject) isReplaced() bool { return plan.IsGraver(s.Op, apitype.OpDelete) }

func (s *subject) isProvider() bool { return providers.IsProviderType(s.urn.Type()) }

func (s *subject) isComponent() bool { return s.NewState.URN != "" && !s.NewState.Custom }

func (s *subject) failed() bool { return s.Outcome != nil && s.Failure != "" }

func (s *subject) migrates() bool { return s.Outcome != nil && s.Failure == "" && s.Stale }

func (s *subject) changesID() bool { return s.migrates() && s.Planned.ID != s.Stored.ID }

// isUpdated matches a real update in place.
func (s *subject) isUpdated() bool {
	if s.Op != apitype.OpUpdate || s.isComponent() || s.isProvider() {
		return false
	}
	return s.Outcome == nil || !s.failed() && !s.Unchanged
}

// isTroubled matches a resource that exists, and that would change or fail.
func (s *subject) isTroubled() bool { return s.failed() || s.isUpdated() || s.isReplaced() }

func (s *subject) diff(paths []string) plan.Diff {
	return plan.Diff{Paths: paths, Sides: replacement.Sides{
		Inputs: s.Migrated.Inputs, Outputs: s.Migrated.Outputs, Program: s.Program, News: s.Checked,
	}}
}

// ancestors lists all that a resource depends on, the nearest first.
func (sc *scene) ancestors(direct []resource.URN) (found []*subject) {
	seen := map[resource.URN]bool{}
	for queue := slices.Clone(direct); len(queue) > 0; queue = queue[1:] {
		if s := sc.byURN[queue[0]]; s != nil && !seen[s.urn] {
			seen[s.urn] = true
			found = append(found, s)
			queue = append(queue, s.NewState.Dependencies...)
		}
	}
	return found
}

// Replays says which further runs of the program the judge needs: those for [observed.Stack] After and Before.
func Replays(seen observed.Stack) (after, before bool) {
	sc := newScene(seen)
	isTroubled := slices.ContainsFunc(sc.subjects, (*subject).isTroubled)
	mayBlock := isTroubled && len(sc.shifts.movedIDs) > 0 || len(seen.Others) > 0
	before = mayBlock || len(sc.shifts.all) > 0 && slices.ContainsFunc(sc.subjects, sc.componentDiffers)
	isNew := func(s *subject) bool { return s.stored.URN == "" && !s.isProvider() }
	isDeleted := func(s *subject) bool { return s.Op == apitype.OpDelete && !s.isProvider() }
	mayHideResources := slices.ContainsFunc(sc.subjects, isDeleted) && slices.ContainsFunc(sc.subjects, (*subject).isUpdated)
	return mayHideResources || before && (isTroubled || slices.ContainsFunc(sc.subjects, isNew)), before
}

// after is what the program gives on migrated state. With no real change, the first preview has shown that.
func (sc *scene) after() *observed.Registrations { return cmp.Or(sc.After, &sc.Preview.Registrations) }
