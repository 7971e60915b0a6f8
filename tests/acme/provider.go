package acme

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/stateshim/stateshim/tests/cloud"
)

// Shout is the provider's one function. It returns its argument text in capitals, as result.
const Shout = Name + ":index/getShout:getShout"

// Provider returns a release as a bridged SDKv2 provider.
func Provider(release Release, c cloud.Cloud) info.Provider {
	settings, settingsInfo := config(release)
	upstream := &schema.Provider{
		Schema:               sdkSchema(settings),
		ConfigureContextFunc: sdkConfigure(settings, c),
		ResourcesMap:         map[string]*schema.Resource{},
		DataSourcesMap:       map[string]*schema.Resource{Name + "_shout": sdkShout()},
	}
	resources := map[string]*info.Resource{}
	for _, h := range histories() {
		s := h.at(release)
		if s == nil {
			continue
		}
		name := Name + "_" + h.nameAt(release)
		upstream.ResourcesMap[name] = sdkResource(backend{s, h.name, c})
		resources[name] = &info.Resource{Tok: Token(h.nameAt(release))}
		if s.bridge != nil {
			s.bridge(resources[name])
		}
	}
	return info.Provider{
		P:           sdkv2.NewProvider(upstream),
		Name:        Name,
		Version:     string(release),
		Config:      settingsInfo,
		Resources:   resources,
		DataSources: map[string]*info.DataSource{Name + "_shout": {Tok: Shout}},
	}
}
