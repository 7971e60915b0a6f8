package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/value"
)

// move runs the Plugin Framework's MoveState on state that a former type wrote. It returns nil if the state is the
// type's own, or if upstream moves none of its former types.
//
// After an alias no call says which type wrote the state, so its attributes must show it. Moved state has only the
// type's own, and is never moved again.
func (u *Upgrader) move(
	ctx context.Context, res *upstream, stored, state resource.PropertyMap,
) (resource.PropertyMap, error) {
	formerly := migrator.Formerly(ctx)
	mover, movable := res.Resource.(Mover)
	if !movable || len(formerly) == 0 {
		return nil, nil
	}
	sources := mover.Sources(ctx)
	version, err := bridgestate.Version(state)
	if len(sources) == 0 || err != nil || !res.isForeign(state, res.WrittenType(ctx, version), version) {
		return nil, err
	}
	for _, former := range formerly {
		for _, written := range u.sourceTypes(ctx, former, version, sources) {
			// The framework drops what a mover's schema lacks, without a word.
			if written != nil && !res.hasAll(state, written) {
				continue
			}
			raw, err := rawState(stored, state, res.shape, written, func(resource.PropertyKey) bool { return true })
			if err != nil {
				return nil, err
			}
			text, err := json.Marshal(raw)
			if err != nil {
				return nil, err
			}
			moved, err := mover.Move(ctx, former, text, version)
			if err != nil {
				return nil, fmt.Errorf("the provider's move from %s failed: %w", former, err)
			}
			if moved != nil {
				return res.present(ctx, state, state, moved)
			}
		}
	}
	return nil, nil
}

// isForeign reports whether state has a value that the type has no place for, now or at the stored version.
func (res *upstream) isForeign(state resource.PropertyMap, written valueshim.Type, version int) bool {
	if version < res.version && written == nil {
		return false // its own upgrader may know the value
	}
	for key, v := range state {
		if bridgestate.IsReserved(key) || key == bridgestate.IDKey || value.IsBlank(v) {
			continue
		}
		field := res.shape.field(key)
		fitsNow := field != nil && field.fits(v)
		if !fitsNow && (version >= res.version || !res.hasAll(resource.PropertyMap{key: v}, written)) {
			return true
		}
	}
	return false
}

// hasAll reports whether an upstream type has an attribute for every value in state.
func (res *upstream) hasAll(state resource.PropertyMap, written valueshim.Type) bool {
	for key, v := range state {
		_, has := written.AttributeType(attributeName(key, res.shape, written))
		if !has && !bridgestate.IsReserved(key) && key != bridgestate.IDKey && !value.IsBlank(v) {
			return false
		}
	}
	return true
}

// sourceTypes lists the types that a former type's state may have been written in. nil stands for one that upstream
// does not tell.
func (u *Upgrader) sourceTypes(
	ctx context.Context, former tokens.Type, version int, sources []valueshim.Type,
) []valueshim.Type {
	if source := u.lookup(former); source != nil {
		return []valueshim.Type{source.WrittenType(ctx, version)}
	}
	known := slices.DeleteFunc(slices.Clone(sources), func(t valueshim.Type) bool { return t == nil })
	if len(known) < len(sources) {
		return append(known, nil)
	}
	return known
}
