// Command pulumi-resource-native serves the provider that is not bridged. NATIVE_VERSION is its release,
// and NATIVE_SHIM says how it adopts the shim: "wrap", "intercept", or not at all. NATIVE_COMPONENTS adds a
// component, and NATIVE_CREATE makes Create "talk" on both outputs, "crash" or "hang". NATIVE_HABIT names a
// [native.Habit].
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func beforeCreate() {
	switch os.Getenv("NATIVE_CREATE") {
	case "talk":
		fmt.Println("native on stdout")
		fmt.Fprintln(os.Stderr, "native on stderr")
	case "crash":
		panic("native has crashed")
	case "hang":
		if err := os.WriteFile("hanging", nil, 0o600); err != nil { // in the project's folder, for a test to wait for
			log.Fatal(err)
		}
		time.Sleep(time.Minute)
	}
}

func serve() (err error) {
	plain := &native.Provider{
		Name: "acme", Version: os.Getenv("NATIVE_VERSION"), Cloud: cloud.Cloud{Dir: os.Getenv(cloud.DirVariable)},
		Components: os.Getenv("NATIVE_COMPONENTS") != "", BeforeCreate: beforeCreate,
	}
	var server pulumirpc.ResourceProviderServer = plain
	if habit := os.Getenv("NATIVE_HABIT"); habit != "" {
		if server, err = plain.With(native.Habit(habit)); err != nil {
			return err
		}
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
