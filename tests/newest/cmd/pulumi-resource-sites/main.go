// Command pulumi-resource-sites is a provider that checks its config in CheckConfig2, and has renamed the key zone to
// region. SITES_SHIM says how it adopts the shim: "wrap", "intercept", or not at all. With SITES_BOTH it has
// CheckConfig too.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/shim"
)

const (
	rules  = "{version: 1, config: [rename: {from: zone, to: region, keep: true}]}"
	schema = `{"name": "sites", "version": "2.0.0",
		"provider": {"inputProperties": {"region": {"type": "string"}, "zone": {"type": "string"}}}}`
)

type provider struct {
	pulumirpc.UnimplementedResourceProviderServer
}

func (provider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "2.0.0"}, nil
}

func (provider) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return &pulumirpc.GetSchemaResponse{Schema: schema}, nil
}

func (provider) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{}, nil
}

func (provider) CheckConfig2(
	_ context.Context, req *pulumirpc.CheckConfigRequest,
) (*pulumirpc.CheckConfigResponse, error) {
	resp := &pulumirpc.CheckConfigResponse{Inputs: req.GetNewInputs()}
	if region := req.GetNewInputs().GetFields()["region"].GetStringValue(); region != "north" {
		reason := fmt.Sprintf("%s has no region %q", req.GetName(), region)
		resp.Failures = []*pulumirpc.CheckConfigFailure{{Property: "region", Reason: reason}}
	}
	return resp, nil
}

type both struct{ provider }

func (b both) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	checked, err := b.CheckConfig2(ctx, &pulumirpc.CheckConfigRequest{Name: req.GetName(), NewInputs: req.GetNews()})
	resp := &pulumirpc.CheckResponse{Inputs: checked.GetInputs()}
	for _, f := range checked.GetFailures() {
		resp.Failures = append(resp.Failures, &pulumirpc.CheckFailure{Property: f.GetProperty(), Reason: f.GetReason()})
	}
	return resp, err
}

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() (err error) {
	var server pulumirpc.ResourceProviderServer = provider{}
	if os.Getenv("SITES_BOTH") != "" {
		server = both{}
	}
	var options []grpc.ServerOption
	switch os.Getenv("SITES_SHIM") {
	case "wrap":
		server, err = shim.Wrap(server, shim.WithRuleFile([]byte(rules)))
	case "intercept":
		var interceptor grpc.UnaryServerInterceptor
		interceptor, err = shim.UnaryServerInterceptor(shim.WithRuleFile([]byte(rules)))
		options = append(options, grpc.ChainUnaryInterceptor(interceptor))
	}
	if err != nil {
		return err
	}
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Options: options, Init: func(s *grpc.Server) error {
		pulumirpc.RegisterResourceProviderServer(s, server)
		return nil
	}})
	if err != nil {
		return err
	}
	fmt.Println(handle.Port)
	return <-handle.Done
}
