package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

const (
	typeCount  = 8
	groupCount = 16
	// The first steps run once, bare: a deployment, and an update after its state has been aged.
	sharedSteps   = 2
	comparedSteps = 3
)

// A history is a provider and all that happens to one stack. It follows from the seed alone.
// The bare old release can carry out every step, since the cloud after a failed `up` depends on timing.
type history struct {
	seed             uint64
	provider         habits.Provider
	explicitProvider bool
	steps            []step
}

// A step is one `pulumi up`, with what happens before it.
type step struct {
	groups  []group
	release habits.Release
	// upgrades is set on the first step with the new release.
	upgrades bool
	refresh  bool
	// targets are indexes of groups. Without any, the whole stack is updated.
	targets []int
	// aging is by logical name.
	aging  map[string]aging
	drifts []drift
}

// An aging makes a resource's state look as an older bridge wrote it.
type aging struct {
	dropsDelta, dropsVersion bool
	// rotation moves the elements of each set by that many places.
	rotation int
}

// A drift is a change made outside Pulumi, to every object with a name.
type drift struct{ name, attribute, value string }

// A dealer makes the random choices of one history.
type dealer struct {
	*rand.Rand
	provider habits.Provider
	serial   int
}

func (d *dealer) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d *dealer, choices ...T) T { return choices[d.IntN(len(choices))] }

// fresh returns a word that the history has not used.
func (d *dealer) fresh(stem string) string {
	d.serial++
	return fmt.Sprint(stem, d.serial)
}

func drawHistory(seed uint64) history {
	d := &dealer{Rand: rand.New(rand.NewPCG(seed, 0))}
	// Kinds take turns, so that any three seeds in a row cover them.
	kinds := []habits.Kind{habits.Native, habits.SDKv2, habits.Framework}
	d.provider.Kind = kinds[seed%uint64(len(kinds))]
	for range typeCount {
		d.provider.Types = append(d.provider.Types, d.drawType())
	}
	h := history{seed: seed, provider: d.provider, explicitProvider: d.oneIn(4)}

	first := step{release: habits.Old}
	for index := range groupCount {
		first.groups = append(first.groups, d.drawGroup(index))
	}
	h.steps = []step{first}
	// The last place is past the end, which leaves a history with nothing to migrate.
	upgradeAt := sharedSteps + pick(d, 0, 0, 1, comparedSteps)
	for i := 1; i < sharedSteps+comparedSteps; i++ {
		h.steps = append(h.steps, d.drawStep(h.steps[i-1], i < sharedSteps, i == upgradeAt))
	}
	return h
}

// upgradeStep is the index of the first step with the new release, or -1.
func (h history) upgradeStep() int {
	return slices.IndexFunc(h.steps, func(s step) bool { return s.upgrades })
}

func (d *dealer) drawType() habits.Type {
	t := habits.Type{
		Name: d.fresh("type"),
		ID: pick(d, habits.UniqueID, habits.UniqueID, habits.SharedID, habits.SharedID,
			habits.MutableID, habits.MutableID, habits.NoneID, habits.MissingID),
		Change:          pick(d, habits.Unchanged, habits.RaisesVersion, habits.AddsURL, habits.RenamesEndpoint),
		Version:         d.IntN(3),
		Adopts:          d.oneIn(2),
		DeletesFirst:    d.oneIn(5),
		BlanksPassword:  d.oneIn(3),
		RefusesToShrink: d.oneIn(8),
	}
	if t.ID == habits.UniqueID && d.oneIn(2) {
		t.Change = habits.PrefixesID
	}
	return t
}

func (d *dealer) drawStep(previous step, shared, upgrades bool) step {
	s := step{release: previous.release, upgrades: upgrades, refresh: !shared && d.oneIn(4)}
	if upgrades {
		s.release = habits.New
	}
	if shared {
		s.aging = d.drawAging(previous.groups)
	}
	// The engine refuses targets while a default provider changes its version.
	if !shared && !upgrades && d.oneIn(4) {
		s.targets = slices.Sorted(slices.Values(d.Perm(groupCount)[:groupCount/2]))
	}
	for _, g := range previous.groups {
		if d.oneIn(2) {
			drifted := drift{pick(d, g.things...).name, pick(d, "ip", "ip", "note"), d.fresh("drifted")}
			s.drifts = append(s.drifts, drifted)
		}
		s.groups = append(s.groups, d.edited(g, s))
	}
	return s
}

func (s step) isTargeted() bool { return s.targets != nil }

func (s step) reaches(group int) bool { return !s.isTargeted() || slices.Contains(s.targets, group) }

// drawAging spares state that could not be migrated afterwards without a declared rule.
func (d *dealer) drawAging(groups []group) map[string]aging {
	if d.provider.Kind == habits.Native {
		return nil
	}
	all := map[string]aging{}
	for _, g := range groups {
		for _, t := range g.things {
			// Without a delta, the bridge drops the old name before the upgrader sees it.
			a := aging{dropsDelta: d.oneIn(2) && t.kind.Change != habits.RenamesEndpoint, dropsVersion: d.oneIn(4)}
			// SDKv2 state with neither counts as current, so no upgrader would run.
			if d.provider.Kind == habits.SDKv2 && t.kind.Change.Visible() && (a.dropsVersion || t.kind.Version == 0) {
				a.dropsDelta = false
			}
			if a.dropsDelta {
				a.rotation = d.IntN(3)
			}
			all[t.logicalName] = a
		}
	}
	return all
}
