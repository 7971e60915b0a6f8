package differential

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// A fate is what becomes of the resource that has made an object, when another is to adopt that.
type fate int

const (
	stays fate = iota
	staysAllowed
	isRenamed
	isDeleted
	isForgotten
	// isForgottenForTwo has two new resources ask for the object.
	isForgottenForTwo
	fateCount
)

// A claim is an object, its maker and the entry that would adopt it.
type claim struct {
	name string
	// changesID means that the new release knows the object by another ID.
	changesID bool
	fate      fate
}

// drawClaims has every fate with both kinds of ID. The names decide the order in which the engine takes them.
func drawClaims(seed uint64) (claims []claim) {
	random := rand.New(rand.NewPCG(seed, 22))
	for i, lot := range random.Perm(2 * int(fateCount)) {
		claims = append(claims, claim{fmt.Sprint("c", i), lot%2 == 0, fate(lot / 2)})
	}
	return claims
}

func (c claim) resource() engine.Resource {
	if c.changesID {
		return programs.Resource("service_principal", engine.Map{"name": c.name})
	}
	return programs.Resource("variable", engine.Map{"name": c.name})
}

func (c claim) id() string {
	if c.changesID {
		return acme.PrincipalPrefix + acme.UUID(c.name)
	}
	return "{name}"
}

func (c claim) claimants() []string {
	if c.fate == isForgottenForTwo {
		return []string{c.name + "-new", "also-" + c.name}
	}
	return []string{c.name + "-new"}
}

// adoptionOf gives the new program, its move file, and the flags.
func adoptionOf(t *testing.T, claims []claim, isMade func(claim) bool) (p engine.Program, flags []string) {
	p.Release = acme.New
	entries := []string{"version: 1\nmoves:"}
	for _, c := range claims {
		switch {
		case c.fate == stays || !isMade(c):
			p = p.With(c.name, c.resource())
		case c.fate == staysAllowed:
			p = p.With(c.name, c.resource())
			flags = append(flags, "--allow", c.name)
		case c.fate == isRenamed:
			p = p.With("moved-"+c.name, c.resource())
			entries = append(entries, fmt.Sprintf("{from: %s, to: moved-%[1]s}", c.name))
		case c.fate == isDeleted:
			flags = append(flags, "--allow", c.name)
		default:
			entries = append(entries, fmt.Sprintf("{from: %s, forget: true, when: {type: '%s'}}", c.name, c.resource().Type))
		}
		for _, name := range c.claimants() {
			if isMade(c) {
				p = p.With(name, c.resource())
				entries = append(entries, fmt.Sprintf("{adopt: %s, id: '%s'}", name, c.id()))
			}
		}
	}
	return p, append(flags, "--moves", engine.TempFile(t, "moves.yaml", strings.Join(entries, "\n- ")))
}

func TestAdoptTakesNoObjectThatAnotherManages(t *testing.T) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	chosen := seeds()
	if isSample() {
		chosen = []uint64{1, 2}
	}
	for _, seed := range chosen {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			s, err := toolchain.NewStack()
			require.NoError(t, err)
			require.NoError(t, acmetest.InstallReleases(s, acme.Plugin{Kind: acme.Kinds()[seed%3]}))
			tryClaims(t, s, cmp.Or(*otherBuild, stateshim), drawClaims(seed))
		})
	}
}

func tryClaims(t *testing.T, s *engine.Stack, stateshim string, claims []claim) {
	old := engine.Program{Release: acme.Old}
	for _, c := range claims {
		old = old.With(c.name, c.resource())
	}
	s.MustWrite(t, old)
	s.Up(t)
	upgrade := func(isMade func(claim) bool) *report.Stack {
		p, flags := adoptionOf(t, claims, isMade)
		s.MustWrite(t, p)
		var stdout bytes.Buffer
		var all report.Report
		cmd := s.Tool(stateshim, append([]string{"upgrade", "--yes", "--json"}, flags...)...)
		cmd.Stdout = &stdout
		result := s.MustObserve(t, cmd)
		require.NoError(t, json.Unmarshal(stdout.Bytes(), &all), result.Output)
		t.Log("\n" + all.Plan() + all.Result())
		assert.Empty(t, result.Writes())
		return all.Stacks[0]
	}

	blocked := upgrade(func(claim) bool { return true }).Blocked
	isFree := func(c claim) bool { return c.fate == isForgotten }
	for _, c := range claims {
		for _, name := range c.claimants() {
			isRefused := slices.ContainsFunc(blocked, func(f *report.Finding) bool {
				return f.URN.Name() == name && strings.Contains(f.What, "manages the object")
			})
			assert.Equal(t, !isFree(c), isRefused, "%s of %+v", name, c)
		}
	}

	// With one resource for each object, plain Pulumi has nothing to do and deletes each once.
	require.Equal(t, report.Upgraded, upgrade(isFree).Status)
	assert.Empty(t, s.Up(t).Writes())
	assert.Len(t, s.Succeeds(t, "destroy", "--skip-preview").Writes(), len(claims))
	assert.Empty(t, s.Objects(t))
}
