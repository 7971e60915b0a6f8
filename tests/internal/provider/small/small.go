// Package small is the least that an SDKv2 provider has.
package small

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
)

// Provider has one resource.
func Provider() tfbridge.ProviderInfo {
	note := &schema.Resource{Schema: map[string]*schema.Schema{"text": {Type: schema.TypeString, Optional: true}}}
	return tfbridge.ProviderInfo{
		Name:      "small",
		P:         sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"small_note": note}}),
		Resources: map[string]*tfbridge.ResourceInfo{"small_note": {Tok: "small:index/note:Note"}},
	}
}
