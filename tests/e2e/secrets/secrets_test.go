package secrets

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// firstCalls are the ways in which the new release can first meet a vault's old state.
var firstCalls = []struct {
	name string
	call func(*trial) error
}{
	{"state-only update", func(r *trial) error { return r.up("") }},
	{"update", func(r *trial) error { return r.up("edited") }},
	{"partial failure", func(r *trial) error { return failedHalfWay(r.up(acme.Unstable)) }},
	{"refresh", (*trial).refresh},
}

// failedHalfWay turns the expected error of an unstable vault into success, and success into an error.
func failedHalfWay(err error) error {
	switch {
	case err == nil:
		return errors.New("the call should have failed")
	case strings.Contains(err.Error(), "never became ready"):
		return nil
	}
	return err
}

// A bench has both releases running on one cloud.
type bench struct {
	kind      acme.Kind
	old, next *process
	// released means that the bridge logs an upgrader's error itself, which has a test of its own.
	released bool
	random   *rand.Rand
}

// newBench starts the new release "linked", "released" (behind `stateshim run`) or "bare".
func newBench(t *testing.T, kind acme.Kind, mode string) bench {
	t.Helper()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	next := acme.Plugin{Kind: kind, Release: acme.New}
	var wrapper []string
	switch mode {
	case "linked":
		next.Shim, next.RuleFile = true, acme.VaultRules
	case "released":
		rules := filepath.Join(t.TempDir(), "rules.yaml")
		require.NoError(t, os.WriteFile(rules, []byte(acme.VaultRules), 0o600))
		wrapper = []string{stateshim, "run", "--rules", rules, "--"}
	}
	return bench{
		kind:     kind,
		old:      start(t, s, acme.Plugin{Kind: kind, Release: acme.Old}),
		next:     start(t, s, next, wrapper...),
		released: mode == "released",
		random:   rand.New(rand.NewPCG(*seed, 0)),
	}
}

// stale returns a trial of the new release on a vault that the old one has made.
func (b bench) stale(t *testing.T, v vault) *trial {
	t.Helper()
	r := &trial{t: t, vault: v, provider: b.old}
	require.NoError(t, r.create(acme.Old))
	require.Empty(t, r.leaks, "the old state must be sound")
	r.provider = b.next
	return r
}

// eachVault runs a subtest for random vaults of every hiding and action. They are drawn before the subtest
// starts, so that -run does not change them.
func (b bench) eachVault(t *testing.T, name string, actions []acme.Action, test func(*testing.T, vault) *trial) {
	for _, h := range hidings {
		for _, action := range actions {
			for range *rounds {
				v := newVault(b.random, h, action)
				t.Run(fmt.Sprintf("%s/%s/%s", name, h.name, action), func(t *testing.T) {
					b.next.newLines(t) // short secrets recur, so earlier lines do not count
					r := test(t, v)
					for _, line := range b.next.newLines(t) {
						if !b.released || !strings.Contains(line, acme.Refusal) {
							r.inspect("the log", line)
						}
					}
					assert.Empty(t, r.leaks)
				})
			}
		}
	}
}

func TestNoCallRevealsOrLosesASecret(t *testing.T) {
	t.Parallel()
	for _, kind := range []acme.Kind{acme.SDKv2, acme.Framework} {
		for _, mode := range []string{"linked", "released"} {
			t.Run(fmt.Sprintf("%s/%s", kind, mode), func(t *testing.T) {
				t.Parallel()
				b := newBench(t, kind, mode)
				for _, first := range firstCalls {
					b.eachVault(t, first.name, actions, func(t *testing.T, v vault) *trial {
						return b.live(t, v, first.call)
					})
				}
				b.eachVault(t, "delete", actions, b.destroy)
				b.eachVault(t, "create", []acme.Action{"none"}, b.createUnstable)
				assert.NotEmpty(t, b.next.host.Lines(), "no log line came to be searched")
			})
		}
	}
}

// live migrates a vault with one call. Marks must then also last through later calls, in random order.
func (b bench) live(t *testing.T, v vault, first func(*trial) error) *trial {
	r := b.stale(t, v)
	err := first(r)
	if !v.migratable() {
		assert.Error(t, err)
		return r
	}
	require.NoError(t, err)
	// The Plugin Framework bridge hands back no state with an error, so the old state stays.
	if r.note != acme.Unstable || b.kind == acme.SDKv2 {
		assert.Empty(t, r.lost(), "after the first call")
	}
	later := []func() error{r.refresh, func() error { return r.up("later") }}
	if v.updatesFirst {
		slices.Reverse(later)
	}
	for _, call := range later {
		require.NoError(t, call())
		assert.Empty(t, r.lost(), "after a later call")
	}
	return r
}

// destroy deletes a vault that was never migrated. State that cannot be migrated may stop that or not.
func (b bench) destroy(t *testing.T, v vault) *trial {
	r := b.stale(t, v)
	if err := r.delete(); v.migratable() {
		assert.NoError(t, err)
	}
	return r
}

// createUnstable has nothing to migrate, but the shim must restore the marks that the engine would have.
func (b bench) createUnstable(t *testing.T, v vault) *trial {
	r := &trial{t: t, vault: v, provider: b.next}
	require.NoError(t, r.create(acme.New))
	assert.Empty(t, r.lost())

	r.id, r.inputs, r.note = r.id+"-unstable", nil, acme.Unstable
	require.NoError(t, failedHalfWay(r.create(acme.New)))
	if b.kind == acme.SDKv2 {
		assert.Empty(t, r.lost(), "in the partial failure")
	}
	return r
}

// This is the control: the trials do see a leak where there is one.
func TestBareProviderRevealsWhatItsUpgraderHandles(t *testing.T) {
	t.Parallel()
	b := newBench(t, acme.SDKv2, "bare")
	for _, h := range hidings {
		for _, action := range actions {
			r := b.stale(t, newVault(b.random, h, action))
			err := r.up("edited")
			assert.Equal(t, action == acme.Refuse, err != nil, "%s, %s: %v", h.name, action, err)
			assert.Contains(t, strings.Join(r.leaks, "\n"), "gives "+r.handled(), "%s, %s", h.name, action)
		}
	}
}
