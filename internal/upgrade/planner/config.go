package planner

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/value"
)

// A configuration is what a provider process has been told.
type configuration struct {
	mu sync.Mutex
	// urn is that of the provider resource, and given the config that the program gives it.
	urn   resource.URN
	given resource.PropertyMap
	// version is that of the plugin, or of the package that it has become. isPinned means that the program names it.
	version  string
	isPinned bool
}

// isAbove takes a version that the stored provider did not pin for a lower one.
func (c *configuration) isAbove(stored *origin) bool {
	return c.isAboveVersion(observed.VersionIn(stored.inputs))
}

func (c *configuration) isAboveVersion(stored string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return observed.IsBelow(stored, c.version) || stored == "" && c.isPinned
}

func (c *configuration) fromProgram() (resource.URN, resource.PropertyMap) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.urn, c.given
}

// Parameterize notes the package's version.
func (p *provider) Parameterize(
	ctx context.Context, req *pulumirpc.ParameterizeRequest,
) (*pulumirpc.ParameterizeResponse, error) {
	resp, err := p.Layer.Parameterize(ctx, req)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.version = resp.GetVersion()
	return resp, err
}

// CheckConfig notes config that the program still gives under old names, or that is unknown.
func (p *provider) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	given, _ := rpc.Decode(req.GetNews()) // the layer reports what is wrong with it
	pinned := observed.VersionIn(given)
	var info *pulumirpc.PluginInfo
	if pinned == "" {
		info, _ = p.GetPluginInfo(ctx, &emptypb.Empty{}) // a plugin need not tell
	}
	p.mu.Lock()
	p.urn, p.given = resource.URN(req.GetUrn()), given
	p.version = cmp.Or(p.version, pinned, info.GetVersion())
	p.isPinned = pinned != ""
	version := p.version
	p.mu.Unlock()

	oldNames := value.ChangedKeys(given, p.CurrentConfig(ctx, given))
	p.run.noteProvider(resource.URN(req.GetUrn()), func(seen *observed.Provider) {
		seen.Version = version
		seen.HasUnknown = given.ContainsUnknowns()
		seen.OldNames = oldNames
	})
	return p.Layer.CheckConfig(ctx, req)
}

// Configure is the only call that has the config with its secret marks.
func (p *provider) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	args, _ := rpc.Decode(req.GetArgs()) // the layer reports what is wrong with it
	p.run.hide(&p.run.configured, secrets.OfConfig(args))
	if urn, _ := p.fromProgram(); urn != "" { // else it is a stored provider, loaded for a delete
		checked := observed.ConfigIn(args)
		from := map[resource.URN]observed.Config{}
		for stored, origin := range p.run.origins.providers {
			if stored.Type() == urn.Type() {
				from[stored] = p.configFrom(ctx, origin, checked)
			}
		}
		p.run.noteProvider(urn, func(seen *observed.Provider) { seen.Checked, seen.From = checked, from })
	}
	return p.Layer.Configure(ctx, req)
}

func (p *provider) configFrom(ctx context.Context, stored *origin, checked resource.PropertyMap) observed.Config {
	config := observed.Config{Ruled: p.CurrentConfig(ctx, observed.ConfigIn(stored.inputs))}
	if !p.isAbove(stored) {
		return config
	}
	config.Added = p.addedConfig(config.Ruled, checked)
	for _, key := range config.Ruled.StableKeys() {
		switch spec := p.spec; {
		case checked.HasValue(key) || bridgestate.IsReserved(key) || spec() == nil:
		case lacksConfig(spec(), key):
			config.Gone = append(config.Gone, key)
			if isDefault(stored.release().Schema, key, config.Ruled[key]) {
				config.Defaults = append(config.Defaults, key)
			}
		case pschema.Provider(spec()).InputProperties[string(key)].DeprecationMessage != "":
			config.Deprecated = append(config.Deprecated, key)
		}
	}
	return config
}

// DiffConfig answers as if the stored config had what the new version adds to it.
func (p *provider) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, _ := rpc.Decode(req.GetOlds()) // the layer reports what is wrong with either
	news, _ := rpc.Decode(req.GetNews())
	urn, from := resource.URN(req.GetUrn()), observed.VersionIn(olds)
	if own := p.run.origins.providers[urn]; own != nil && value.Equal(own.inputs[observed.VersionKey], olds[observed.VersionKey]) {
		from = observed.VersionIn(own.inputs)
	}
	rises := p.isAboveVersion(from)
	if rises {
		added := append(p.addedConfig(p.CurrentConfig(ctx, olds), news), observed.VersionKey)
		fill := func(config resource.PropertyMap) resource.PropertyMap {
			config = config.Copy()
			for _, key := range added {
				config[key] = news[key]
			}
			return config
		}
		req = rpc.Copy(req)
		req.Olds, req.OldInputs = rpc.Edited(req.GetOlds(), fill), rpc.Edited(req.GetOldInputs(), fill)
	}
	resp, err := p.Layer.DiffConfig(ctx, req)
	if keys := value.Roots(rpc.ReplacingKeys(resp)); len(keys) > 0 {
		p.run.noteProvider(urn, func(seen *observed.Provider) { seen.Replacing = keys })
	}
	return resp, err
}

// addedConfig lists the keys that stored config lacks, and that are the new version's defaults or that it requires.
// An SDK may fill in a default before the provider sees the config.
func (p *provider) addedConfig(stored, checked resource.PropertyMap) []resource.PropertyKey {
	_, given := p.fromProgram()
	return slices.DeleteFunc(observed.ConfigIn(checked).StableKeys(), func(key resource.PropertyKey) bool {
		v := checked[key]
		if stored.HasValue(key) || value.IsNull(v) || v.ContainsUnknowns() {
			return true
		}
		return given.HasValue(key) && !isRequired(p.spec(), key) && !isDefault(p.spec(), key, v)
	})
}

// lacksConfig is false for a schema that declares no config, since that says nothing.
func lacksConfig(spec *schema.PackageSpec, key resource.PropertyKey) bool {
	if len(spec.Config.Variables)+len(pschema.Provider(spec).InputProperties) == 0 {
		return false
	}
	return !pschema.Has(spec, pschema.ConfigType, resource.PropertyPath{string(key)})
}

func isRequired(spec *schema.PackageSpec, key resource.PropertyKey) bool {
	return spec != nil && slices.Contains(slices.Concat(pschema.Provider(spec).RequiredInputs, spec.Config.Required), string(key))
}

func isDefault(spec *schema.PackageSpec, key resource.PropertyKey, v resource.PropertyValue) bool {
	if spec == nil {
		return false
	}
	fallback := pschema.Provider(spec).InputProperties[string(key)].Default
	return fallback != nil && value.SameConfig(resource.NewPropertyValue(fallback), v)
}
