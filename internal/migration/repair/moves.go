package repair

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/heir"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// move keeps the moves unless they break what worked. They have their own evidence, so they may uncover a real
// change. An error that stays may have a second cause, which a later candidate removes.
func (s *search) move() {
	if len(s.moves) == 0 || s.best != s.base && s.best.Unchanged() && len(s.lost(s.best)) == 0 {
		return
	}
	a := s.with(s.moves...)
	if s.best.score.failed || a.score.beats(s.best.score) || !a.score.failed && len(s.lost(s.best)) > 0 {
		s.best = a
	}
}

// An option is one step towards a place for a misfit.
type option struct {
	rule string
	to   rule.Path
	// certain means that the schema leaves no other reading. Otherwise the program must confirm the result.
	certain bool
}

// A mover works out moves on a copy of the state, with no call to the provider.
type mover struct {
	*search
	// steps is how many more options may be tried.
	steps int
}

func (s *search) findMoves() (repairs []Repair) {
	m := &mover{search: s, steps: 500}
	rules, _, _ := m.fixAll(s.base.Ruled, nil, 0)
	for _, text := range rules {
		repairs = append(repairs, Repair{Rule: text})
	}
	return repairs
}

// fixAll moves the misfits that overlap a path, as far as it can. It fails if one is left that is not inside it.
func (m *mover) fixAll(state migrate.State, around rule.Path, depth int) (rules []string, _ migrate.State, ok bool) {
	givenUp := map[string]bool{}
	for ok = true; m.steps > 0; {
		all := m.misfits(state)
		i := slices.IndexFunc(all, func(f misfit) bool {
			return !givenUp[keysOf(f.Path)] && overlap(keysOf(f.Path), keysOf(around))
		})
		if i < 0 {
			return rules, state, ok
		}
		more, next, fixed := m.fix(state, all[i], depth)
		if fixed {
			rules, state = append(rules, more...), next
		} else {
			givenUp[keysOf(all[i].Path)] = true
			ok = ok && len(keysOf(all[i].Path)) > len(keysOf(around))
		}
	}
	return rules, state, false
}

func overlap(a, b string) bool { return a[:min(len(a), len(b))] == b[:min(len(a), len(b))] }

func (m *mover) fix(state migrate.State, f misfit, depth int) ([]string, migrate.State, bool) {
	const deepest = 8
	for _, o := range m.options(f) {
		if m.steps--; m.steps < 0 || depth > deepest {
			break
		}
		if f.only != "" {
			o.rule += ", only: " + string(f.only)
		}
		o.rule = "{" + o.rule + "}"
		chain, err := compile([]string{o.rule})
		if err != nil {
			continue
		}
		in, out, err := chain.ApplyBoth(state.Inputs, state.Outputs, rule.Context{ID: string(state.ID)})
		if err != nil || len(in.Changes)+len(out.Changes) == 0 {
			continue
		}
		moved := migrate.State{ID: state.ID, Inputs: in.Properties, Outputs: out.Properties}
		if inner, next, ok := m.fixAll(moved, o.to, depth+1); ok && (o.certain || m.confirms(next, o.to)) {
			if left := facts(next.Outputs, f.Path); f.isGone() && len(left) == 1 && left[keysOf(f.Path)] {
				inner = append(inner, fmt.Sprintf("{drop: %s, when: {empty: %[1]s}}", quoted(f.Path))) // an emptied block
			}
			return append([]string{o.rule}, inner...), next, true
		}
	}
	return nil, state, false
}

// confirms reports whether the program gives something at a path, and state has all of that.
func (m *mover) confirms(state migrate.State, path rule.Path) bool {
	given, stored := facts(m.base.Program, path), facts(state.Outputs, path)
	maps.Copy(stored, facts(state.Inputs, path))
	for fact := range given {
		if !stored[fact] {
			return false
		}
	}
	return len(given) > 0
}

func (m *mover) options(f misfit) []option {
	if f.isGone() {
		return m.renames(f)
	}
	have, path := value.TypeOf(f.Value), quoted(f.Path)
	var all []option
	add := func(certain bool, format string, args ...any) {
		all = append(all, option{fmt.Sprintf(format, args...), f.Path, certain})
	}
	_, named, isNamed := pschema.Referenced(m.spec, f.Type)
	if have == "list" && f.Want == "object" && !isNamed && !value.IsEmpty(f.Value) {
		first, _ := value.Unwrap(f.Value.ArrayValue()[0])
		fields, _ := first.V.(resource.PropertyMap)
		for _, key := range fields.StableKeys() {
			add(false, "keyBy: {path: %s, key: %s}", path, ruletext.Quote(string(key)))
		}
	}
	if text := ruletext.Reshape(value.PathString(f.Path), have, f.Want); text != "" {
		// A string may hold several values, and an upgrader may convert a scalar in its own way.
		add(f.Want == "list" && have == "object" && isListOfObjects(m, f) ||
			have == "list" && (isNamed || f.Want != "object"),
			"%s", text)
	}
	switch {
	case f.Want == "list" && have == "string":
		add(false, "split: {path: %s, separator: ','}", path)
	case f.Want == "list" && have == "object":
		add(false, "keys: %s", path)
	case f.Want == "object" && have != "list":
		for _, field := range slices.Sorted(maps.Keys(named.Properties)) {
			to := append(slices.Clip(f.Path), field)
			add(false, "%s, when: {%s}", ruletext.Rename(value.PathString(f.Path), value.PathString(to)), f.condition())
		}
		if f.Value.V == true {
			add(false, "set: {path: %s, value: {}}, when: {equals: {%[1]s: true}}", path)
		}
	}
	return all
}

func isListOfObjects(m *mover, f misfit) bool {
	if f.Type.Items == nil {
		return false
	}
	_, _, isNamed := pschema.Referenced(m.spec, *f.Type.Items)
	return isNamed
}

// renames lists the free places with a related name: for the value, or else for each of its fields.
func (m *mover) renames(f misfit) (all []option) {
	parent, name := f.Path[:len(f.Path)-1], f.Path[len(f.Path)-1].(string)
	add := func(from rule.Path, guesses []heir.Guess, least heir.Likeness) {
		for _, guess := range guesses {
			if guess.Likeness >= least && len(facts(f.Beside, guess.To)) == 0 {
				to := slices.Concat(parent, guess.To)
				certain := guess.Likeness == heir.SameName && len(from) == len(f.Path)
				all = append(all, option{ruletext.Rename(value.PathString(from), value.PathString(to)), to, certain})
			}
		}
	}
	add(f.Path, heir.Guesses(m.spec, name, f.Siblings), heir.Overlapping)
	block, _ := value.Unwrap(f.Value)
	fields, _ := block.V.(resource.PropertyMap)
	for _, key := range fields.StableKeys() {
		from := append(slices.Clip(f.Path), string(key))
		add(from, heir.Guesses(m.spec, name+"_"+string(key), f.Siblings), heir.SameWords)
		add(from, heir.Guesses(m.spec, string(key), f.Siblings), heir.SameWords)
	}
	return all
}
