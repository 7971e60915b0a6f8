// Command pulumi-resource-wide serves the wide provider. WIDE_SCHEMA names its schema, and WIDE_RULES,
// if set, the rule file with which it adopts the shim.
package main

import (
	"log"
	"os"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/tests/internal/provider/wide"
)

func main() {
	info, schema := wide.Provider(), read("WIDE_SCHEMA")
	if os.Getenv("WIDE_RULES") == "" {
		tfbridge.Main(info.Name, info.Version, info, schema)
		return
	}
	provider.Main(info.Name, info.Version, info, schema, provider.WithRuleFile(read("WIDE_RULES")))
}

func read(variable string) []byte {
	data, err := os.ReadFile(os.Getenv(variable))
	if err != nil {
		log.Fatalf("%s: %v", variable, err)
	}
	return data
}
