// Command bare is the small provider without the shim.
package main

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/stateshim/stateshim/tests/internal/provider/small"
)

func main() { tfbridge.Main("small", "1.0.0", small.Provider(), nil) }
