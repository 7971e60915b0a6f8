package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// rebuild converts state to upstream's form, upgrades it and converts it back, as a real Update would. It changes
// no resource. ruled is what the rules made of stored, and hooked what the hooks made of that.
func (res *upstream) rebuild(
	ctx context.Context, stored, ruled resource.PropertyMap, hooked view, id resource.ID,
) (resource.PropertyMap, error) {
	old := hooked.version < res.version
	transforms := res.isSDK() && !hooked.state.HasValue(bridgestate.DeltaKey) && anyTransform(res.info.Fields)
	upgrade := func(ctx context.Context, v view) (Upgraded, error) {
		if transforms && !old {
			v.state = res.shape.transformed(resource.NewProperty(v.state)).ObjectValue()
		}
		return res.upgradeView(ctx, stored, ruled, v, id)
	}
	result, err := res.upgradeOrBlame(ctx, ruled, hooked, upgrade)
	if err == nil && transforms && old {
		result, err = res.transformUpgraded(ctx, result, id)
	}
	if err != nil {
		return nil, err
	}
	return res.present(ctx, ruled, hooked.state, result)
}

// upgradeView has upstream read the state and run its upgraders.
func (res *upstream) upgradeView(
	ctx context.Context, stored, ruled resource.PropertyMap, hooked view, id resource.ID,
) (Upgraded, error) {
	if !sameDelta(ruled, hooked.state) {
		stored = hooked.state // a hook has mended or removed the delta
	}
	written := res.WrittenType(ctx, hooked.version)
	// What a hook has removed, no upgrader sees.
	mayBeRead := func(key resource.PropertyKey) bool {
		return hooked.version < res.version && value.Equal(ruled[key], hooked.state[key])
	}
	encode := func(r reading) (json.RawMessage, error) {
		raw, err := rawState(r.edit(stored), r.edit(hooked.state), res.shape, r.written, mayBeRead)
		if err != nil {
			return nil, err
		}
		if res.isSDK() && raw[bridgestate.IDKey] == nil {
			raw[bridgestate.IDKey], _ = json.Marshal(id) // a string
		}
		if !res.isSDK() && !stored.HasValue(bridgestate.DeltaKey) {
			raw.dropForeign(res.shape, written)
		}
		return json.Marshal(raw)
	}
	text, err := encode(reading{written: written, edit: asStored})
	if err != nil {
		return nil, err
	}
	result, err := res.Upgrade(ctx, text, hooked.version)
	if err == nil {
		return result, nil
	}
	failure := res.explain(err, hooked.state, hooked.version)
	if written != nil {
		return nil, failure
	}
	tried := map[string]bool{string(text): true}
	for _, r := range res.otherReadings(ctx, stored.HasValue(bridgestate.DeltaKey)) {
		text, err := encode(r)
		if err != nil || tried[string(text)] {
			continue
		}
		tried[string(text)] = true
		if result, err := res.Upgrade(ctx, text, hooked.version); err == nil && r.lossy {
			return nil, avoidable{failure}
		} else if err == nil {
			return result, nil
		}
	}
	return nil, failure
}

// errNoDelta stands for the bridge's error, which would quote the whole state.
var errNoDelta = fmt.Errorf("the bridge cannot record %s for the upgraded outputs", bridgestate.DeltaKey)

// present converts what upstream made of state into outputs. state is what the hooks made of ruled.
func (res *upstream) present(
	ctx context.Context, ruled, state resource.PropertyMap, result Upgraded,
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
	if !state.HasValue(bridgestate.DeltaKey) {
		ruled = maps.Clone(ruled)
		delete(ruled, bridgestate.DeltaKey) // a hook may have removed it
	}
	if outputs, err = res.transformOutputs(ctx, ruled, outputs); err != nil {
		return nil, err
	}
	if result.AddDelta(ctx, outputs) != nil {
		return nil, errNoDelta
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
