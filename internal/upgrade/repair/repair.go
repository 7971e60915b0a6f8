// Package repair works out what a resource becomes in an upgrade. It has four steps, and each runs only if those
// before it leave an error, a change or a lost value:
//
//  1. the declared rules and the provider's upgraders, on all of the stored state (upgraders.go, labels.go);
//  2. the moves that the schemas leave no doubt about (moves.go);
//  3. one read of the cloud (read.go), and the stored inputs of which outputs are hashes (inputs.go);
//  4. a guess, and only to avoid a replacement, an error or a lost value (guess.go).
//
// The provider's Check and Diff judge each step, and none may leave the resource worse. The program can confirm a
// value, but is never its source.
package repair

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// A Subject is one resource to migrate.
type Subject struct {
	Migrator migrator.Migrator
	Proposal migrator.Proposal
	// New is the release that the program uses.
	New Release
	// Old gives the release that wrote the state. It is called only when that matters, and may give the zero value.
	Old func() Release
	// Rises means that the resource goes to a higher version of its provider, or to another type.
	Rises bool
	// Advisory lets a guess silence an update in place too. The result is then advice for a provider's author, and
	// must not be stored.
	Advisory bool
	// IsSecret, if set, finds a copy of secret config, which has no mark when a provider makes a default of it.
	IsSecret func(resource.PropertyValue) bool
}

// A Release is what can be known of one version of a provider.
type Release struct {
	// Schema is nil if there is none.
	Schema *schema.PackageSpec
	// Upstream is nil if the provider cannot be asked.
	Upstream Upstream
}

// An Upstream answers for the Terraform provider behind a bridge.
type Upstream interface {
	SchemaVersion(ctx context.Context, urn resource.URN, stored migrate.State) (version int, known bool)
	// Describe returns outputs with a delta, or nil.
	Describe(ctx context.Context, token tokens.Type, outputs resource.PropertyMap) resource.PropertyMap
}

// A Repair is something that was done to a resource's state, as a rule. It holds no value from state or a read.
type Repair struct {
	Rule rule.Rule
	// Assumed means that it is a guess.
	Assumed bool
	// Unless says when the rule would be wrong, if no condition can rule that out.
	Unless string
}

// A Result is what becomes of a resource. Plan is empty if the trial has an error.
type Result struct {
	*migrator.Trial
	Plan    migrator.Plan
	Repairs []Repair
	// Caused has the inputs that differ because of the upgrade.
	Caused []Difference
	// Orphans are stored inputs that the program has lost without a word.
	Orphans []Orphan
	// NoObject means that a read has found nothing.
	NoObject bool
	// Overwritten has the outputs of unlabelled state that the upgraders replace.
	Overwritten []resource.PropertyKey
	// Unhashed has the outputs that get the stored input in place of its hash.
	Unhashed []resource.PropertyKey

	search *search
}

// A Difference is an input that the program has not changed, and that the new version would change.
type Difference struct {
	Path rule.Path
	// Present is what the object has, and Wanted what the provider gives a new one. Each is null if it is not known.
	Present, Wanted resource.PropertyValue
}

// Find takes a resource through the steps.
func Find(ctx context.Context, subject Subject) Result {
	s := newSearch(ctx, subject)
	s.runUpgraders()
	s.decideLabel()
	s.moveBySchema()
	s.decideLabel() // the upgraders may have failed on a shape that is mended now
	s.read()
	s.unhash()
	s.guess()
	if s.readErr != nil && s.readFrom.failed() && !s.best.failed() {
		s.read() // the provider could not take the state before the guess
	}
	return s.result()
}

// Moves lists the moves and changes of shape that the schema makes certain, or that the proposal's new inputs
// confirm. It asks the provider nothing, so it also lists those that the provider could do without.
func Moves(ctx context.Context, subject Subject) []Repair {
	subject.Proposal.RulesOnly = true
	s := newSearch(ctx, subject)
	return s.findMoves(true)
}

func (s *search) result() Result {
	trial := *s.best.Trial
	r := Result{Trial: &trial, Repairs: s.best.repairs, NoObject: s.noObject(), search: s}
	if r.Err = s.obstacle(); r.Err != nil {
		return r
	}
	r.Plan = s.best.plan()
	r.Plan.State.Outputs = s.settleMisfits(s.best)
	if s.Rises {
		r.dropOldMarkers()
	}
	r.Caused = s.caused()
	r.Orphans = s.orphans()
	r.Overwritten = s.overwritten()
	r.Unhashed = s.unhashed
	return r
}

func (r *Result) dropOldMarkers() {
	inputs := r.Plan.State.Inputs
	if !r.Plan.Stale {
		inputs = r.Stored.Inputs
	}
	if cleaned, removed := withoutOldMarkers(inputs, r.News); removed {
		r.Plan.State.Inputs = cleaned
		r.Plan.Stale = true
	}
}

// RulesSuffice reports whether the repairs, as declared rules, do what the steps did.
func (r Result) RulesSuffice() bool {
	s := r.search
	if r.Err != nil || s.best == s.stored {
		return true
	}
	if slices.ContainsFunc(r.Repairs, func(repair Repair) bool { return repair.Unless != "" }) {
		return false
	}
	proposal := s.Proposal
	proposal.Rules = Rules(r.Repairs)
	return s.best.isLike(newAttempt(s.ctx, s.Migrator.Try(s.ctx, proposal), recipe{}))
}

// Rules is the rules of some repairs.
func Rules(repairs []Repair) (chain rule.Chain) {
	for _, r := range repairs {
		chain = append(chain, r.Rule)
	}
	return chain
}
