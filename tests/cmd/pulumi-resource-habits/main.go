// Command pulumi-resource-habits serves whichever provider its environment describes; see [habits.Plugin].
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	host "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	var plugin habits.Plugin
	if err := json.Unmarshal([]byte(os.Getenv(habits.PluginVariable)), &plugin); err != nil {
		return fmt.Errorf("%s: %w", habits.PluginVariable, err)
	}
	if plugin.Kind == habits.Native {
		return host.Main(habits.Name, func(*host.HostClient) (pulumirpc.ResourceProviderServer, error) {
			return native(plugin)
		})
	}
	schema, err := plugin.Schema()
	if err != nil {
		return err
	}
	ctx, info, meta := context.Background(), plugin.Bridged(), pfbridge.ProviderMetadata{PackageSchema: schema}
	switch {
	case plugin.Kind == habits.Framework && plugin.Linked:
		provider.MainPF(ctx, habits.Name, info, meta)
	case plugin.Kind == habits.Framework:
		pfbridge.Main(ctx, habits.Name, info, meta)
	case plugin.Linked:
		provider.Main(habits.Name, info.Version, info, schema)
	default:
		tfbridge.Main(habits.Name, info.Version, info, schema)
	}
	return nil
}

func native(plugin habits.Plugin) (pulumirpc.ResourceProviderServer, error) {
	server := plugin.NativeServer()
	if !plugin.Linked {
		return server, nil
	}
	if plugin.Release == habits.Old {
		return shim.Wrap(server)
	}
	rules, err := plugin.Rules()
	if err != nil {
		return nil, err
	}
	return shim.Wrap(server, shim.WithRuleFile(rules))
}
