package upgrade

import (
	"context"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// A configChange is what becomes of a provider's config.
type configChange struct {
	// stored and given are the keys that the rules change, in state and in the program.
	stored, given []resource.PropertyKey
	// added has the keys that come with the new version.
	added []resource.PropertyKey
	// replacing has the keys for which the provider asks to be replaced.
	replacing []resource.PropertyKey
}

// Parameterize notes the package's version.
func (p *provider) Parameterize(
	ctx context.Context, req *pulumirpc.ParameterizeRequest,
) (*pulumirpc.ParameterizeResponse, error) {
	resp, err := p.Layer.Parameterize(ctx, req)
	if err == nil {
		p.parameterized.Store(&resp.Version)
	}
	return resp, err
}

// version is that of the provider's package; empty if the program does not pin it.
func (p *provider) version() string {
	if version := p.parameterized.Load(); version != nil {
		return *version
	}
	return versionIn(p.givenConfig())
}

// CheckConfig notes config that the program still gives under old names, or that is unknown.
func (p *provider) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	news, _ := rpc.Decode(req.GetNews()) // the layer reports what is wrong with it
	p.config.Store(&news)
	if news.ContainsUnknowns() {
		p.locked(func() { p.unconfigured[resource.URN(req.GetUrn())] = true })
	}
	if keys := value.ChangedKeys(news, p.CurrentConfig(ctx, news)); len(keys) > 0 {
		p.noteConfig(req.GetUrn(), func(c *configChange) { c.given = keys })
	}
	return p.Layer.CheckConfig(ctx, req)
}

// Configure is the only call that has the config's secret marks.
func (p *provider) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	args, _ := rpc.Decode(req.GetArgs()) // the layer reports what is wrong with it
	p.locked(func() { maps.Copy(p.secretConfig, secrets.Of(args)) })
	return p.Layer.Configure(ctx, req)
}

// DiffConfig answers as if the stored config had what the new version adds to it.
func (p *provider) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, _ := rpc.Decode(req.GetOlds()) // the layer reports what is wrong with either
	news, _ := rpc.Decode(req.GetNews())
	current := p.CurrentConfig(ctx, olds)
	if keys := value.ChangedKeys(olds, current); len(keys) > 0 {
		p.noteConfig(req.GetUrn(), func(c *configChange) { c.stored = keys })
	}
	from := versionIn(olds)
	if stored := p.origins.providers[resource.URN(req.GetUrn())]; stored != nil && req.GetId() != "" {
		from = versionIn(stored.inputs)
	}
	if rises(from, p.version()) {
		added := p.addedConfig(current, news)
		if len(added) > 0 {
			p.noteConfig(req.GetUrn(), func(c *configChange) { c.added = added })
		}
		fill := func(config resource.PropertyMap) resource.PropertyMap {
			config = config.Copy()
			for _, key := range append(added, "version") {
				config[key] = news[key]
			}
			return config
		}
		req = rpc.Copy(req)
		req.Olds, req.OldInputs = rpc.Edited(req.GetOlds(), fill), rpc.Edited(req.GetOldInputs(), fill)
	}
	resp, err := p.Layer.DiffConfig(ctx, req)
	if keys := rpc.Roots(rpc.ReplacingKeys(resp)); len(keys) > 0 {
		p.noteConfig(req.GetUrn(), func(c *configChange) { c.replacing = keys })
	}
	if err == nil && resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE && versionIn(olds) != versionIn(news) {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, nil
	}
	return resp, err
}

// addedConfig lists the keys that stored config lacks, and that are the new version's defaults or that it requires.
// An SDK may fill in a default before the provider sees the config.
func (p *provider) addedConfig(stored, checked resource.PropertyMap) []resource.PropertyKey {
	given := p.givenConfig()
	return slices.DeleteFunc(checked.StableKeys(), func(key resource.PropertyKey) bool {
		if key == "version" || stored.HasValue(key) || value.IsNull(checked[key]) || checked[key].ContainsUnknowns() {
			return true
		}
		return given.HasValue(key) && !comesWith(p.spec(), key, checked[key])
	})
}

// comesWith reports whether a schema requires a config key, or has that value as its default.
func comesWith(spec *schema.PackageSpec, key resource.PropertyKey, v resource.PropertyValue) bool {
	if spec == nil {
		return false
	}
	declared := pschema.Provider(spec)
	if slices.Contains(slices.Concat(declared.RequiredInputs, spec.Config.Required), string(key)) {
		return true
	}
	fallback := declared.InputProperties[string(key)].Default
	return fallback != nil && value.SameConfig(resource.NewPropertyValue(fallback), v)
}

// givenConfig is what the program gives the provider.
func (p *provider) givenConfig() resource.PropertyMap {
	if config := p.config.Load(); config != nil {
		return *config
	}
	return nil
}

func (p *provider) noteConfig(urn string, edit func(*configChange)) {
	p.locked(func() {
		if p.configs[resource.URN(urn)] == nil {
			p.configs[resource.URN(urn)] = &configChange{}
		}
		edit(p.configs[resource.URN(urn)])
	})
}
