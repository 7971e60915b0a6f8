// Package shim upgrades the example provider under the real Pulumi engine. Each scenario also
// runs on the bare provider, to show the failure that the shim prevents.
package shim

import (
	"testing"

	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var toolchain *acmetest.Toolchain

func TestMain(m *testing.M) { acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain = t }) }
