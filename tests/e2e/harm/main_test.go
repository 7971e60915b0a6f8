// Package harm checks, on the real engine, that the shim is never worse than no shim. Its providers have
// the bad habits of real ones, and each test has the bare provider for its control.
package harm

import (
	"testing"

	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	toolchain *acmetest.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain, stateshim = t, t.Stateshim })
}
