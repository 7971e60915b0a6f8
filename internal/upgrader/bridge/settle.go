package bridge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// settle returns migrated outputs in a form that lasts. The bridge runs the state hooks again on whatever it is
// given, and a hook may find work in the new shape that the old one hid from it. That work is done here, once.
//
// If the hooks would undo, repeat or fail on the migration there is no such form, and the event says why. upgraded
// means that upgraders have run.
func (res *upstream) settle(
	ctx context.Context, outputs resource.PropertyMap, id resource.ID, upgraded bool,
) (resource.PropertyMap, operation.Event) {
	if !res.hasHooks() {
		return outputs, nil
	}
	ctx = silenced(ctx)
	for first := true; ; first = false {
		stored := value.Plain(outputs)
		again, err := res.runHooks(ctx, stored)
		switch {
		case err != nil:
			return nil, failsOnMigrated(err)
		case again.version != res.version:
			if labelled, _ := bridgestate.Version(stored); labelled != res.version {
				return nil, operation.HookResets{Hook: "TransformOutputs"}
			}
			return nil, operation.HookResets{Hook: again.hooks()}
		case again.editedBy == nil:
			return outputs, nil
		}
		next, err := res.rebuild(ctx, stored, stored, again, id)
		if err != nil {
			return nil, failsOnMigrated(err)
		}
		changed := value.ChangedKeys(outputs, next)
		if len(changed) == 0 {
			return res.readableBy(ctx, again, outputs), nil
		}
		if !first || upgraded && overwrites(resource.NewProperty(stored), resource.NewProperty(value.Plain(next))) {
			return nil, operation.HookRepeats{Hook: again.hooks(), Keys: changed}
		}
		outputs = next
	}
}

// An avoidable failure is one that the bridge alone would not meet.
type avoidable struct{ error }

func (a avoidable) Unwrap() error { return a.error }

func failsOnMigrated(err error) operation.Event {
	fix := ""
	if known := (*rule.Error)(nil); errors.As(err, &known) && known.Fix != "" {
		fix = ". " + strings.TrimSuffix(known.Fix, ".")
	}
	return operation.Unstorable{Why: problemOf(err) + fix}
}

// overwrites reports whether after has changed or lost a value of before. Zero values do not count.
func overwrites(before, after resource.PropertyValue) bool {
	switch content := before.V.(type) {
	case resource.PropertyMap:
		fields, _ := after.V.(resource.PropertyMap)
		for key, field := range content {
			if !bridgestate.IsReserved(key) && overwrites(field, fields[key]) {
				return true
			}
		}
		return false
	case []resource.PropertyValue:
		items, _ := after.V.([]resource.PropertyValue)
		return slices.ContainsFunc(content, func(item resource.PropertyValue) bool {
			return overwrites(item, resource.NewNullProperty()) &&
				!slices.ContainsFunc(items, func(other resource.PropertyValue) bool { return !overwrites(item, other) })
		})
	}
	return !value.IsBlank(before) && before.V != false && before.V != 0.0 && !before.DeepEquals(after)
}

// readableBy drops a delta with which the bridge would fail on, or misread, what the hooks make of outputs. They are
// in the current shape, so the bridge can go by its schema.
func (res *upstream) readableBy(ctx context.Context, hooked view, outputs resource.PropertyMap) resource.PropertyMap {
	// With a delta the bridge converts nothing by its schema, and supplies no ID.
	read, err := res.rebuild(ctx, hooked.state, hooked.state, view{state: hooked.state, version: hooked.version}, "")
	if err == nil && len(value.ChangedKeys(outputs, read)) == 0 {
		return outputs
	}
	outputs = maps.Clone(outputs)
	bridgestate.DropDelta(outputs, res.version)
	return outputs
}

// isReadable is false if the bridge would fail on state's delta.
func isReadable(state resource.PropertyMap) bool {
	delta, has := state[bridgestate.DeltaKey]
	if !has || deltaFits(delta, resource.NewProperty(state)) {
		return true
	}
	_, _, err := recoverAttributes(delta, state)
	return err == nil
}

// unsettledError is for state that can be neither migrated nor left to the bridge.
func unsettledError(why operation.Event) error {
	return &rule.Error{Problem: "the bridge cannot read it as it is stored, and " + why.Message()}
}
