// Package shim upgrades the example provider under the real Pulumi engine. Each scenario also
// runs on the bare provider, to show the failure that the shim prevents.
package shim

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/engine"
)

var toolchain *engine.Toolchain

// command builds stateshim for the few tests that need it, and returns its path.
var command = sync.OnceValues(func() (string, error) {
	return toolchain.Build("github.com/stateshim/stateshim/cmd/stateshim")
})

func TestMain(m *testing.M) {
	var err error
	if toolchain, err = engine.Prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer toolchain.Close()
	m.Run()
}
