// Package secrets is a property test: whatever an upgrader does with a secret, no call gives its text back
// unmarked, and none loses it. It calls real plugin processes through the engine's own client, which strips
// and restores marks as the engine does.
package secrets

import (
	"flag"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the random vaults")
	rounds = flag.Int("rounds", 1, "how many random vaults to make for each kind of secret and action")

	toolchain *acmetest.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain, stateshim = t, t.Stateshim })
}
