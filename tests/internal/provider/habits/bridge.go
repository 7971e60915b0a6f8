package habits

import (
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// Bridged returns the release as a bridged provider, for the kinds [SDKv2] and [Framework].
func (p Plugin) Bridged() info.Provider {
	bridged := info.Provider{Name: Name, Version: string(p.Release), Resources: map[string]*info.Resource{}}
	upstream := adapter.Provider{Name: Name}
	for _, b := range p.backends() {
		upstream.Resources = append(upstream.Resources, b.describe())
		bridged.Resources[b.upstreamName()] = &info.Resource{Tok: b.Token(), DeleteBeforeReplace: b.DeletesFirst}
	}
	if p.Kind == Framework {
		bridged.P = pfbridge.ShimProvider(upstream.Framework())
		bridged.MetadataInfo = info.NewProviderMetadata(nil)
	} else {
		bridged.P = sdkv2.NewProvider(upstream.SDKv2())
	}
	return bridged
}

func (b backend) upstreamName() string { return Name + "_" + b.Name }

func (b backend) describe() adapter.Resource {
	r := adapter.Resource{
		Name: b.upstreamName(), Attributes: b.attributes(), Version: b.schemaVersion(),
		Create:    func(inputs cloud.Object) (cloud.Object, error) { return unlessFailed(b.create(inputs)) },
		Read:      b.read,
		Update:    func(state, inputs cloud.Object) (cloud.Object, error) { return unlessFailed(b.update(state, inputs)) },
		Delete:    b.delete,
		Plan:      func(state, inputs cloud.Object) error { return b.vetSize(state["size"], inputs["size"]) },
		SDKv2:     adapter.SDKv2Options{KeepsZeros: true},
		Framework: adapter.FrameworkOptions{MutableID: b.ID == MutableID},
	}
	for from := range r.Version {
		upgrade := func(state cloud.Object, _ any) error { return b.upgrade(from, state) }
		r.Upgraders = append(r.Upgraders, adapter.Upgrader{From: from, Prior: b.prior().attributes(), Upgrade: upgrade})
	}
	return r
}

// unlessFailed drops the state of a failed call, which would make the failure a partial one.
func unlessFailed(state cloud.Object, err error) (cloud.Object, error) {
	if err != nil {
		return nil, err
	}
	return state, nil
}
