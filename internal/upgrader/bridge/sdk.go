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

// SDKMembers returns upstream as a member; none if the bridge cannot give it raw state, as for SDKv1.
func SDKMembers(upstream tfshim.Provider, info tfbridge.ProviderInfo) []Member {
	if typed, is := upstream.(tfshim.ProviderWithRawStateSupport); is {
		return []Member{sdkMember{typed, info.EnableZeroDefaultSchemaVersion}}
	}
	return nil
}

func (m sdkMember) Resource(name string, res tfshim.Resource, info *tfbridge.ResourceInfo) Resource {
	return &sdkResource{m, name, res, schemas{res.Schema(), info.Fields}}
}

func (m sdkMember) CheckReach() error {
	for _, res := range m.ResourcesMap().Range {
		if res.SchemaVersion() > 0 && !stateUpgraders(res).IsValid() {
			return OutOfReach("the old schema types of SDKv2 resources")
		}
	}
	return nil
}

// stateUpgraders returns that list of upstream's resource, which the bridge has no accessor for. The result is
// not valid unless each element has a Version and a Type.
func stateUpgraders(res tfshim.Resource) reflect.Value {
	for adapter := range Unwrapped(res) {
		fields := reflect.Indirect(reflect.ValueOf(adapter))
		if fields.Kind() != reflect.Struct {
			continue
		}
		tf := fields.FieldByName("tf")
		if tf.Kind() != reflect.Pointer || tf.IsNil() || tf.Type().Elem().Kind() != reflect.Struct {
			continue
		}
		list := reflect.NewAt(tf.Type().Elem(), tf.UnsafePointer()).Elem().FieldByName("StateUpgraders")
		if list.Kind() == reflect.Slice && hasField[int](list.Type().Elem(), "Version") &&
			hasField[cty.Type](list.Type().Elem(), "Type") {
			return list
		}
	}
	return reflect.Value{}
}

func hasField[T any](in reflect.Type, name string) bool {
	if in.Kind() != reflect.Struct {
		return false
	}
	field, found := in.FieldByName(name)
	return found && field.Type == reflect.TypeFor[T]()
}

type sdkResource struct {
	provider sdkMember
	name     string
	resource tfshim.Resource
	schemas
}

// Label treats state with neither __meta nor a delta as current, as the bridge does.
func (r *sdkResource) Label(state resource.PropertyMap, labelled int) (int, resource.PropertyMap, error) {
	if _, hasDelta := state[bridgestate.DeltaKey]; !hasDelta && state[bridgestate.MetaKey].IsNull() &&
		!r.provider.zeroByDefault {
		return r.resource.SchemaVersion(), state, nil
	}
	return labelled, state, nil
}

func (r *sdkResource) Version() int { return r.resource.SchemaVersion() }

// WrittenType reads the Type of the resource's StateUpgrader for that version.
func (r *sdkResource) WrittenType(_ context.Context, version int) valueshim.Type {
	if version == r.Version() {
		return r.resource.SchemaType()
	}
	upgraders := stateUpgraders(r.resource)
	if !upgraders.IsValid() {
		return nil
	}
	for _, upgrader := range upgraders.Seq2() {
		written := upgrader.FieldByName("Type").Interface().(cty.Type)
		if written != cty.NilType && upgrader.FieldByName("Version").Int() == int64(version) {
			return valueshim.FromHCtyType(written)
		}
	}
	return nil
}

func (r *sdkResource) Upgrade(ctx context.Context, raw json.RawMessage, version int) (Upgraded, error) {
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

func (r *sdkResource) ID(_ context.Context, outputs resource.PropertyMap) resource.ID {
	id, _ := outputs[bridgestate.IDKey].V.(string)
	return resource.ID(id)
}

type sdkState struct {
	*sdkResource
	state tfshim.InstanceState
	typed valueshim.Value
}

func (s sdkState) Value() valueshim.Value { return s.typed }

func (s sdkState) Outputs(ctx context.Context, assets tfbridge.AssetTable) (resource.PropertyMap, error) {
	return tfbridge.MakeTerraformResult(ctx, s.provider, s.state, s.attributes, s.infos, assets, true)
}

func (s sdkState) AddDelta(ctx context.Context, outputs resource.PropertyMap) error {
	return tfbridge.RawStateInjectDelta(ctx, s.attributes, s.infos, outputs, s.resource.SchemaType(), s.state)
}
