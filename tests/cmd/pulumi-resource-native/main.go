// Command pulumi-resource-native serves the provider that is not bridged. NATIVE_VERSION is its release,
// and NATIVE_SHIM says how it adopts the shim: "wrap", "intercept", or not at all.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/cloud"
	"github.com/stateshim/stateshim/tests/native"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() (err error) {
	var server pulumirpc.ResourceProviderServer = &native.Provider{
		Name: "acme", Version: os.Getenv("NATIVE_VERSION"), Cloud: cloud.Cloud{Dir: os.Getenv("ACME_CLOUD")},
	}
	var options []grpc.ServerOption
	switch rules := shim.WithRuleFile([]byte(native.Rules)); os.Getenv("NATIVE_SHIM") {
	case "wrap":
		if server, err = shim.Wrap(server, rules); err != nil {
			return err
		}
	case "intercept":
		interceptor, err := shim.UnaryServerInterceptor(rules)
		if err != nil {
			return err
		}
		options = append(options, grpc.ChainUnaryInterceptor(interceptor))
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
