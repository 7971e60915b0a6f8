package bridge

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Serve is the rest of a provider's main function. It exits on an error.
func Serve(name string, newServer func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error)) {
	err := provider.Main(name, func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		host, err := withoutSideErrors(host)
		if err != nil {
			return nil, err
		}
		return newServer(host)
	})
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

// AnswerFlags exits after -version, -get-provider-info or -help. Any other flag is for Pulumi's own
// start-up code, which parses them all later.
func AnswerFlags(version string, info tfbridge.ProviderInfo) {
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
