package repair

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// mostTrials bounds the search for one resource.
const mostTrials = 40

// A search is the work on one resource.
type search struct {
	ctx      context.Context
	layer    *migration.Layer
	proposal migration.Proposal
	spec     *schema.PackageSpec
	resource schema.ResourceSpec

	// base has no repair, and best those that have been kept so far.
	base, best *attempt
	moves      []Repair
	notes      []string
	trials     int
}

// An attempt is a trial of some repairs.
type attempt struct {
	*migration.Trial
	repairs []Repair
	score   score
	// plan costs calls if the trial has found a change, so it is made only when needed.
	plan func() (migration.Plan, error)
}

// A score says how far the provider is from finding nothing to do.
type score struct {
	failed          bool
	replaces, diffs int
}

func (a score) beats(b score) bool {
	return !a.failed && (b.failed || a.replaces < b.replaces || a.replaces == b.replaces && a.diffs < b.diffs)
}

func (s *search) useSchema(spec *schema.PackageSpec) (known bool) {
	if spec != nil {
		if s.resource, known = spec.Resources[string(s.base.Type)]; known {
			s.spec = spec
		}
	}
	return known
}

func (s *search) isWorthwhile() bool {
	return !s.base.Unchanged() || len(s.lost(s.base)) > 0 || s.mayHaveSkippedUpgraders()
}

// run tries the kinds of candidate in the order of their evidence.
func (s *search) run() {
	s.best, s.notes = s.base, nil
	kinds := []func(){s.takeAsOld, s.takeAsCurrent, s.move, s.swapBlanks, s.read, s.swapBlanks, s.assumeDefaults}
	for _, kind := range kinds {
		kind()
	}
	// The first error is the one that a person can act on.
	if s.best.score.failed && !s.proposal.Cloud.FoundNothing() {
		s.best = s.base
	}
}

// with tries more repairs after those that have been kept.
func (s *search) with(more ...Repair) *attempt { return s.try(slices.Concat(s.best.repairs, more)) }

// keepIfBetter keeps more repairs if they shrink the diff.
func (s *search) keepIfBetter(more ...Repair) bool {
	if len(more) == 0 || s.trials >= mostTrials {
		return false
	}
	a := s.with(more...)
	if a.score.beats(s.best.score) {
		s.best = a
	}
	return s.best == a
}

func (s *search) try(repairs []Repair) *attempt {
	s.trials++
	proposal, a := s.proposal, &attempt{repairs: repairs}
	var err error
	if proposal.Rules, err = compile(rulesOf(repairs)); err != nil {
		failed := *s.base.Trial // the base has no repair to compile
		failed.Err = err
		a.Trial = &failed
	} else {
		a.Trial = s.layer.Try(s.ctx, proposal)
	}
	count := func(keys []string) int { return len(slices.Compact(slices.Sorted(slices.Values(keys)))) }
	if a.plan, a.score.failed = sync.OnceValues(a.Plan), a.Err != nil; a.Err == nil && !a.Unchanged() {
		a.score.replaces, a.score.diffs = count(rpc.ReplacingKeys(a.Diff)), 1+count(rpc.DifferingKeys(a.Diff))
	}
	return a
}

// compiled caches chains by their text. Like resources ask for the same ones.
var compiled sync.Map

// compile reads rules as a rule file would, so that what is reported is exactly what ran.
func compile(rules []string) (rule.Chain, error) {
	if len(rules) == 0 {
		return nil, nil
	}
	const token = "any:index:Type"
	text := "version: 1\nresources:\n  " + token + ":\n    rules:\n      - " + strings.Join(rules, "\n      - ")
	parse, _ := compiled.LoadOrStore(text, sync.OnceValues(func() (rule.Chain, error) {
		set, err := migrate.Parse("a repair", []byte(text))
		chain := rule.ChainOf(set.Resources[token].Rules)
		for i := range chain {
			chain[i].Origin = ""
		}
		return chain, err
	}))
	return parse.(func() (rule.Chain, error))()
}
