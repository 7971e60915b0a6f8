package acme

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// Shout is the provider's one function. It returns its argument text in capitals, as result. The
// kind [Framework] lacks it.
const Shout = Name + ":index/getShout:getShout"

// A Kind is what a provider is written on.
type Kind int

// The kinds.
const (
	SDKv2 Kind = iota
	Framework
	Muxed
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{SDKv2, Framework, Muxed} }

func (k Kind) String() string { return [...]string{"SDKv2", "Framework", "Muxed"}[k] }

// OnFramework reports whether the Plugin Framework serves a type such as "custom_domain". A muxed
// provider has some types there from the start, and ports others in the new release.
func (k Kind) OnFramework(release Release, name string) bool {
	if k != Muxed {
		return k == Framework
	}
	native := []string{"widget", "cursor", "lease"}
	ported := []string{"custom_domain", "service_principal", "api_key", "ledger", "policy"}
	return slices.Contains(native, name) || release == New && slices.Contains(ported, name)
}

// Provider returns a release as a bridged SDKv2 provider.
func Provider(release Release, c cloud.Cloud) info.Provider { return ProviderOf(SDKv2, release, c) }

// ProviderOf returns a release as a bridged provider of any kind.
func ProviderOf(kind Kind, release Release, c cloud.Cloud) info.Provider {
	return Plugin{Kind: kind, Release: release}.Provider(c)
}

// Provider returns the bridged provider that the plugin serves.
func (plugin Plugin) Provider(c cloud.Cloud) info.Provider {
	kind, release, types := plugin.Kind, plugin.Release, histories()
	settings, settingsInfo := config(release)
	if plugin.Unruly {
		types, settings = append(types, unruly()...), settings.With(attributes{"endpoint": {}})
	}
	if plugin.Unaided {
		types = append(types, unaided()...)
	}
	sdk := adapter.Provider{Name: Name, Settings: settings, Configure: configure(c, true)}
	// In a mux, only one member signs in.
	framework := adapter.Provider{Name: Name, Settings: settings, Configure: configure(c, kind == Framework)}
	p := info.Provider{
		Name:        Name,
		Version:     string(release),
		Config:      settingsInfo,
		Resources:   map[string]*info.Resource{},
		DataSources: map[string]*info.DataSource{Name + "_shout": {Tok: Shout}},

		EnableZeroDefaultSchemaVersion: plugin.ZeroDefaultVersion,
	}
	if plugin.DefaultEndpoint {
		p.PreConfigureCallback = fillEndpoint
	}
	for _, h := range types {
		s := h.at(release)
		if s == nil {
			continue
		}
		name, b := Name+"_"+h.nameAt(release), backend{s, h.name, c}
		if s.ported || kind.OnFramework(release, h.name) {
			framework.Resources = append(framework.Resources, b.describe(name, Framework))
		} else {
			sdk.Resources = append(sdk.Resources, b.describe(name, SDKv2))
		}
		p.Resources[name] = &info.Resource{Tok: Token(h.nameAt(release))}
		if s.bridge != nil {
			s.bridge(p.Resources[name])
		}
	}
	switch kind {
	case SDKv2:
		p.P = sdkv2.NewProvider(withShout(sdk.SDKv2()))
	case Framework:
		p.P, p.DataSources, p.MetadataInfo = pfbridge.ShimProvider(framework.Framework()), nil, info.NewProviderMetadata(nil)
	case Muxed:
		p.P = pfbridge.MuxShimWithDisjointgPF(context.Background(), sdkv2.NewProvider(withShout(sdk.SDKv2())), framework.Framework())
		p.MetadataInfo = info.NewProviderMetadata(nil)
		adapter.RecordDispatch(&p)
	}
	return p
}

// withShout adds a data source that returns its text in capitals, without the cloud.
func withShout(p *schema.Provider) *schema.Provider {
	p.DataSourcesMap = map[string]*schema.Resource{Name + "_shout": {
		Schema: attributes{"text": {Required: true}, "result": {Computed: true}}.SDKv2(),
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("shout")
			return diag.FromErr(d.Set("result", strings.ToUpper(fmt.Sprint(d.Get("text")))))
		},
	}}
	return p
}
