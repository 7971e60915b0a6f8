// Package bridge runs the state upgraders of a provider behind the Terraform bridge, and builds its
// server.
//
// It does not import the bridge's SDKv2 adapter, which needs Pulumi's fork of the SDK and so a
// `replace` line in go.mod. Nor does it import the Plugin Framework, which would double the size of a small provider.
package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// An Upgrader is the migration.Upgrader that is linked with a bridged provider.
type Upgrader struct {
	migration.None
	// index changes when the provider is parameterized.
	index atomic.Pointer[func() map[tokens.Type]func() *upstream]
}

// upstream is one Terraform resource.
type upstream struct {
	Resource
	info       *tfbridge.ResourceInfo
	version    int
	attributes tfshim.SchemaMap
	shape      *shape
	// unlabelled keeps the warning about such state to one for the type.
	unlabelled sync.Once
}

func (u *Upgrader) lookup(token tokens.Type) *upstream {
	if load := u.resources()[token]; load != nil {
		return load()
	}
	return nil
}

func (u *Upgrader) resources() map[tokens.Type]func() *upstream { return (*u.index.Load())() }

// Use makes it the upgrader of a provider. It defers most work: there may be thousands of resources, and a run
// uses few.
func (u *Upgrader) Use(info tfbridge.ProviderInfo, members []Member) error {
	index := sync.OnceValue(func() map[tokens.Type]func() *upstream {
		resources := make(map[tokens.Type]func() *upstream, len(info.Resources))
		for name, resourceInfo := range info.Resources {
			if resourceInfo != nil {
				resources[resourceInfo.Tok] = sync.OnceValue(func() *upstream { return find(members, name, resourceInfo) })
			}
		}
		return resources
	})
	u.index.Store(&index)
	err := checkHookContext(hookContext)
	for _, m := range members {
		err = errors.Join(err, m.CheckReach())
	}
	return err
}

func find(members []Member, name string, info *tfbridge.ResourceInfo) *upstream {
	for _, m := range members {
		res, found := m.ResourcesMap().GetOk(name)
		if !found {
			continue
		}
		r := m.Resource(name, res, info)
		if r == nil {
			return nil
		}
		s := schemas{res.Schema(), info.Fields}
		return &upstream{Resource: r, info: info, version: r.Version(), attributes: s.attributes, shape: s.root()}
	}
	return nil
}

// SchemaVersion implements migration.Upgrader.
func (u *Upgrader) SchemaVersion(_ context.Context, urn resource.URN, _ migrate.State) (int, bool) {
	return u.version(urn.Type())
}

func (u *Upgrader) version(token tokens.Type) (int, bool) {
	if res := u.lookup(token); res != nil {
		return res.version, true
	}
	return 0, false
}

// Reshape implements migration.Upgrader.
func (u *Upgrader) Reshape(token tokens.Type, inputs resource.PropertyMap) []migrate.Rule {
	res := u.lookup(token)
	if res == nil || res.shape.fitsFields(inputs, nil) {
		return nil
	}
	var rules []migrate.Rule
	res.shape.reshape(resource.NewProperty(inputs), make(resource.PropertyPath, 0, 8), &rules)
	seen := map[string]bool{}
	return slices.DeleteFunc(rules, func(r migrate.Rule) bool {
		repeated := seen[r.String()]
		seen[r.String()] = true
		return repeated
	})
}

// HasHooks implements migration.Upgrader.
func (u *Upgrader) HasHooks(token tokens.Type) bool {
	res := u.lookup(token)
	return res != nil && res.hasStateHooks()
}

// MayBeSet implements migration.Upgrader.
func (u *Upgrader) MayBeSet(_ context.Context, token tokens.Type, path rule.Path) bool {
	res := u.lookup(token)
	return res == nil || res.shape.isSet(path)
}

func (res *upstream) hasStateHooks() bool {
	return res.info.TransformFromState != nil || res.info.PreStateUpgradeHook != nil
}

// Upgrade implements migration.Upgrader.
func (u *Upgrader) Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error) {
	res := u.lookup(urn.Type())
	if res == nil || len(state.Outputs) == 0 {
		return migrate.State{ID: state.ID}, nil
	}
	ctx = hookContext(ctx, urn)
	if moved, err := u.move(ctx, res, stored.Outputs, state.Outputs); err != nil {
		return migrate.State{}, err
	} else if moved != nil {
		return migrate.State{ID: cmp.Or(res.ID(ctx, moved), state.ID), Outputs: moved}, nil
	}
	version, hooked, err := res.runHooks(ctx, state.Outputs)
	if err != nil {
		return migrate.State{}, err
	}
	if version > res.version {
		return migrate.State{}, &rule.Error{
			Problem: fmt.Sprintf("__meta has schema version %d, which is newer than this provider's %d",
				version, res.version),
			Fix: "Use the provider version that wrote it, or a later one. " +
				"If upstream has restarted its numbering, the provider needs a `schemaVersion` rule.",
		}
	}
	ruled, old := !sameState(stored.Outputs, state.Outputs), version < res.version
	if !old && res.version > 0 && bridgestate.IsUnlabelled(hooked) && !res.hasStateHooks() {
		warning := operation.Unlabelled{Type: urn.Type(), Current: res.version}
		res.unlabelled.Do(func() { migration.Report(ctx, warning) })
	}
	if !ruled && !old && sameState(state.Outputs, hooked) && res.isCurrent(hooked) {
		return migrate.State{ID: cmp.Or(res.ID(ctx, hooked), state.ID)}, nil
	}

	outputs, err := res.rebuild(ctx, stored.Outputs, hooked, state.ID, version)
	if err != nil {
		return migrate.State{}, err
	}
	if after, _, err := res.runHooks(ctx, outputs); err == nil && after < res.version {
		// This hook resets the version, so the bridge would run the upgraders a second time on our result.
		// Skip them here.
		migration.Report(ctx, operation.HookResets{})
		return migrate.State{ID: state.ID}, nil
	}
	id := cmp.Or(res.ID(ctx, outputs), state.ID)
	if labelled, _ := bridgestate.Version(state.Outputs); !ruled && !old && labelled <= res.version &&
		len(value.NewsKeys(state.Outputs, outputs)) == 0 {
		return migrate.State{ID: id}, nil
	}
	return migrate.State{ID: id, Outputs: outputs}, nil
}

