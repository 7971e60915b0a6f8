package bridge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/shim"
)

// A Provider is a bridged provider, ready to start.
type Provider struct {
	Name, Version string
	Info          tfbridge.ProviderInfo
	// Schema is its Pulumi schema; empty if it makes that on demand.
	Schema  []byte
	Members []Member
	Muxed   bool
	// Build makes the bridge's own server. host may be nil.
	Build func(context.Context, *provider.HostClient, *Upgrader) (pulumirpc.ResourceProviderServer, error)
}

// SDK prepares a provider that is written on terraform-plugin-sdk.
func SDK(name, version string, info tfbridge.ProviderInfo, schema []byte) Provider {
	return Provider{
		Name: name, Version: version, Info: info, Schema: schema, Members: SDKMembers(info.P, info),
		Build: func(ctx context.Context, host *provider.HostClient, _ *Upgrader) (pulumirpc.ResourceProviderServer, error) {
			return tfbridge.NewProvider(ctx, host, name, version, info.P, info, schema), nil
		},
	}
}

// NewServer builds the bridge's own server, and the upgrader that goes with it. host may be nil.
func (p Provider) NewServer(
	ctx context.Context, host *provider.HostClient,
) (pulumirpc.ResourceProviderServer, *Upgrader, error) {
	upgrader := &Upgrader{}
	if err := upgrader.Use(p.Info, p.Members); err != nil {
		return nil, nil, err
	}
	server, err := p.Build(ctx, host, upgrader)
	return server, upgrader, err
}

// NewShimmedServer is [Provider.NewServer] behind the shim. It fails on rules that do not fit the provider.
func (p Provider) NewShimmedServer(
	ctx context.Context, host *provider.HostClient, opts ...shim.Option,
) (pulumirpc.ResourceProviderServer, error) {
	upgrader := &Upgrader{}
	if err := upgrader.Use(p.Info, p.Members); err != nil {
		return nil, err
	}
	configured := sync.OnceValue(func() (s settings.Settings) {
		for _, opt := range slices.Concat(p.ShimOptions(upgrader), opts) {
			opt(&s)
		}
		_, _ = s.Rules() // Wrap asks again, and reports what is wrong
		return s
	})
	// The rules are read and checked while the bridge decodes its schema. Building a mux writes to the
	// resource maps that the check reads, so that must come first.
	if !p.Muxed {
		go configured()
	}
	server, err := p.Build(ctx, host, upgrader)
	if err != nil {
		return nil, err
	}
	return shim.Wrap(server, func(s *settings.Settings) { *s = configured() })
}

// ShimOptions are the options that every bridged provider's shim has.
func (p Provider) ShimOptions(upgrader *Upgrader) []shim.Option {
	return []shim.Option{func(s *settings.Settings) {
		s.Upgrader, s.Name, s.Version = upgrader, p.Name, p.Version
		s.Verify = func(rules *ruleset.Index) error { return p.verify(upgrader, rules) }
	}}
}

// verify checks rules against the Pulumi schema. Decoding a large one would slow every start, so that
// is done only for what upstream's schema, which is in memory, cannot confirm.
func (p Provider) verify(u *Upgrader, rules *ruleset.Index) error {
	if len(p.Schema) == 0 || rules.IsEmpty() {
		return nil
	}
	spec := sync.OnceValues(func() (*schema.PackageSpec, error) { return pschema.Parse(p.Schema) })
	if !p.confirms(u, rules) {
		parsed, err := spec()
		if err != nil {
			return err
		}
		if err := pschema.Check(parsed, rules); err != nil {
			return err
		}
	}
	for entry := range rules.Among(maps.Keys(u.resources())) {
		token := entry.Type
		if !entry.Rules.NeedsVersion() {
			continue
		}
		version, known := u.version(token)
		err := entry.Rules.CheckRelabels(version, func(c rule.Condition) bool {
			parsed, err := spec()
			return err == nil && pschema.HoldsForCurrent(parsed, token, c)
		})
		if known && err != nil {
			return fmt.Errorf("%s: %w", token, err)
		}
	}
	return nil
}

func (p Provider) confirms(u *Upgrader, rules *ruleset.Index) bool {
	for token := range rules.Entries {
		if u.resources()[token] == nil {
			return false
		}
	}
	find := func(token tokens.Type, path rule.Path) error {
		var root schemas
		if token == pschema.ConfigType {
			root = schemas{p.Info.P.Schema(), p.Info.Config}
		} else if res := u.lookup(token); res != nil {
			root = schemas{res.attributes, res.info.Fields}
		}
		if rule.Root(path) != bridgestate.IDKey && (root.attributes == nil || !root.has(path)) {
			return errors.New("upstream's schema lacks the path")
		}
		return nil
	}
	for target := range pschema.Targets(rules) {
		if find(target.Type, target.Path) != nil {
			return false
		}
	}
	return rules.CheckPatterns(maps.Keys(u.resources()), find) == nil
}

// has reports whether there is a property at path. It looks at the one attribute that is likely to be
// behind the first step, since learning the names of them all is what takes time.
func (s schemas) has(path rule.Path) bool {
	key := string(rule.Root(path))
	if name := bridgestate.Snake(key); len(path) == 1 {
		if _, found := s.attributes.GetOk(name); found &&
			tfbridge.TerraformToPulumiNameV2(name, s.attributes, s.infos) == key {
			return true
		}
	}
	return s.root().has(path)
}

// has reports whether there is a property at path.
func (s *shape) has(path rule.Path) bool {
	for s != nil && s.flattened {
		s = s.element()
	}
	if s == nil || len(path) == 0 {
		return s != nil
	}
	key, isKey := path[0].(string)
	if s.kind == object {
		return s.fields().byKey[rule.Root(path)].has(path[1:])
	}
	return (s.kind == dictionary && isKey || !isKey || key == rule.Wildcard) && s.item().has(path[1:])
}
