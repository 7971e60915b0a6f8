package repair

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// runUpgraders is the first step. The declared rules and the upgraders have run in the first attempt, but a released
// bridge may have hidden some of the state from them.
func (s *search) runUpgraders() { s.best = s.withAllInView(s.stored) }

// withAllInView tries an attempt again with a delta, if its state has none and that can matter.
func (s *search) withAllInView(plain *attempt) *attempt {
	stored := plain.Ruled
	version, isBridged := plain.schemaVersion()
	if !isBridged || plain.Rejected || s.New.Upstream == nil || stored.Outputs.HasValue(bridgestate.DeltaKey) {
		return plain
	}
	// With a delta the bridge takes unlabelled state for version 0, which is for decideLabel to say.
	if version > 0 && bridgestate.IsUnlabelled(stored.Outputs) {
		return plain
	}
	hidesValues := len(s.shape.misfits(stored)) > 0
	if !hidesValues && (!s.Rises || !s.needsRepair(plain)) {
		return plain
	}
	described := plain.recipe
	described.described = true
	a := s.try(described)
	// What upgraders make of the exact state is right, even if it shows a change.
	isExact := hidesValues && plain.isBehind(stored.Outputs) && !a.isHarmful()
	if a.isBetterThan(plain) || (isExact || !a.failed() && !a.isWorseThan(plain)) && !a.isLike(plain) {
		return a
	}
	if !a.failed() {
		s.upgradersSawAll = true
	}
	return plain
}

// describe gives outputs a delta: by the release that wrote them if that can be had, and else by the new one.
func (s *search) describe(outputs resource.PropertyMap) resource.PropertyMap {
	for _, upstream := range []Upstream{s.Old().Upstream, s.New.Upstream} {
		if upstream == nil {
			continue
		}
		if described := upstream.Describe(s.ctx, s.stored.Type, outputs); described != nil {
			return described
		}
	}
	return outputs
}
