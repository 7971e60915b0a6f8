package repair

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

func (s *search) mayHaveSkippedUpgraders() bool {
	if !bridgestate.IsUnlabelled(s.base.Ruled.Outputs) {
		return false
	}
	version, _ := s.base.SchemaVersion()
	return version > 0
}

// takeAsOld has the upgraders run on unlabelled state, if a value shows that it is old.
func (s *search) takeAsOld() {
	if !s.mayHaveSkippedUpgraders() {
		return
	}
	misfits, condition := s.misfits(migrate.State{Outputs: s.base.Ruled.Outputs}), ""
	if len(misfits) > 0 {
		condition = ", " + misfits[0].condition()
	}
	r := Repair{Rule: fmt.Sprintf("{schemaVersion: 0, when: {schemaVersion: 0%s}}", condition), holds: (*search).provesOld}
	a := s.with(r)
	differences := s.differences(a)
	switch {
	case a.Err != nil && s.base.Err == nil && len(misfits) > 0:
		s.notes = append(s.notes, "has no schema version and looks old, but the provider's upgraders fail on it. "+
			"If they are needed, declare a `schemaVersion` rule for 0, and rules that give them what they expect")
	case len(differences) == 0:
	case len(misfits) > 0 && s.provesOld(a):
		s.best = a
	default:
		s.proposal.Cloud.Forget() // it was read under an ID that is not confirmed
		s.notes = append(s.notes, fmt.Sprintf("has no schema version, so the provider skips its upgraders, which would "+
			"change %s. Nothing shows whether they should run; if the state is old, declare a `schemaVersion` rule for 0",
			differences[0]))
	}
}

// differences lists the outputs that an attempt plans otherwise than the base does.
func (s *search) differences(a *attempt) []resource.PropertyKey {
	if a.Err != nil {
		return nil
	}
	plan, err := a.plan()
	if err != nil {
		return nil
	}
	stored := s.base.Ruled.Outputs
	without := stored
	if s.base.Err == nil {
		if base, err := s.base.plan(); err == nil {
			without = base.State.Outputs
		}
	}
	// If the base has changed a value that fits, the upgraders ran there too. They need not be deterministic.
	misfits := s.misfits(migrate.State{Outputs: stored})
	return slices.DeleteFunc(value.NewsKeys(without, plan.State.Outputs), func(key resource.PropertyKey) bool {
		return !value.Equal(stored[key], without[key]) && !isAmong(key, misfits)
	})
}

func isAmong(key resource.PropertyKey, misfits []misfit) bool {
	return slices.ContainsFunc(misfits, func(m misfit) bool { return rule.Root(m.Path) == key })
}

// provesOld reports whether the upgraders' result fits, and the program or a read confirms all else that they changed.
func (s *search) provesOld(a *attempt) bool {
	if a.Err != nil {
		return false
	}
	plan, err := a.plan()
	if err != nil || len(s.misfits(migrate.State{Outputs: plan.State.Outputs})) > 0 {
		return false
	}
	stored, after := s.base.Ruled, plan.State.Outputs
	misfits := s.misfits(stored)
	unconfirmed := slices.DeleteFunc(value.NewsKeys(stored.Outputs, after), func(key resource.PropertyKey) bool {
		isGiven := key != bridgestate.IDKey && a.Program.HasValue(key) && value.Equal(a.Program[key], after[key])
		return isGiven || isAmong(key, misfits)
	})
	if len(unconfirmed) == 0 && plan.State.ID == stored.ID {
		return true
	}
	read, err := a.Read(s.ctx)
	return err == nil && read.ID == plan.State.ID && !slices.ContainsFunc(unconfirmed, func(key resource.PropertyKey) bool {
		return key != bridgestate.IDKey && !value.Equal(read.Outputs[key], after[key])
	})
}

// The Plugin Framework's two ways to say that it has no upgrader for a version.
var noUpgrader = regexp.MustCompile(`without an UpgradeState|implementation for version`)

// takeAsCurrent labels state with no version as current, if it fails as it is and fits so.
func (s *search) takeAsCurrent() {
	// If a declared rule has changed the state, that rule may be what fails.
	stored, ruled := s.base.Stored, s.base.Ruled
	isAsStored := stored.ID == ruled.ID && len(value.ChangedKeys(stored.Outputs, ruled.Outputs)) == 0
	if s.best.Err == nil || !isAsStored || s.base.StoredVersion() != 0 || len(s.misfits(ruled)) > 0 {
		return
	}
	version, _ := s.base.SchemaVersion()
	r := Repair{Rule: fmt.Sprintf("{schemaVersion: %d, when: {schemaVersion: 0}}", version)}
	if !noUpgrader.MatchString(s.best.Err.Error()) {
		r.Unless = "the state really is of version 0"
	}
	if version > 0 {
		s.keepIfBetter(r)
	}
}

// noteOverwritten warns where an upgrader replaces a value of unlabelled state, which may have been current.
func (s *search) noteOverwritten() (notes []string) {
	stored := s.best.Ruled.Outputs
	if !bridgestate.IsUnlabelled(stored) {
		return nil
	}
	plan, _ := s.best.plan() // it has succeeded
	version, _ := bridgestate.Version(plan.State.Outputs)
	for _, key := range value.NewsKeys(stored, plan.State.Outputs) {
		before, _ := value.Unwrap(stored[key])
		after, _ := value.Unwrap(plan.State.Outputs[key])
		if version > 0 && key != bridgestate.IDKey && before.IsString() && after.IsString() && !isZero(before) {
			notes = append(notes, fmt.Sprintf("has no schema version, so the provider's upgraders run, and replace %s. "+
				"If the state is current, keep it with a `schemaVersion` rule for %d", key, version))
		}
	}
	return notes
}
