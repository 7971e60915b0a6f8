// Command pulumi-resource-dynamic works as the dynamic bridge does. It starts with no resources, and when it is
// parameterized takes a release of acme as its upstream, which it knows only as a protocol server. DYNAMIC_SCHEMAS is
// the path of each release's schema, with %s for the release. DYNAMIC_SHIM adopts the shim, with DYNAMIC_RULES as its
// rule file. In the releases that DYNAMIC_RENAMED_IDS lists, a principal has upstream's ID in servicePrincipalId.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var base = schema.BaseProviderSpec{Name: "dynamic", Version: "9.0.0"}

type bridge struct {
	release   acme.Release
	parameter []byte
}

func (b *bridge) metadata() pfbridge.ProviderMetadata {
	return pfbridge.ProviderMetadata{XGetSchema: b.schema, XParamaterize: b.parameterize}
}

func (b *bridge) schema(context.Context, plugin.GetSchemaRequest) ([]byte, error) {
	text, err := os.ReadFile(fmt.Sprintf(os.Getenv("DYNAMIC_SCHEMAS"), b.release))
	if err != nil {
		return nil, err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
	}
	spec.Parameterization = &schema.ParameterizationSpec{BaseProvider: base, Parameter: b.parameter}
	return json.Marshal(spec)
}

func (b *bridge) parameterize(
	ctx context.Context, req plugin.ParameterizeRequest,
) (plugin.ParameterizeResponse, error) {
	value := req.Parameters.(*plugin.ParameterizeValue)
	b.release, b.parameter = acme.Release(value.Version.String()), value.Value
	p := acme.ProviderOf(acme.Framework, b.release, cloud.Cloud{Dir: os.Getenv(acme.CloudVariable)})
	server, err := p.P.(pf.ShimProvider).Server(ctx)
	if err != nil {
		return plugin.ParameterizeResponse{}, err
	}
	p.P = proto.New(context.WithoutCancel(ctx), server)
	if strings.Contains(os.Getenv("DYNAMIC_RENAMED_IDS"), string(b.release)) {
		principal := p.Resources["acme_service_principal"]
		principal.Fields = map[string]*info.Schema{"id": {Name: "servicePrincipalId"}}
		principal.ComputeID = tfbridge.DelegateIDField("servicePrincipalId", acme.Name, "")
	}
	resp := plugin.ParameterizeResponse{Name: acme.Name, Version: semver.MustParse(string(b.release))}
	return resp, pfbridge.XParameterizeResetProvider(ctx, p, b.metadata())
}

func main() {
	empty := info.Provider{
		Name: base.Name, Version: base.Version, P: proto.Empty(), MetadataInfo: info.NewProviderMetadata(nil),
	}
	ctx, meta := context.Background(), new(bridge).metadata()
	switch rules := os.Getenv("DYNAMIC_RULES"); {
	case os.Getenv("DYNAMIC_SHIM") == "":
		pfbridge.Main(ctx, base.Name, empty, meta)
	case rules == "":
		provider.MainPF(ctx, base.Name, empty, meta)
	default:
		provider.MainPF(ctx, base.Name, empty, meta, provider.WithRuleFile([]byte(rules)))
	}
}
