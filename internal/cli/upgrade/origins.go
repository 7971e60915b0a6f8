package upgrade

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/value"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// origins says what wrote each resource of a stack.
type origins struct {
	byURN map[resource.URN]apitype.ResourceV3
	// byID finds a resource that the program gives another URN.
	byID      map[resource.ID][]apitype.ResourceV3
	providers map[resource.URN]*origin

	mu      sync.Mutex
	started []*host.Former
}

// An origin is a stored provider.
type origin struct {
	// inputs has its secrets encrypted.
	inputs resource.PropertyMap
	// release starts its plugin. It is the zero value if that cannot be had.
	release func() repair.Release
}

func newOrigins(state *export.Export, stored []apitype.ResourceV3) *origins {
	o := &origins{
		byURN: map[resource.URN]apitype.ResourceV3{}, byID: map[resource.ID][]apitype.ResourceV3{},
		providers: map[resource.URN]*origin{},
	}
	releases := map[string]func() repair.Release{} // providers of one version share a plugin
	for i, r := range stored {
		if r.Delete {
			continue
		}
		o.byURN[r.URN], o.byID[r.ID] = r, append(o.byID[r.ID], r)
		if !providers.IsProviderType(r.Type) {
			continue
		}
		entry := *state.Resources[i]
		fields, _ := entry.Fields() // its header has been read
		inputs, _ := fields["inputs"].V.(resource.PropertyMap)
		key := fmt.Sprint(r.Type, inputs["version"], inputs[pulumicli.InternalKey])
		if releases[key] == nil {
			releases[key] = sync.OnceValue(func() repair.Release { return o.start(&entry) })
		}
		o.providers[r.URN] = &origin{inputs, releases[key]}
	}
	return o
}

func (o *origins) start(provider *export.Resource) repair.Release {
	former, err := host.StartFormer(context.Background(), provider)
	if err != nil {
		return repair.Release{}
	}
	o.mu.Lock()
	o.started = append(o.started, former)
	o.mu.Unlock()
	return repair.Release{Schema: schemaOf(former.Provider), Upstream: former.Upgrader}
}

// schemaOf is nil for a provider that has none.
func schemaOf(provider pulumirpc.ResourceProviderServer) *schema.PackageSpec {
	resp, _ := provider.GetSchema(context.Background(), &pulumirpc.GetSchemaRequest{})
	spec, _ := pschema.Parse([]byte(resp.GetSchema()))
	return spec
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
	return stored, o.providers[providerOf(stored)]
}

// versionIn is that of a provider's package; empty if the program does not pin it. For an explicit provider of the
// dynamic bridge the input `version` may be the bridge's, so that goes by the parameterization.
func versionIn(inputs resource.PropertyMap) string {
	encoded, _ := value.Get(inputs, resource.PropertyPath{pulumicli.InternalKey, "parameterization"}).V.(string)
	parameter, _ := base64.StdEncoding.DecodeString(encoded) // what cannot be read names no version
	version, _ := inputs["version"].V.(string)
	return cmp.Or(gjson.GetBytes(parameter, "remote.version").Str, version)
}

// rises takes a version that was not pinned for an older one.
func rises(from, to string) bool {
	old, oldErr := semver.ParseTolerant(from)
	now, err := semver.ParseTolerant(to)
	return err == nil && (oldErr != nil || now.GT(old))
}
