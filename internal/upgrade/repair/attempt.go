package repair

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/value"
)

// A recipe is what to do to a resource's state, besides the declared rules and the upgraders.
type recipe struct {
	repairs   []Repair
	described bool
	take      *migrator.Take
}

func (r recipe) with(more ...Repair) recipe {
	r.repairs = slices.Concat(r.repairs, more)
	return r
}

// An attempt is a recipe, and what the provider says to it.
type attempt struct {
	*migrator.Trial
	recipe
	schemaVersion func() (version int, isBridged bool)
	// planned costs calls if the trial has found a change, so it runs only when needed.
	planned func() (migrator.Plan, error)
}

func newAttempt(ctx context.Context, trial *migrator.Trial, r recipe) *attempt {
	return &attempt{
		Trial: trial, recipe: r,
		schemaVersion: func() (int, bool) { return trial.Migration.SchemaVersion(ctx) },
		planned:       sync.OnceValues(func() (migrator.Plan, error) { return trial.Plan(ctx) }),
	}
}

func (a *attempt) err() error {
	if a.Err != nil {
		return a.Err
	}
	_, err := a.planned()
	return err
}

func (a *attempt) failed() bool { return a.err() != nil }

// plan is empty if the attempt has failed.
func (a *attempt) plan() (plan migrator.Plan) {
	if a.Err == nil {
		plan, _ = a.planned()
	}
	return plan
}

// outputs is what the rules and the take make of the stored outputs.
func (a *attempt) outputs() resource.PropertyMap { return a.take.Into(a.Ruled.Outputs) }

// isBehind reports whether the provider's upgraders are still to run on outputs that are labelled.
func (a *attempt) isBehind(outputs resource.PropertyMap) bool {
	label, _ := bridgestate.Version(outputs) // one that is malformed has failed the trial
	current, _ := a.schemaVersion()
	return label < current && !bridgestate.IsUnlabelled(outputs)
}

func (a *attempt) roots() []resource.PropertyKey { return value.Roots(a.Diff.Differing) }

// isEdited reports whether the program gives an input otherwise than it did.
func (a *attempt) isEdited(root resource.PropertyKey) bool {
	stored, gives := a.Migrated.Inputs, a.Program[root]
	if gives.ContainsUnknowns() {
		return true
	}
	return !value.Equal(withoutDefaults(stored)[root], gives) && !value.Equal(stored[root], a.News[root])
}

// A weight is how much of a diff is in one property.
type weight struct{ replacing, differing int }

func (w weight) compare(other weight) int {
	return cmp.Or(cmp.Compare(w.replacing, other.replacing), cmp.Compare(w.differing, other.differing))
}

func (a *attempt) weight(root resource.PropertyKey) weight {
	count := func(paths []string) (n int) {
		for _, path := range paths {
			if slices.Contains(value.Roots([]string{path}), root) {
				n++
			}
		}
		return n
	}
	return weight{count(a.Diff.Replacing), count(a.Diff.Differing)}
}

func (a *attempt) replaces(root resource.PropertyKey) bool { return a.weight(root).replacing > 0 }

// isWorseThan reports whether a has an error, a replacement or a change that b has not. One that mends an error or a
// replacement is not, whatever updates that was hiding.
func (a *attempt) isWorseThan(b *attempt) bool {
	switch {
	case a.failed() || b.failed():
		return !b.failed()
	case len(a.Diff.Replacing) == 0 && len(b.Diff.Replacing) > 0:
		return false
	case b.Unchanged():
		return !a.Unchanged()
	}
	return slices.ContainsFunc(a.roots(), func(root resource.PropertyKey) bool {
		return a.weight(root).compare(b.weight(root)) > 0
	})
}

func (a *attempt) isBetterThan(b *attempt) bool {
	return !a.isWorseThan(b) && b.isWorseThan(a) || a.mends(b)
}

// mends reports whether a has neither an error nor a replacement, and b has one.
func (a *attempt) mends(b *attempt) bool { return !a.isHarmful() && b.isHarmful() }

func (a *attempt) isHarmful() bool { return a.failed() || len(a.Diff.Replacing) > 0 }

// isLessHarmfulThan is [attempt.isBetterThan] with no regard for updates in place.
func (a *attempt) isLessHarmfulThan(b *attempt) bool {
	return !a.failed() && (b.failed() || len(a.Diff.Replacing) < len(b.Diff.Replacing))
}

// isLike reports whether two attempts lead to the same step and the same values.
func (a *attempt) isLike(b *attempt) bool {
	x, y := a.plan().State, b.plan().State
	return !a.failed() && !b.failed() && !a.isWorseThan(b) && !b.isWorseThan(a) &&
		x.ID == y.ID && len(visiblyDiffering(x.Outputs, y.Outputs)) == 0
}
