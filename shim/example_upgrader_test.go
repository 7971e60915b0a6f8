package shim_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// siteUpgrader splits the old output address into host and port.
type siteUpgrader struct{}

func (siteUpgrader) SchemaVersion(tokens.Type) (int, bool)                    { return 0, false }
func (siteUpgrader) Reshape(tokens.Type, resource.PropertyMap) []migrate.Rule { return nil }

func (siteUpgrader) Upgrade(ctx context.Context, urn resource.URN, _, state migrate.State) (migrate.State, error) {
	address, old := state.Outputs["address"].V.(string)
	if urn.Type() != "acme:index:Site" || !old {
		return migrate.State{ID: state.ID}, nil
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return migrate.State{}, shim.ErrorWithFix(err, "Give it a port with version 1 of the provider, then upgrade.")
	}
	shim.Logf(ctx, diag.Info, "splitting %s into host and port", address)
	outputs := state.Outputs.Copy()
	outputs["host"], outputs["port"] = resource.NewProperty(host), resource.NewProperty(port)
	delete(outputs, "address")
	return migrate.State{ID: state.ID, Outputs: outputs}, nil
}

func ExampleWithUpgrader() {
	server, err := shim.Wrap(&siteProvider{}, shim.WithUpgrader(siteUpgrader{}))
	if err != nil {
		log.Fatal(err)
	}
	for _, address := range []string{"example.com:443", "example.com"} {
		resp, err := server.Update(context.Background(), &pulumirpc.UpdateRequest{
			Urn: "urn:pulumi:dev::shop::acme:index:Site::web", Id: "1",
			Olds: &structpb.Struct{Fields: map[string]*structpb.Value{"address": structpb.NewStringValue(address)}},
		})
		if err != nil {
			fmt.Println(status.Convert(err).Message())
		} else {
			fmt.Println(resp.GetProperties().AsMap())
		}
	}
	// Output:
	// map[host:example.com port:443]
	// cannot migrate site "web": address example.com: missing port in address.
	// Its state is unchanged. Give it a port with version 1 of the provider, then upgrade.
}
