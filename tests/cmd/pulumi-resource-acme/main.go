// Command pulumi-resource-acme is the example provider's plugin. Its environment says which kind and
// release it is and whether it has adopted the shim; see [acme.Plugin].
package main

import (
	"context"
	"log"
	"os"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	host "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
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
	c := cloud.Cloud{Dir: os.Getenv(acme.CloudVariable)}
	info := plugin.Provider(c)
	ctx, meta := context.Background(), pfbridge.ProviderMetadata{PackageSchema: schema}
	switch {
	case plugin.IdleUpdates, plugin.Counted:
		info.P.InitLogging(ctx)
		err := host.Main(acme.Name, func(engine *host.HostClient) (pulumirpc.ResourceProviderServer, error) {
			bare := tfbridge.NewProvider(ctx, engine, acme.Name, info.Version, info.P, info, schema)
			if plugin.Counted {
				return acme.Counted{ResourceProviderServer: bare, Cloud: c}, nil
			}
			return acme.IdleUpdates{ResourceProviderServer: bare, Host: engine}, nil
		})
		if err != nil {
			log.Fatal(err)
		}
	case plugin.Kind == acme.Framework && plugin.Shim:
		provider.MainPF(ctx, acme.Name, info, meta, plugin.Options()...)
	case plugin.Kind == acme.Framework:
		pfbridge.Main(ctx, acme.Name, info, meta)
	case plugin.Kind == acme.Muxed && plugin.Shim:
		provider.MainWithMuxer(ctx, acme.Name, info, schema, plugin.Options()...)
	case plugin.Kind == acme.Muxed:
		pfbridge.MainWithMuxer(ctx, acme.Name, info, schema)
	case plugin.Shim:
		provider.Main(acme.Name, info.Version, info, schema, plugin.Options()...)
	default:
		tfbridge.Main(acme.Name, info.Version, info, schema)
	}
}
