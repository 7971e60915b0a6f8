// Package bridge runs the state upgraders of a provider behind the Terraform bridge, and builds its
// server.
//
// It does not import the bridge's SDKv2 adapter, which needs Pulumi's fork of the SDK and so a
// `replace` line in go.mod.
package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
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
	resources func() map[tokens.Type]func() *upstream
}

// upstream is one Terraform resource.
type upstream struct {
	framework
	info       *tfbridge.ResourceInfo
	version    int
	attributes tfshim.SchemaMap
	shape      *shape
	// unlabelled keeps the warning about such state to one for the type.
	unlabelled sync.Once
}

// A framework is what differs between SDKv2 and the Plugin Framework.
type framework interface {
	// label returns the schema version that the bridge would take state for, after its own hook.
	label(state resource.PropertyMap, labelled int) (int, resource.PropertyMap, error)
	// writtenType is the resource's type at a schema version; nil if upstream does not say.
	writtenType(ctx context.Context, version int) valueshim.Type
	// upgrade runs upstream's upgraders.
	upgrade(ctx context.Context, raw json.RawMessage, version int) (upgraded, error)
	// id is the ID that a Read would give for outputs; empty if they do not say.
	id(ctx context.Context, outputs resource.PropertyMap) resource.ID
}

// upgraded is upstream state at the current version.
type upgraded interface {
	value() valueshim.Value
	outputs(ctx context.Context, assets tfbridge.AssetTable) (resource.PropertyMap, error)
	addDelta(ctx context.Context, outputs resource.PropertyMap) error
}

func (u *Upgrader) lookup(token tokens.Type) *upstream {
	if load := u.resources()[token]; load != nil {
		return load()
	}
	return nil
}

// newUpgrader defers all work: a provider may have thousands of resources, and a run uses few.
func newUpgrader(info tfbridge.ProviderInfo, members []member) *Upgrader {
	return &Upgrader{resources: sync.OnceValue(func() map[tokens.Type]func() *upstream {
		resources := make(map[tokens.Type]func() *upstream, len(info.Resources))
		for name, resourceInfo := range info.Resources {
			if resourceInfo == nil {
				continue
			}
			resources[resourceInfo.Tok] = sync.OnceValue(func() *upstream {
				for _, m := range members {
					if res, found := m.ResourcesMap().GetOk(name); found {
						return m.upstream(name, res, resourceInfo)
					}
				}
				return nil
			})
		}
		return resources
	})}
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
		return migrate.State{ID: cmp.Or(res.id(ctx, moved), state.ID), Outputs: moved}, nil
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
		return migrate.State{ID: cmp.Or(res.id(ctx, hooked), state.ID)}, nil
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
	id := cmp.Or(res.id(ctx, outputs), state.ID)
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
	return res.label(state, labelled)
}

// rebuild converts state to upstream's form, upgrades it and converts it back, as a real Update would. It changes
// no resource.
func (res *upstream) rebuild(
	ctx context.Context, stored, state resource.PropertyMap, id resource.ID, version int,
) (resource.PropertyMap, error) {
	written := res.writtenType(ctx, version)
	raw, err := rawState(stored, state, res.shape, written, version < res.version)
	if err != nil {
		return nil, err
	}
	_, isSDK := res.framework.(*sdkResource)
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
	result, err := res.upgrade(ctx, text, version)
	if err != nil {
		return nil, res.explain(err, state, version)
	}
	return res.present(ctx, state, result)
}

// present converts what upstream made of state into outputs.
func (res *upstream) present(
	ctx context.Context, state resource.PropertyMap, result upgraded,
) (resource.PropertyMap, error) {
	meta, err := bridgestate.ReadMeta(state)
	if err != nil {
		return nil, err
	}
	if err := checkCounts(result.value(), res.shape, nil); err != nil {
		return nil, err
	}
	assets := tfbridge.AssetTable{}
	res.shape.collectAssets(resource.NewProperty(state), assets)
	outputs, err := result.outputs(ctx, assets)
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
	if result.addDelta(ctx, outputs) != nil {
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
