// Command pulumi-resource-acme is the example provider's plugin. Its environment says which release
// it is and whether it has adopted the shim; see [acme.Plugin].
package main

import (
	"log"
	"os"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/cloud"
)

func main() {
	plugin, err := acme.PluginFromEnvironment()
	if err != nil {
		log.Fatal(err)
	}
	schema, err := os.ReadFile(os.Getenv(acme.SchemaVariable))
	if err != nil {
		log.Fatalf("%s: %v", acme.SchemaVariable, err)
	}
	info := acme.Provider(plugin.Release, cloud.Cloud{Dir: os.Getenv(acme.CloudVariable)})
	info.EnableZeroDefaultSchemaVersion = plugin.ZeroDefaultVersion
	if !plugin.Shim {
		tfbridge.Main(acme.Name, info.Version, info, schema)
		return
	}
	provider.Main(acme.Name, info.Version, info, schema, plugin.Options()...)
}
