package bridge

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// An attempt gives a view of one resource's state to upstream.
type attempt func(context.Context, view) (Upgraded, error)

// upgradeOrBlame runs upstream on what the hooks made of state. Hooks are often written to stand in for an upgrader
// that the bridge never ran. When both run they collide, and the error must name the hook.
func (res *upstream) upgradeOrBlame(
	ctx context.Context, state resource.PropertyMap, hooked view, upgrade attempt,
) (Upgraded, error) {
	if hooked.editedBy == nil {
		return upgrade(ctx, hooked)
	}
	try := func(ctx context.Context, v view) (result Upgraded, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = res.explain(fmt.Errorf("it panicked: %v", cause), v.state, v.version)
			}
		}()
		return upgrade(ctx, v)
	}
	result, err := try(ctx, hooked)
	ctx = silenced(ctx)
	if errors.As(err, &avoidable{}) {
		return nil, err
	}
	if err != nil {
		return nil, res.blame(ctx, err, state, hooked, try)
	}
	id := bridgestate.IDIn(hooked.state)
	if id == bridgestate.IDIn(state) || id == upstreamID(result) {
		return result, nil
	}
	alone, err := try(ctx, without(hooked, state, bridgestate.IDKey))
	if err == nil && upstreamID(alone) == id {
		return nil, &rule.Error{
			Problem: fmt.Sprintf("the provider's %s and its upgrader make the same change to id, "+
				"so it would be made twice", hooked.hooks()),
			Fix: leaveToUpstream(string(bridgestate.IDKey)),
		}
	}
	return result, nil
}

// blame finds the edit of the hooks without which upstream succeeds. If there is none, it returns failure.
func (res *upstream) blame(
	ctx context.Context, failure error, state resource.PropertyMap, hooked view, try attempt,
) error {
	collision := func(what string) error {
		return &rule.Error{
			Problem: fmt.Sprintf("the provider's %s changes %s, and then %s", hooked.hooks(), what, problemOf(failure)),
			Fix:     "The upgrade succeeds without that change. " + leaveToUpstream(what),
		}
	}
	changed := value.ChangedKeys(state, hooked.state)
	for _, key := range changed {
		if _, err := try(ctx, without(hooked, state, key)); err == nil {
			return collision(string(key))
		}
	}
	if len(changed) > 1 {
		if _, err := try(ctx, without(hooked, state, changed...)); err == nil {
			return collision(fmt.Sprint(changed))
		}
	}
	if labelled, err := bridgestate.Version(state); err == nil && labelled != hooked.version &&
		labelled <= res.version {
		if _, err := try(ctx, view{state: state, version: labelled}); err == nil {
			return collision("the schema version")
		}
	}
	return failure
}

func leaveToUpstream(what string) string {
	return fmt.Sprintf("The provider must make that hook leave %s alone. "+
		"If state that no upgrader sees still needs the change, declare a rule with a `when` for it.", what)
}

func problemOf(err error) string {
	if known := (*rule.Error)(nil); errors.As(err, &known) {
		return known.Problem
	}
	return err.Error()
}

// without undoes what the hooks did to some keys.
func without(hooked view, state resource.PropertyMap, keys ...resource.PropertyKey) view {
	hooked.state = maps.Clone(hooked.state)
	for _, key := range keys {
		delete(hooked.state, key)
		if state.HasValue(key) {
			hooked.state[key] = state[key]
		}
	}
	return hooked
}

func upstreamID(result Upgraded) string {
	id := result.Value().AsValueMap()[string(bridgestate.IDKey)]
	if id == nil || id.IsNull() || !id.Type().IsStringType() {
		return ""
	}
	return id.StringValue()
}
