package repair

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// moveBySchema is the second step. Its moves are certain, so they may uncover a real change to a value that was lost.
// An error that stays may have a second cause, which a later step removes.
func (s *search) moveBySchema() {
	start := s.best
	if start.Unchanged() && len(s.lost(start)) == 0 {
		return
	}
	moves := s.findMoves(false)
	if len(moves) == 0 {
		return
	}
	a := s.withAllInView(s.try(start.with(moves...)))
	if !a.isWorseThan(start) || !a.failed() && len(s.lost(a)) < len(s.lost(start)) {
		s.best = a
	}
}

// A mover works out moves on a copy of the state, with no call to the provider.
type mover struct {
	*search
	// guessing allows moves that the schemas do not make certain.
	guessing bool
	// steps is how many more options may be tried.
	steps int
}

// A route is some moves, and the state that they lead to.
type route struct {
	repairs []Repair
	state   migrate.State
}

func (s *search) findMoves(guessing bool) []Repair {
	m := &mover{search: s, guessing: guessing, steps: 500}
	state := s.best.Ruled
	state.Outputs = s.best.outputs()
	found, _ := m.fixAll(state, nil, 0)
	return found.repairs
}

// fixAll moves the misfits that overlap a path, as far as it can. It fails if one is left that is not inside it.
func (m *mover) fixAll(state migrate.State, around rule.Path, depth int) (found route, ok bool) {
	found.state, ok = state, true
	for givenUp := map[string]bool{}; m.steps > 0; {
		all := m.shape.misfits(found.state)
		i := slices.IndexFunc(all, func(f misfit) bool {
			return !givenUp[keysOf(f.Path)] && overlap(keysOf(f.Path), keysOf(around))
		})
		if i < 0 {
			return found, ok
		}
		if more, fixed := m.fix(found.state, all[i], depth); fixed {
			found = route{append(found.repairs, more.repairs...), more.state}
		} else {
			givenUp[keysOf(all[i].Path)] = true
			ok = ok && len(keysOf(all[i].Path)) > len(keysOf(around))
		}
	}
	return found, false
}

func overlap(a, b string) bool { return a[:min(len(a), len(b))] == b[:min(len(a), len(b))] }

// fix finds the one place for a misfit. It fails if a rival fits as well.
func (m *mover) fix(state migrate.State, f misfit, depth int) (best route, fixed bool) {
	var chosen option
	for _, o := range m.options(f) {
		if fixed && (chosen.certain || o.likeness < chosen.likeness || len(o.rule.Path) != len(chosen.rule.Path)) {
			break
		}
		found, fits := m.follow(state, f, o, depth)
		if fits && fixed && keysOf(o.to) != keysOf(chosen.to) && slices.Equal(o.rule.Path, chosen.rule.Path) {
			return route{}, false
		}
		if fits && !fixed {
			best, chosen, fixed = found, o, true
		}
	}
	return best, fixed
}

// follow takes an option, and then whatever makes its result fit.
func (m *mover) follow(state migrate.State, f misfit, o option, depth int) (found route, fits bool) {
	const deepest = 8
	m.steps--
	if m.steps < 0 || depth > deepest || !o.certain && !m.guessing {
		return route{}, false
	}
	chain := rule.Chain{o.rule.On(f.only)}
	if _, err := chain.Validate(false); err != nil {
		return route{}, false
	}
	in, out, err := chain.ApplyBoth(state.Inputs, state.Outputs, rule.Context{ID: string(state.ID)})
	if err != nil || len(in.Changes)+len(out.Changes) == 0 {
		return route{}, false
	}
	found, fits = m.fixAll(migrate.State{ID: state.ID, Inputs: in.Properties, Outputs: out.Properties}, o.to, depth+1)
	if !fits || !o.certain && !m.isPlausible(state, found.state, f, o.to) {
		return route{}, false
	}
	found.repairs = slices.Insert(found.repairs, 0, Repair{Rule: chain[0], Assumed: !o.certain})
	if left := facts(found.state.Outputs, f.Path); f.isGone() && len(left) == 1 && left[keysOf(f.Path)] {
		emptied := rule.Rule{Kind: rule.Drop, Path: f.Path}.If(rule.Condition{Test: rule.Empty, Path: f.Path})
		found.repairs = append(found.repairs, Repair{Rule: emptied})
	}
	return found, true
}

// isPlausible judges a guessed move. An input moves only if the program gives that value there, or cannot say because
// it ignores the place. An output moves only to one that is empty after the read. None moves against the read.
func (m *mover) isPlausible(before, after migrate.State, f misfit, to rule.Path) bool {
	e, wasRead := m.evidenceAt(to)
	given := facts(m.best.Program, to)
	if len(given) > 0 {
		stored := facts(after.Outputs, to)
		maps.Copy(stored, facts(after.Inputs, to))
		isUnconfirmed := func(fact string) bool { return !stored[fact] }
		return !wasRead && !slices.ContainsFunc(slices.Collect(maps.Keys(given)), isUnconfirmed)
	}
	if !f.isGone() || !areSiblings(f.Path, to) || m.oldShape().has(to) || m.hasRivalSource(before, f, to) {
		return false
	}
	if f.isInput {
		return !wasRead && (m.isIgnored(f.Path) || m.isIgnored(to))
	}
	staysEmpty := m.readFrom != nil && m.readErr == nil && (!wasRead || value.IsBlank(e.read))
	return staysEmpty && !m.shape.takes(rule.Root(to))
}

func (m *mover) isIgnored(path rule.Path) bool {
	return slices.ContainsFunc(m.Proposal.Resource.IgnoreChanges, func(text string) bool {
		ignored, err := resource.ParsePropertyPath(text)
		return err == nil && len(ignored) > 0 && rule.Within(path, ignored)
	})
}

// hasRivalSource reports whether another value with no place has as good a claim to a name.
func (m *mover) hasRivalSource(state migrate.State, f misfit, to rule.Path) bool {
	claim := heir.Compare(lastName(f.Path), lastName(to))
	return slices.ContainsFunc(m.shape.misfits(state), func(other misfit) bool {
		return other.isGone() && keysOf(other.Path) != keysOf(f.Path) && areSiblings(other.Path, to) &&
			heir.Compare(lastName(other.Path), lastName(to)) >= claim
	})
}
