package repair

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// decideLabel says which schema version state with no label has. SDKv2 would take it for current, and the Plugin
// Framework for version 0. Either can be wrong, and an upgrader must run exactly once.
func (s *search) decideLabel() {
	base := s.best
	current, _ := base.schemaVersion()
	if current == 0 || base.Rejected || base == s.labelled {
		return
	}
	if !bridgestate.IsUnlabelled(base.Ruled.Outputs) {
		// Version 0 is never written out, so this may be state from before the provider kept versions.
		if base.StoredVersion() == 0 && lacksUpgrader(base) && len(s.shape.misfits(base.Ruled)) == 0 {
			s.best = s.try(base.with(labelAsCurrent(current, true)))
		}
		return
	}
	s.labelled, s.undecided = base, nil
	chosen := s.chooseLabel(current)
	switch {
	case chosen == nil:
		s.undecided = fmt.Errorf("its state has no schema version, and nothing shows whether the provider's upgraders "+
			"have run on it. Declare a `schemaVersion` rule: for 0 if they have not, and for %d if they have", current)
	case !chosen.isLike(base):
		s.best = chosen
	}
}

// chooseLabel returns nil if nothing decides.
func (s *search) chooseLabel(current int) *attempt {
	stored := s.best.Ruled
	misfits := s.shape.misfits(stored)
	written, isKnown := 0, false
	if old := s.Old().Upstream; old != nil {
		written, isKnown = old.SchemaVersion(s.ctx, s.best.URN, stored)
	}
	asOld := s.withAllInView(s.try(s.best.with(labelAsOld(written, misfits))))
	if isKnown && (!asOld.failed() || len(misfits) > 0) {
		return asOld
	}

	asCurrent := s.try(s.best.with(labelAsCurrent(current, lacksUpgrader(asOld))))
	fitsAsCurrent := len(misfits) == 0 && !asCurrent.failed()
	fitsAsOld := !asOld.failed() && len(s.unplaced(asOld)) == 0
	switch {
	case fitsAsOld && (!fitsAsCurrent || onlyAdds(asOld)):
		return asOld
	case len(misfits) > 0 && asOld.mends(asCurrent) && len(s.lost(asOld)) == 0: // the upgraders have used what did not fit
		return asOld
	case lacksUpgrader(asOld) && len(misfits) == 0, s.Advisory && fitsAsCurrent && asOld.failed():
		return asCurrent
	case asOld.isLike(asCurrent), s.Advisory:
		return s.best
	}
	return s.labelByReading(asOld, asCurrent)
}

// The Plugin Framework's two ways to say that it has no upgrader for a version.
var noUpgrader = regexp.MustCompile(`without an UpgradeState|implementation for version`)

func lacksUpgrader(a *attempt) bool { return a.failed() && noUpgrader.MatchString(a.err().Error()) }

func label(version int) rule.Rule {
	return rule.Rule{Kind: rule.SchemaVersion, Version: version}.If(rule.Condition{Test: rule.AtVersion})
}

func labelAsOld(version int, misfits []misfit) Repair {
	if len(misfits) == 0 {
		return Repair{Rule: label(version), Unless: "unlabelled state is current"}
	}
	return Repair{Rule: label(version).If(misfits[0].condition())}
}

func labelAsCurrent(version int, cannotBeOld bool) Repair {
	if cannotBeOld {
		return Repair{Rule: label(version)}
	}
	return Repair{Rule: label(version), Unless: "the state really is of version 0"}
}

// onlyAdds reports whether the upgraders have run, and left every stored value as it is.
func onlyAdds(a *attempt) bool {
	stored, plan := a.Ruled, a.plan()
	isStored := func(key resource.PropertyKey) bool { return !value.IsNull(stored.Outputs[key]) }
	return (a.Unchanged() || !a.isBehind(plan.Upgraded)) && plan.State.ID == stored.ID &&
		!slices.ContainsFunc(visiblyDiffering(stored.Outputs, plan.Upgraded), isStored)
}

// labelByReading reads the object as old state and as current state, and so under both its IDs. It returns nil if
// that does not decide.
func (s *search) labelByReading(asOld, asCurrent *attempt) *attempt {
	read := func(a *attempt) (migrate.State, error) {
		defer s.Proposal.Cloud.Forget() // its label is not confirmed
		if a.failed() {
			return migrate.State{}, errors.New("the provider cannot take that state")
		}
		return a.Read(s.ctx)
	}
	fromOld, oldErr := read(asOld)
	fromCurrent, currentErr := read(asCurrent)
	stored, upgraded := asOld.Ruled, asOld.plan()
	changesID := upgraded.State.ID != stored.ID
	switch {
	case oldErr == nil && currentErr != nil && (changesID || asCurrent.failed()):
		return asOld
	case currentErr == nil && oldErr != nil && changesID: // also if the upgraders fail
		return asCurrent
	case oldErr != nil || currentErr != nil:
		return nil
	}
	// An echo shows nothing, so each read counts only where it contradicts the state that it was given.
	var isOld, isCurrent bool
	for _, key := range visiblyDiffering(stored.Outputs, upgraded.Upgraded) {
		isOld = isOld || value.Equal(fromCurrent.Outputs[key], upgraded.Upgraded[key])
		isCurrent = isCurrent || value.Equal(fromOld.Outputs[key], stored.Outputs[key])
	}
	switch {
	case isOld == isCurrent:
		return nil
	case isOld:
		return asOld
	}
	return asCurrent
}

// overwritten lists the texts of unlabelled state that the upgraders replace.
func (s *search) overwritten() []resource.PropertyKey {
	stored := s.stored.Ruled.Outputs
	planned := s.best.plan().State.Outputs
	if version, _ := bridgestate.Version(planned); version == 0 || !bridgestate.IsUnlabelled(stored) || s.best.take != nil {
		return nil
	}
	return slices.DeleteFunc(value.VisiblyChangedKeys(stored, planned), func(key resource.PropertyKey) bool {
		areTexts := value.TypeOf(stored[key]) == "string" && value.TypeOf(planned[key]) == "string"
		return !areTexts || value.IsBlank(stored[key]) || key == bridgestate.IDHolder(s.stored.Type, planned)
	})
}
