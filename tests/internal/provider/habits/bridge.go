package habits

import (
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
)

// Bridged returns the release as a bridged provider, for the kinds [SDKv2] and [Framework].
func (p Plugin) Bridged() info.Provider {
	bridged := info.Provider{Name: Name, Version: string(p.Release), Resources: map[string]*info.Resource{}}
	for _, b := range p.backends() {
		bridged.Resources[b.upstreamName()] = &info.Resource{Tok: b.Token(), DeleteBeforeReplace: b.DeletesFirst}
	}
	if p.Kind == Framework {
		bridged.P = pfbridge.ShimProvider(frameworkProvider{p.backends()})
		bridged.MetadataInfo = info.NewProviderMetadata(nil)
	} else {
		bridged.P = sdkv2.NewProvider(sdkProvider(p.backends()))
	}
	return bridged
}

func (b backend) upstreamName() string { return Name + "_" + b.Name }
