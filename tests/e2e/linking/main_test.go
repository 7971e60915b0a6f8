// Package linking tests the ways in which a provider's maintainers link the shim, on the real Pulumi engine.
package linking

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	toolchain *acmetest.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain, stateshim = t, t.Stateshim })
}

func newStack(t *testing.T) *engine.Stack {
	t.Helper()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	return s
}

func run(t *testing.T, s *engine.Stack, args ...string) engine.Result { return s.Try(t, args...) }

func succeeds(t *testing.T, s *engine.Stack, args ...string) engine.Result {
	return s.Succeeds(t, args...)
}

func export(t *testing.T, s *engine.Stack) engine.State { return s.MustExport(t) }
