package bridge

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/catalog"
	"github.com/stateshim/stateshim/internal/pschema"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/shim"
)

// NewShimmedServer is [Provider.NewServer] behind the shim. It fails on rules that do not fit the provider.
func (p Provider) NewShimmedServer(
	ctx context.Context, host *provider.HostClient, opts ...shim.Option,
) (pulumirpc.ResourceProviderServer, error) {
	server, upgrader, err := p.NewServer(ctx, host)
	if err != nil {
		return nil, err
	}
	return shim.Wrap(server, slices.Concat(p.ShimOptions(upgrader), opts)...)
}

// ShimOptions are the options that every bridged provider's shim has.
func (p Provider) ShimOptions(upgrader *Upgrader) []shim.Option {
	return []shim.Option{shim.WithUpgrader(upgrader), func(s *settings.Settings) {
		s.Verify = func(rules *catalog.Catalog) error { return p.verify(upgrader, rules) }
	}}
}

// verify checks rules against the Pulumi schema. Decoding a large one would slow every start, so that
// is done only for what upstream's schema, which is in memory, cannot confirm.
func (p Provider) verify(u *Upgrader, rules *catalog.Catalog) error {
	if len(p.Metadata.PackageSchema) == 0 {
		return nil
	}
	spec := sync.OnceValues(func() (*schema.PackageSpec, error) { return pschema.Parse(p.Metadata.PackageSchema) })
	if !p.confirms(u, rules) {
		parsed, err := spec()
		if err != nil {
			return err
		}
		if err := pschema.Check(parsed, rules); err != nil {
			return err
		}
	}
	for token, entry := range rules.Entries {
		if !entry.Rules.NeedsVersion() {
			continue
		}
		version, known := u.SchemaVersion(token)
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

func (p Provider) confirms(u *Upgrader, rules *catalog.Catalog) bool {
	for token := range rules.Entries {
		if u.resources()[token] == nil {
			return false
		}
	}
	config := sync.OnceValue(func() *shape { return schemas{p.Info.P.Schema(), p.Info.Config}.root() })
	for target := range pschema.Targets(rules) {
		var root *shape
		if target.Type == pschema.ConfigType {
			root = config()
		} else if res := u.lookup(target.Type); res != nil {
			root = res.shape
		}
		if rule.Root(target.Path) != value.IDKey && !root.has(target.Path) {
			return false
		}
	}
	return true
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
