// Package synthetic bridges one resource, described once, as any kind of provider. Its cloud echoes
// whatever is planned.
package synthetic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

const packageName = "synthetic"

// The resource's names, and the ID that Create gives it.
const (
	TypeName = "synthetic_thing"
	Token    = "synthetic:index/thing:Thing"
	ID       = "thing-1"
)

// A Kind says what the resource is written on, and whether its provider is muxed.
type Kind struct {
	Framework, Muxed bool
	// Dynamic shows the bridge only the protocol server of a Plugin Framework provider, as the dynamic bridge does.
	Dynamic bool
}

// Kinds lists them all.
var Kinds = []Kind{{}, {Framework: true}, {Muxed: true}, {Framework: true, Muxed: true}}

func (k Kind) String() string {
	name := "sdkv2"
	if k.Framework {
		name = "framework"
	}
	if k.Dynamic {
		return "dynamic-" + name
	}
	if k.Muxed {
		return "muxed-" + name
	}
	return name
}

// AnyType stands for the Plugin Framework's dynamic type, which SDKv2 lacks.
const AnyType = schema.ValueType(-1)

// Attributes are a schema in the terms of SDKv2. All are optional, and only their types, Sensitive and MaxItems count.
type Attributes = map[string]*schema.Schema

// A Version is one schema version of the resource.
type Version struct {
	Attributes Attributes
	// Upgrade edits the JSON state of the version before into this one's.
	Upgrade func(state map[string]any)
	// Refuse, if set, can make the upgrader fail on that state.
	Refuse func(state map[string]any) error
}

func (v Version) upgrade(state map[string]any) error {
	if v.Refuse != nil {
		if err := v.Refuse(state); err != nil {
			return err
		}
	}
	v.Upgrade(state)
	return nil
}

// A Resource is a history of versions, of which the last is current.
type Resource struct {
	Versions []Version
	// Writes counts the updates and deletes that reach the cloud.
	Writes int
	// Found has the string attributes that a Read finds, whatever the state says.
	Found map[string]string
}

func (r *Resource) version() int { return len(r.Versions) - 1 }

// Bridge returns a provider that has the resource.
func (r *Resource) Bridge(kind Kind) info.Provider {
	// The Plugin Framework states MaxItems only in validators.
	fields := map[string]*info.Schema{}
	for name, attribute := range r.Versions[r.version()].Attributes {
		if one := attribute.MaxItems == 1; one && kind.Framework {
			fields[name] = &info.Schema{MaxItemsOne: &one}
		}
	}
	p := info.Provider{
		Name: packageName, Version: "1.0.0", MetadataInfo: info.NewProviderMetadata(nil),
		Resources: map[string]*info.Resource{TypeName: {Tok: Token, Fields: fields}},
	}
	empty := adapter.Provider{Name: packageName}
	sdk, framework := empty.SDKv2(), empty.Framework()
	if kind.Framework {
		framework = r.upstream(true).Framework()
	} else {
		sdk = r.upstream(false).SDKv2()
	}
	switch {
	case kind.Muxed:
		p.P = pfbridge.MuxShimWithPF(context.Background(), sdkv2.NewProvider(sdk), framework)
	case kind.Dynamic:
		p.P = proto.New(context.Background(), providerserver.NewProtocol6(framework)())
	case kind.Framework:
		p.P = pfbridge.ShimProvider(framework)
	default:
		p.P = sdkv2.NewProvider(sdk)
	}
	adapter.RecordDispatch(&p)
	return p
}
