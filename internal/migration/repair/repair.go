// Package repair finds the rules that an upgrade lacks. It makes candidates from the stored state, the new schema
// and the program, and keeps one only on evidence. The provider's Check and Diff are the judge.
//
// The program's input can confirm a repair, but is never the source of a value.
package repair

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// A Repair is a rule that was found. It holds no value from state or from a read.
type Repair struct {
	// Rule is one line of YAML, as a rule file has it.
	Rule string
	// Assumed means that its value is the provider's default, which nothing has confirmed.
	Assumed bool
	// Unless is the condition that no rule can express, if it has one.
	Unless string

	// holds checks, for another resource, evidence that depends on more than its shape.
	holds func(*search, *attempt) bool
}

// Summary is the rule as the reasons of a plan name it.
func (r Repair) Summary() string {
	chain, _ := compile([]string{r.Rule}) // it has run
	return chain[0].String()
}

// A Result is the best that was found for a resource. Plan is empty if the trial has an error.
type Result struct {
	*migration.Trial
	Plan    migration.Plan
	Repairs []Repair
	Notes   []string
}

// A Finder searches for the resources of one provider process. It may be used concurrently.
type Finder struct {
	layer *migration.Layer
	// spec is nil if the provider has no schema. Then there is no search.
	spec func() *schema.PackageSpec

	mu        sync.Mutex
	solutions map[string]*solution // by shape and by what the provider says without repairs
	// complete has the solutions that left no change, by shape alone.
	complete sync.Map
}

// A solution is what the first of some like resources found, for the others to confirm.
type solution struct {
	once    sync.Once
	repairs []Repair
	notes   []string
	score   score
	// shared is false if a read has decided against a repair, since another resource's may not.
	shared bool
}

// NewFinder makes a finder. It calls spec once, when it first needs it.
func NewFinder(layer *migration.Layer, spec func() *schema.PackageSpec) *Finder {
	return &Finder{layer: layer, spec: sync.OnceValue(spec), solutions: map[string]*solution{}}
}

// Find tries a proposal, and looks for repairs if that leaves an error, a change, or state that does not fit.
func (f *Finder) Find(ctx context.Context, proposal migration.Proposal) Result {
	s := &search{ctx: ctx, layer: f.layer, proposal: proposal}
	f.solve(s)
	result := Result{Trial: s.best.Trial, Repairs: s.best.repairs, Notes: s.notes}
	if result.Err == nil {
		result.Plan, result.Err = s.best.plan()
	}
	if result.Err == nil && s.spec != nil {
		result.Err = s.vetLosses()
		result.Notes = slices.Concat(s.notes, s.noteOverwritten())
	}
	return result
}

// Moves lists the moves and changes of shape that the schema makes certain, or that the proposal's new inputs
// confirm. It asks the provider nothing, so it also lists those that the provider could do without.
func (f *Finder) Moves(ctx context.Context, proposal migration.Proposal) []Repair {
	s := &search{ctx: ctx, layer: f.layer, proposal: proposal}
	s.lookOffline(f.spec())
	return s.moves
}

// lookOffline applies the declared rules and finds the moves. It reports whether the schema has the type.
func (s *search) lookOffline(spec *schema.PackageSpec) bool {
	offline := s.proposal
	offline.RulesOnly = true
	s.base = &attempt{Trial: s.layer.Try(s.ctx, offline)}
	if !s.useSchema(spec) {
		return false
	}
	s.moves = s.findMoves()
	return true
}

func (f *Finder) solve(s *search) {
	shape := ""
	if s.lookOffline(f.spec()) {
		shape = s.shape()
	}
	// That saves the trial without repairs, which may crash the provider.
	if known, found := f.complete.Load(shape); found && s.adopt(known.(*solution)) {
		return
	}
	s.base = s.try(nil)
	if s.best = s.base; s.spec == nil || !s.isWorthwhile() {
		return
	}
	signature := fmt.Sprintf("%s %q %v", shape, slices.Sorted(slices.Values(rpc.DifferingKeys(s.base.Diff))), s.base.score)
	f.mu.Lock()
	known := f.solutions[signature]
	if known == nil {
		known = &solution{}
		f.solutions[signature] = known
	}
	f.mu.Unlock()

	first := false
	known.once.Do(func() {
		first = true
		s.run()
		known.repairs, known.notes, known.score = s.best.repairs, s.notes, s.best.score
		known.shared = !s.proposal.Cloud.WasRead() || s.best.Unchanged()
		if s.best.Unchanged() && len(known.repairs) > 0 {
			f.complete.Store(shape, known)
		}
	})
	if solved := first || known.shared && s.adopt(known); !solved {
		s.run()
	}
}

// adopt confirms a like resource's solution for this one.
func (s *search) adopt(known *solution) bool {
	a := s.base
	if len(known.repairs) > 0 {
		a = s.try(known.repairs)
	}
	fails := func(r Repair) bool { return r.holds != nil && !r.holds(s, a) }
	if a.score != known.score || slices.ContainsFunc(known.repairs, fails) {
		return false
	}
	s.best, s.notes = a, known.notes
	return true
}

// shape is equal for resources that have the same candidates, and the same evidence apart from a read.
func (s *search) shape() string {
	kindsIn := func(m resource.PropertyMap) []string {
		var kinds []string
		eachLeaf(nil, resource.NewProperty(m), func(keys string, v resource.PropertyValue) {
			kinds = append(kinds, fmt.Sprint(keys, " ", value.TypeOf(v), isZero(v)))
		})
		slices.Sort(kinds)
		return slices.Compact(kinds)
	}
	t := s.base
	return fmt.Sprintf("%s %q %q %q %q %v %v", t.Type, kindsIn(t.Ruled.Outputs), s.givenKeys(t), kindsIn(t.Program),
		rulesOf(s.moves), bridgestate.IsUnlabelled(t.Ruled.Outputs), t.StoredVersion())
}

func rulesOf(repairs []Repair) (rules []string) {
	for _, r := range repairs {
		rules = append(rules, r.Rule)
	}
	return rules
}
