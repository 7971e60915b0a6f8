// Package harm checks, on the real engine, that the shim is never worse than no shim. Its providers have
// the bad habits of real ones, and each test has the bare provider for its control.
package harm

import (
	"log"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/engine"
)

var (
	toolchain *engine.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	var err error
	if toolchain, stateshim, err = engine.PrepareCommand(); err != nil {
		log.Fatal(err)
	}
	defer toolchain.Close()
	m.Run()
}