func sameState(a, b resource.PropertyMap) bool {
	return value.Identical(a, b) ||
		len(value.ChangedKeys(a, b)) == 0 && a[bridgestate.MetaKey].DeepEquals(b[bridgestate.MetaKey])
}

// runHooks returns state and its schema version as upstream would get them from the bridge.
func (res *upstream) runHooks(ctx context.Context, state resource.PropertyMap) (int, resource.PropertyMap, error) {
	if hook := res.info.TransformFromState; hook != nil {
		var err error
		if state, err = hook(ctx, value.Clone(state)); err != nil {
			return 0, nil, fmt.Errorf("TransformFromState failed: %w", err)
		}
		state = value.Plain(state)
	}
	labelled, err := bridgestate.Version(state)
	if err != nil {
		return 0, nil, err
	}
	return res.Label(state, labelled)
}

// rebuild converts state to upstream's form, upgrades it and converts it back, as a real Update would. It changes
// no resource.
func (res *upstream) rebuild(
	ctx context.Context, stored, state resource.PropertyMap, id resource.ID, version int,
) (resource.PropertyMap, error) {
	written := res.WrittenType(ctx, version)
	raw, err := rawState(stored, state, res.shape, written, version < res.version)
	if err != nil {
		return nil, err
	}
	_, isSDK := res.Resource.(*sdkResource)
	if isSDK && raw[bridgestate.IDKey] == nil {
		raw[bridgestate.IDKey], _ = json.Marshal(id) // a string
	}
	if !isSDK && !stored.HasValue(bridgestate.DeltaKey) {
		raw.dropForeign(res.shape, written)
	}
	text, err := json.Marshal(raw)
	if err != nil {
		return nil, err
	}
	result, err := res.Upgrade(ctx, text, version)
	if err != nil {
		return nil, res.explain(err, state, version)
	}
	return res.present(ctx, state, result)
}

// present converts what upstream made of state into outputs.
func (res *upstream) present(
	ctx context.Context, state resource.PropertyMap, result Upgraded,
) (resource.PropertyMap, error) {
	meta, err := bridgestate.ReadMeta(state)
	if err != nil {
		return nil, err
	}
	if err := checkCounts(result.Value(), res.shape, nil); err != nil {
		return nil, err
	}
	assets := tfbridge.AssetTable{}
	res.shape.collectAssets(resource.NewProperty(state), assets)
	outputs, err := result.Outputs(ctx, assets)
	if err != nil {
		return nil, err
	}
	// Only this label stops the next run from upgrading again.
	if _, labelled := state[bridgestate.MetaKey]; labelled || res.version > 0 {
		outputs[bridgestate.MetaKey] = meta.WithVersion(res.version)
	}
	if hook := res.info.TransformOutputs; hook != nil {
		if outputs, err = hook(ctx, outputs); err != nil {
			return nil, fmt.Errorf("TransformOutputs failed: %w", err)
		}
	}
	if result.AddDelta(ctx, outputs) != nil {
		// The bridge's message would quote the whole state.
		return nil, fmt.Errorf("the bridge cannot record %s for the upgraded outputs", bridgestate.DeltaKey)
	}
	return rule.KeepOrder(state, outputs, res.shape.isSet), nil
}

// explain names the outputs that upstream may have stumbled over, since its errors seldom do.
func (res *upstream) explain(err error, state resource.PropertyMap, version int) error {
	var misfits []resource.PropertyKey
	for _, key := range state.StableKeys() {
		if field := res.shape.field(key); field != nil && !field.fits(state[key]) {
			misfits = append(misfits, key)
		}
	}
	if version < res.version {
		err = fmt.Errorf("the provider's upgrade from schema version %d to %d failed: %w", version, res.version, err)
	} else {
		err = fmt.Errorf("the provider cannot read it: %w", err)
	}
	if len(misfits) > 0 {
		err = fmt.Errorf("%w; outputs with another type than the schema's: %v", err, misfits)
	}
	if state[bridgestate.MetaKey].IsNull() && version > 0 {
		return &rule.Error{Problem: err.Error(), Fix: "It has no schema version, " +
			"so it counts as current and no upgrader ran. " +
			"If it is older, the provider needs EnableZeroDefaultSchemaVersion or a `schemaVersion` rule."}
	}
	return err
}
