// Package framework adds the Plugin Framework to package bridge, and so serves a bridged provider of any kind.
package framework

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

	"github.com/stateshim/stateshim/internal/upgrader/bridge"
)

// Link prepares a provider, whichever its kind.
func Link(name, version string, info tfbridge.ProviderInfo, meta pfbridge.ProviderMetadata) bridge.Provider {
	p := bridge.SDK(name, version, info, meta.PackageSchema)
	if bridge.IsMux(info.P) {
		mux, muxed, err := copyMux(info.P)
		p.Members, p.Muxed, info.P = nil, true, mux
		for i, upstream := range muxed {
			muxed[i] = join(upstream, &info, &p.Members)
		}
		p.Build = func(ctx context.Context, host *provider.HostClient, _ *bridge.Upgrader) (server, error) {
			if err != nil {
				return nil, err
			}
			return pfbridge.MakeMuxedServer(ctx, name, info, meta.PackageSchema)(host)
		}
	} else if _, isFramework := info.P.(pf.ShimProvider); isFramework {
		p.Members = nil
		info.P = join(info.P, &info, &p.Members)
		p.Build = func(ctx context.Context, host *provider.HostClient, upgrader *bridge.Upgrader) (server, error) {
			if meta.XParamaterize != nil {
				if err := checkResets(pfbridge.XParameterizeResetProvider); err != nil {
					return nil, err
				}
			}
			if host == nil { // a nil pointer would not be a nil interface
				return pfbridge.NewProviderServer(ctx, nil, info, followResets(meta, upgrader))
			}
			return pfbridge.NewProviderServer(ctx, host, info, followResets(meta, upgrader))
		}
	}
	return p
}

type server = pulumirpc.ResourceProviderServer

// join adds upstream to members, and returns what the bridge is to be given in its place.
func join(upstream tfshim.Provider, info *tfbridge.ProviderInfo, members *[]bridge.Member) tfshim.Provider {
	typed, isFramework := upstream.(pf.ShimProvider)
	if !isFramework {
		*members = append(*members, bridge.SDKMembers(upstream, *info)...)
		return upstream
	}
	m := &member{ShimProvider: typed, info: info}
	*members = append(*members, m)
	return m
}

// copyMux returns a copy of a muxed provider, and its own list of members.
func copyMux(p tfshim.Provider) (tfshim.Provider, []tfshim.Provider, error) {
	original := reflect.ValueOf(p)
	if original.Kind() == reflect.Pointer && original.Elem().Kind() == reflect.Struct {
		mux := reflect.New(original.Type().Elem())
		mux.Elem().Set(original.Elem())
		field := mux.Elem().FieldByName("MuxedProviders")
		if field.CanSet() && field.Type() == reflect.TypeFor[[]tfshim.Provider]() {
			members := slices.Clone(field.Interface().([]tfshim.Provider))
			field.Set(reflect.ValueOf(members))
			return mux.Interface().(tfshim.Provider), members, nil
		}
	}
	return p, nil, bridge.OutOfReach("the members of a muxed provider")
}
