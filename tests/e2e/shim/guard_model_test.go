package shim

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
)

// A claim is a resource of a model: an object, and a detail that can be edited.
type claim struct {
	kind, name, detail string
	deletesFirst       bool
}

// declare returns the resource, its object's key, and the attribute that holds the detail, if one does.
func (c claim) declare() (r engine.Resource, key, attribute string) {
	switch c.kind {
	case "label":
		return label(c.name, c.detail), "repo:" + c.name, "color"
	case "attachment":
		return attachment(c.name), "ci:" + c.name, ""
	case "membership":
		if c.detail < "d5" {
			return membership(strings.ToUpper(c.name)), c.name, ""
		}
		return membership(c.name), c.name, ""
	case "protection":
		return protection(c.name, c.detail), c.name, "level"
	}
	return valued(c.kind, c.name, c.detail), c.name, "value"
}

// A model is a program, by logical name. No two of its resources claim one object.
type model map[string]claim

// mutate makes one random change. Names are few, so one resource often takes over another's object.
func (m model) mutate(random *rand.Rand) {
	kinds := []string{"label", "variable", "secret", "attachment", "membership", "protection"}
	some := func(prefix string, n int) string { return fmt.Sprint(prefix, random.IntN(n)) }
	kind := kinds[random.IntN(len(kinds))]
	name, other := some(kind, 7), some(kind, 7)
	fresh := claim{kind, some("o", 7), some("d", 10), random.IntN(3) == 0}
	free := !slices.ContainsFunc(slices.Collect(maps.Values(m)), func(c claim) bool { return c.kind == kind && c.name == fresh.name })
	old, exists := m[name]
	displaced, taken := m[other]
	switch action := random.IntN(6); {
	case !exists || action == 0:
		if free {
			m[name] = fresh
		}
	case action == 1:
		delete(m, name)
	case action == 2:
		old.detail = fresh.detail
		m[name] = old
	case taken:
		m[name], m[other] = displaced, old
	default:
		delete(m, name)
		m[other] = old
	}
}

func TestCloudHoldsWhatRandomProgramsDeclare(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		parallel(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, m, random, kept := empty.open(t, guarding), model{}, rand.New(rand.NewPCG(seed, 0)), 0
			for round := range 5 {
				for range 60 {
					m.mutate(random)
				}
				resources, want := engine.Resources{}, []string{}
				for name, c := range m {
					r, key, _ := c.declare()
					r.Options = engine.Map{"deleteBeforeReplace": c.deletesFirst}
					resources[name], want = r, append(want, c.kind+" "+key)
				}
				s.write(declaring(resources))
				kept += strings.Count(s.up("--parallel=16").Output, keptNotice)
				require.ElementsMatch(t, want, s.objects(), "round %d", round)
				for name, c := range m {
					if _, key, attribute := c.declare(); attribute != "" {
						object, err := s.Cloud.Peek(c.kind, key)
						require.NoError(t, err)
						require.Equal(t, c.detail, object[attribute], "%s in round %d", name, round)
					}
				}
			}
			require.Positive(t, kept, "no program needed the guard")
		})
	}
}
