package bridge

import (
	"context"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// A Provider is what the bridge's entry points take.
type Provider struct {
	Name, Version string
	Info          tfbridge.ProviderInfo
	Metadata      pfbridge.ProviderMetadata
}

// A member is a Terraform provider, alone or in a mux.
type member interface {
	ResourcesMap() tfshim.ResourceMap
	upstream(name string, res tfshim.Resource, info *tfbridge.ResourceInfo) *upstream
}

// NewServer builds the bridge's own server for the provider, whichever its kind, and the upgrader
// that goes with it. host may be nil.
func (p Provider) NewServer(
	ctx context.Context, host *provider.HostClient,
) (pulumirpc.ResourceProviderServer, *Upgrader, error) {
	upgrader, build := p.prepare(ctx, host)
	server, err := build()
	return server, upgrader, err
}

func (p Provider) prepare(
	ctx context.Context, host *provider.HostClient,
) (*Upgrader, func() (pulumirpc.ResourceProviderServer, error)) {
	info := p.Info
	var members []member
	// join returns what the bridge is to be given in place of upstream.
	join := func(upstream tfshim.Provider) tfshim.Provider {
		switch typed := upstream.(type) {
		case pf.ShimProvider:
			m := &frameworkMember{ShimProvider: typed, info: &info}
			members = append(members, m)
			return m
		case tfshim.ProviderWithRawStateSupport:
			members = append(members, sdkMember{typed, info.EnableZeroDefaultSchemaVersion})
		}
		return upstream
	}

	var build func() (pulumirpc.ResourceProviderServer, error)
	if mux, muxed := copyMux(info.P); muxed != nil {
		for i, upstream := range muxed {
			muxed[i] = join(upstream)
		}
		info.P = mux
		build = func() (pulumirpc.ResourceProviderServer, error) {
			return pfbridge.MakeMuxedServer(ctx, p.Name, info, p.Metadata.PackageSchema)(host)
		}
	} else {
		info.P = join(info.P)
		build = func() (pulumirpc.ResourceProviderServer, error) {
			if _, isFramework := info.P.(pf.ShimProvider); !isFramework {
				return tfbridge.NewProvider(ctx, host, p.Name, p.Version, info.P, info, p.Metadata.PackageSchema), nil
			}
			if host == nil { // a nil pointer would not be a nil interface
				return pfbridge.NewProviderServer(ctx, nil, info, p.Metadata)
			}
			return pfbridge.NewProviderServer(ctx, host, info, p.Metadata)
		}
	}
	return newUpgrader(info, members), build
}

// copyMux returns a copy of a muxed provider and its own list of members; nil if p is not muxed. The
// bridge's type for it is internal, though the field is exported.
func copyMux(p tfshim.Provider) (tfshim.Provider, []tfshim.Provider) {
	original := reflect.ValueOf(p)
	if original.Kind() != reflect.Pointer || original.Elem().Kind() != reflect.Struct {
		return nil, nil
	}
	const field = "MuxedProviders"
	if !original.Elem().FieldByName(field).IsValid() {
		return nil, nil
	}
	mux := reflect.New(original.Type().Elem())
	mux.Elem().Set(original.Elem())
	members := slices.Clone(mux.Elem().FieldByName(field).Interface().([]tfshim.Provider))
	mux.Elem().FieldByName(field).Set(reflect.ValueOf(members))
	return mux.Interface().(tfshim.Provider), members
}
