package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/rawstate"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// sdkMember is a provider written on terraform-plugin-sdk v2.
type sdkMember struct {
	tfshim.ProviderWithRawStateSupport
	zeroByDefault bool
}

func (m sdkMember) upstream(name string, res tfshim.Resource, info *tfbridge.ResourceInfo) *upstream {
	s := schemas{res.Schema(), info.Fields}
	return &upstream{
		framework:  &sdkResource{m, name, res, s},
		info:       info,
		version:    res.SchemaVersion(),
		attributes: s.attributes,
		shape:      s.root(),
	}
}

type sdkResource struct {
	provider sdkMember
	name     string
	resource tfshim.Resource
	schemas
}

// label treats state with neither __meta nor a delta as current, as the bridge does.
func (r *sdkResource) label(state resource.PropertyMap, labelled int) (int, resource.PropertyMap, error) {
	if _, hasDelta := state[bridgestate.DeltaKey]; !hasDelta && state[bridgestate.MetaKey].IsNull() &&
		!r.provider.zeroByDefault {
		return r.resource.SchemaVersion(), state, nil
	}
	return labelled, state, nil
}

// writtenType reads the Type of the resource's StateUpgrader for that version. The bridge has no
// accessor for it, so this reaches for its unexported field; if that is gone, the type is unknown.
func (r *sdkResource) writtenType(_ context.Context, version int) valueshim.Type {
	if version == r.resource.SchemaVersion() {
		return r.resource.SchemaType()
	}
	adapter := reflect.Indirect(reflect.ValueOf(r.resource))
	if adapter.Kind() != reflect.Struct {
		return nil
	}
	field := adapter.FieldByName("tf")
	if field.Kind() != reflect.Pointer || field.IsNil() || field.Type().String() != "*schema.Resource" {
		return nil
	}
	upgraders := reflect.NewAt(field.Type().Elem(), field.UnsafePointer()).Elem().FieldByName("StateUpgraders")
	for _, upgrader := range upgraders.Seq2() {
		written, ok := upgrader.FieldByName("Type").Interface().(cty.Type)
		if ok && written != cty.NilType && upgrader.FieldByName("Version").Int() == int64(version) {
			return valueshim.FromHCtyType(written)
		}
	}
	return nil
}

func (r *sdkResource) upgrade(ctx context.Context, raw json.RawMessage, version int) (upgraded, error) {
	state, err := r.provider.UpgradeState(ctx, r.name, rawstate.RawState(raw), map[string]any{
		"schema_version": strconv.Itoa(version),
	})
	if list := (interface{ WrappedErrors() []error })(nil); errors.As(err, &list) {
		// The list's own message is a count and bullets, even for one error.
		err = errors.Join(list.WrappedErrors()...)
	}
	if err != nil {
		return nil, err
	}
	typed, ok := state.(tfshim.InstanceStateWithTypedValue)
	if !ok {
		return nil, errors.New("this version of the bridge does not give the upgraded value")
	}
	return sdkState{r, state, typed.Value()}, nil
}

func (r *sdkResource) id(_ context.Context, outputs resource.PropertyMap) resource.ID {
	id, _ := outputs[bridgestate.IDKey].V.(string)
	return resource.ID(id)
}

type sdkState struct {
	*sdkResource
	state tfshim.InstanceState
	typed valueshim.Value
}

func (s sdkState) value() valueshim.Value { return s.typed }

func (s sdkState) outputs(ctx context.Context, assets tfbridge.AssetTable) (resource.PropertyMap, error) {
	return tfbridge.MakeTerraformResult(ctx, s.provider, s.state, s.attributes, s.infos, assets, true)
}

func (s sdkState) addDelta(ctx context.Context, outputs resource.PropertyMap) error {
	return tfbridge.RawStateInjectDelta(ctx, s.attributes, s.infos, outputs, s.resource.SchemaType(), s.state)
}
