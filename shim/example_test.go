package shim_test

import (
	"context"
	"fmt"
	"log"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/shim"
)

// siteProvider stands for a real provider. It never finds a difference.
type siteProvider struct {
	pulumirpc.UnimplementedResourceProviderServer
}

func (*siteProvider) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
}

var ruleFile = []byte(`
version: 1
resources:
  acme:index:Site:
    rules:
      - rename: {from: host, to: domain}
`)

func ExampleWrap() {
	server, err := shim.Wrap(&siteProvider{}, shim.WithRuleFile(ruleFile))
	if err != nil {
		log.Fatal(err)
	}

	// The shim answers this update itself; the provider does not even implement Update.
	resp, err := server.Update(context.Background(), &pulumirpc.UpdateRequest{
		Urn: "urn:pulumi:dev::shop::acme:index:Site::web", Id: "1",
		Olds: &structpb.Struct{Fields: map[string]*structpb.Value{"host": structpb.NewStringValue("example.com")}},
	})
	fmt.Println(resp.GetProperties().AsMap(), err)
	// Output: map[domain:example.com] <nil>
}

func ExampleUnaryServerInterceptor() {
	interceptor, err := shim.UnaryServerInterceptor(shim.WithRuleFile(ruleFile))
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer(grpc.ChainUnaryInterceptor(interceptor))
	pulumirpc.RegisterResourceProviderServer(server, &siteProvider{})
}
