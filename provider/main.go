// Package provider has drop-in replacements for the Terraform bridge's entry points. They serve the
// provider behind the shim, which runs upstream's own state upgraders and any declared rules.
//
// Adoption is one changed line:
//
//	// was: tfbridge.Main("acme", version, info, schema)
//	provider.Main("acme", version, info, schema)
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	plugin "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridge"
)

// Main replaces tfbridge.Main, for a provider written on terraform-plugin-sdk v2.
func Main(pkg, version string, info tfbridge.ProviderInfo, schema []byte, opts ...Option) {
	ctx := context.Background()
	answerFlags(version, info)
	info.P.InitLogging(ctx)
	serve(ctx, bridge.Provider{
		Name: pkg, Version: version, Info: info, Metadata: pfbridge.ProviderMetadata{PackageSchema: schema},
	}, opts)
}

// MainPF replaces Main of the bridge's package pf/tfbridge, for a provider written on the Plugin Framework.
func MainPF(
	ctx context.Context, pkg string, info tfbridge.ProviderInfo, meta pfbridge.ProviderMetadata, opts ...Option,
) {
	answerFlags(info.Version, info)
	serve(ctx, bridge.Provider{Name: pkg, Version: info.Version, Info: info, Metadata: meta}, opts)
}

// MainWithMuxer replaces MainWithMuxer of the bridge's package pf/tfbridge, for a provider that has
// resources of both kinds.
func MainWithMuxer(ctx context.Context, pkg string, info tfbridge.ProviderInfo, schema []byte, opts ...Option) {
	if len(info.MuxWith) > 0 {
		cmdutil.ExitError("the bridge does not support ProviderInfo.MuxWith in a muxed provider")
	}
	MainPF(ctx, pkg, info, pfbridge.ProviderMetadata{PackageSchema: schema}, opts...)
}

func serve(ctx context.Context, p bridge.Provider, opts []Option) {
	err := plugin.Main(p.Name, func(host *plugin.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return p.NewShimmedServer(ctx, host, opts...)
	})
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

// answerFlags exits after -version, -get-provider-info or -help. Any other flag is for Pulumi's own
// start-up code, which parses them all later.
func answerFlags(version string, info tfbridge.ProviderInfo) {
	flags := flag.NewFlagSet("tf-provider-flags", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	wantsInfo := flags.Bool("get-provider-info", false, "dump provider info as JSON to stdout")
	wantsVersion := flags.Bool("version", false, "get built provider version")
	err := flags.Parse(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(os.Stderr)
		flags.Usage()
	case *wantsInfo:
		err = json.NewEncoder(os.Stdout).Encode(tfbridge.MarshalProviderInfo(&info))
	case *wantsVersion:
		_, err = fmt.Println(version)
	default:
		return
	}
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
	os.Exit(0)
}
