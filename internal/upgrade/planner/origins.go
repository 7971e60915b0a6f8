package planner

import (
	"context"
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
)

// origins says what wrote each resource of a stack.
type origins struct {
	shared *Shared
	byURN  map[resource.URN]apitype.ResourceV3
	// byID finds a resource that the program gives another URN.
	byID      map[resource.ID][]apitype.ResourceV3
	providers map[resource.URN]*origin

	mu      sync.Mutex
	started []*host.Former
}

// An origin is a stored provider.
type origin struct {
	inputs resource.PropertyMap
	// release starts its plugin. It is the zero value if that cannot be had.
	release func() repair.Release
}

func newOrigins(stored []observed.Entry, shared *Shared) *origins {
	o := &origins{
		shared: shared,
		byURN:  map[resource.URN]apitype.ResourceV3{}, byID: map[resource.ID][]apitype.ResourceV3{},
		providers: map[resource.URN]*origin{},
	}
	releases := map[string]func() repair.Release{} // providers of one version share a plugin
	for _, r := range stored {
		if r.Delete {
			continue
		}
		o.byURN[r.URN] = r.ResourceV3
		o.byID[r.ID] = append(o.byID[r.ID], r.ResourceV3)
		if !providers.IsProviderType(r.Type) {
			continue
		}
		inputs := r.Values.Inputs
		key := fmt.Sprint(r.Type, inputs[observed.VersionKey], inputs[pulumicli.InternalKey])
		if releases[key] == nil {
			releases[key] = sync.OnceValue(func() repair.Release { return o.start(r) })
		}
		o.providers[r.URN] = &origin{inputs, releases[key]}
	}
	return o
}

func (o *origins) start(provider observed.Entry) repair.Release {
	pkg, err := host.PackageIn(provider.Type, provider.Values.Inputs)
	if err != nil {
		return repair.Release{}
	}
	former, err := host.StartFormer(context.Background(), pkg)
	if err != nil {
		return repair.Release{}
	}
	o.mu.Lock()
	o.started = append(o.started, former)
	o.mu.Unlock()
	o.shared.shareMapping(former.Upgrader, func() host.Package { return former.Package })
	return repair.Release{Schema: o.shared.schemaOf(former.Package, former.Provider), Upstream: former.Upgrader}
}

// close ends the plugins that were started.
func (o *origins) close() {
	for _, former := range o.started {
		former.Close()
	}
}

// of finds a resource's stored entry, and its provider. That is nil if they cannot be found.
func (o *origins) of(urn resource.URN, id resource.ID) (apitype.ResourceV3, *origin) {
	stored, found := o.byURN[urn]
	for _, r := range o.byID[id] {
		if !found && r.Type.Package() == urn.Type().Package() && stored.Type != urn.Type() {
			stored = r
		}
	}
	return stored, o.providers[observed.ProviderOf(stored)]
}
