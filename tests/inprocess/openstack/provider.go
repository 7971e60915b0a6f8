// Package openstack bridges terraform-provider-openstack, to test the shim on a provider that was
// written with no thought of it.
package openstack

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	upstream "github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
)

// Container is the object storage container, the one resource that has an upgrader.
const Container tokens.Type = "openstack:index/objectstorageContainerV1:ObjectstorageContainerV1"

const containerName = "openstack_objectstorage_container_v1"

// Provider returns every resource of the provider, and no functions.
func Provider() info.Provider { return bridged(upstream.Provider(), "3.4.0") }

// OldProvider returns a provider that has only the container, at schema version 0, where
// `versioning` is a block. It calls no API.
func OldProvider() info.Provider {
	fields := upstream.Provider().ResourcesMap[containerName].Schema
	fields["versioning"] = &schema.Schema{Type: schema.TypeSet, Optional: true, MaxItems: 1, Elem: fields["versioning_legacy"].Elem}
	delete(fields, "versioning_legacy")
	delete(fields, "storage_class")
	return bridged(&schema.Provider{ResourcesMap: map[string]*schema.Resource{containerName: {
		Schema:        fields,
		CreateContext: createOffline, ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}}}, "1.0.0")
}

func createOffline(_ context.Context, d *schema.ResourceData, _ any) sdkdiag.Diagnostics {
	d.SetId(d.Get("name").(string))
	return sdkdiag.FromErr(d.Set("region", Region))
}

func bridged(p *schema.Provider, version string) info.Provider {
	p.DataSourcesMap = nil
	resources := map[string]*info.Resource{}
	for name := range p.ResourcesMap {
		member := tfbridge.TerraformToPulumiNameV2(strings.TrimPrefix(name, "openstack_"), nil, nil)
		resources[name] = &info.Resource{Tok: tfbridge.MakeResource("openstack", "index", strings.ToUpper(member[:1])+member[1:])}
	}
	return info.Provider{
		P: sdkv2.NewProvider(p), Name: "openstack", Version: version, Resources: resources,
		MetadataInfo: info.NewProviderMetadata(nil),
	}
}

// Schema generates the Pulumi schema of [Provider] or [OldProvider], without docs.
func Schema(p info.Provider) ([]byte, error) {
	generated, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
		ProviderInfo: p, XInMemoryDocs: true,
		DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(generated.PackageSpec)
}
