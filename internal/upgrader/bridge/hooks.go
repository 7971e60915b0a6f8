package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A view is state and its schema version as upstream would get them from the bridge.
type view struct {
	state   resource.PropertyMap
	version int
	// editedBy names the hooks that changed a value, the label or the delta.
	editedBy []string
}

func (v view) hooks() string { return strings.Join(v.editedBy, " and ") }

// CallHook runs one of the provider's hooks. An error or a panic becomes an error that names the hook.
func CallHook(name string, call func() error) (err error) {
	failure := func(how string, cause any) error {
		return &rule.Error{
			Problem: fmt.Sprintf("the provider's %s %s: %v", name, how, cause),
			Fix:     "The provider must make that hook accept both old and current state, or replace it with a rule.",

			CauseUnknown: true,
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = failure("panicked", cause)
		}
	}()
	if err := call(); err != nil {
		return failure("failed", err)
	}
	return nil
}

// ErrNoState is the failure of a hook that returns nothing, which would erase the outputs.
var ErrNoState = errors.New("it returned no state")

// transform runs a hook of that signature on a copy of m.
func transform(
	ctx context.Context, name string, m resource.PropertyMap,
	hook func(context.Context, resource.PropertyMap) (resource.PropertyMap, error),
) (result resource.PropertyMap, err error) {
	err = CallHook(name, func() (err error) {
		if result, err = hook(ctx, value.Clone(m)); err == nil && result == nil {
			return ErrNoState
		}
		return err
	})
	return result, err
}

func (res *upstream) hasStateHooks() bool {
	return res.info.TransformFromState != nil || res.info.PreStateUpgradeHook != nil
}

func (res *upstream) hasHooks() bool { return res.hasStateHooks() || res.info.TransformOutputs != nil }

func (res *upstream) isSDK() bool {
	_, is := res.Resource.(*sdkResource)
	return is
}

// runHooks runs the hooks that the bridge runs whenever it is given state.
func (res *upstream) runHooks(ctx context.Context, state resource.PropertyMap) (view, error) {
	var editedBy []string
	if hook := res.info.TransformFromState; hook != nil {
		given := state
		if res.isSDK() {
			given = withoutNulls(state)
		}
		hooked, err := transform(ctx, "TransformFromState", given, hook)
		if err != nil {
			return view{}, err
		}
		if hooked = value.Plain(hooked); isEdited(state, hooked) {
			state, editedBy = hooked, []string{"TransformFromState"}
		}
	}
	labelled, err := bridgestate.Version(state)
	if err != nil {
		return view{}, err
	}
	version, hooked, err := res.Label(state, labelled)
	if err == nil && !res.isSDK() && res.info.PreStateUpgradeHook != nil &&
		(version != labelled || isEdited(state, hooked)) {
		editedBy = append(editedBy, "PreStateUpgradeHook")
	}
	return view{hooked, version, editedBy}, err
}

func isEdited(before, after resource.PropertyMap) bool {
	return !sameState(before, after) || !sameDelta(before, after)
}

func sameDelta(a, b resource.PropertyMap) bool {
	return a[bridgestate.DeltaKey].DeepEquals(b[bridgestate.DeltaKey])
}

// withoutNulls is m as the SDKv2 bridge decodes it. Hooks rely on that: a key that is there has a value.
func withoutNulls(m resource.PropertyMap) resource.PropertyMap {
	return withoutFields(m, resource.PropertyValue.IsNull)
}

// withoutFields copies m without the fields that match, at any depth.
func withoutFields(m resource.PropertyMap, matches func(resource.PropertyValue) bool) resource.PropertyMap {
	kept := make(resource.PropertyMap, len(m))
	for key, v := range m {
		if key == bridgestate.DeltaKey {
			kept[key] = v
		} else if !matches(v) {
			kept[key] = withoutInnerFields(v, matches)
		}
	}
	return kept
}

func withoutInnerFields(v resource.PropertyValue, matches func(resource.PropertyValue) bool) resource.PropertyValue {
	switch content := v.V.(type) {
	case resource.PropertyMap:
		return resource.NewProperty(withoutFields(content, matches))
	case []resource.PropertyValue:
		items := slices.Clone(content)
		for i, item := range items {
			items[i] = withoutInnerFields(item, matches)
		}
		return resource.NewProperty(items)
	}
	return v
}

// transformOutputs runs TransformOutputs on what upstream made of state. state has been through no other hook.
func (res *upstream) transformOutputs(
	ctx context.Context, state, outputs resource.PropertyMap,
) (resource.PropertyMap, error) {
	hook := res.info.TransformOutputs
	if hook == nil {
		return outputs, nil
	}
	shown, err := transform(ctx, "TransformOutputs", outputs, hook)
	if err != nil {
		return nil, avoidable{err} // the bridge runs it only on what the cloud has answered
	}
	if state.HasValue(bridgestate.DeltaKey) {
		return shown, nil
	}
	// No delta has undone the hook, so a value that came through as it was stored may have been through it already.
	// That value stays if the hook would change it every time.
	passedOn := slices.DeleteFunc(value.ChangedKeys(outputs, shown), func(key resource.PropertyKey) bool {
		return value.IsBlank(state[key]) || !value.Equal(state[key], outputs[key])
	})
	if len(passedOn) == 0 {
		return shown, nil
	}
	twice, err := transform(silenced(ctx), "TransformOutputs", shown, hook)
	for _, key := range passedOn {
		if err == nil && !value.Equal(shown[key], twice[key]) {
			shown[key] = outputs[key]
		}
	}
	return shown, nil
}
