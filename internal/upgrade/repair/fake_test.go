package repair

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
)

type object = map[string]any

// parse reads JSON with single quotes. An empty text is an empty object.
func parse(t *testing.T, text string) object {
	t.Helper()
	o := object{}
	if text != "" {
		require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(text, "'", `"`)), &o))
	}
	return o
}

// A fake is a provider of one type, which compares its outputs with the inputs as a bridged one does.
type fake struct {
	pulumirpc.UnimplementedResourceProviderServer
	// inputs and computed have an example of each property. A replacing input's name ends in Key.
	inputs, computed, defaults object
	// cloud is what a read lays over the state that it is given. With the ID gone there is no object.
	cloud     object
	readFails bool
	reads     int
}

const fakeURN = "urn:pulumi:dev::p::a:index:R::r"

func (f *fake) schema() *schema.PackageSpec {
	declare := func(examples ...object) map[string]schema.PropertySpec {
		all := map[string]schema.PropertySpec{}
		for _, fields := range examples {
			for name, example := range fields {
				kind := map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Slice: "array"}
				all[name] = schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: kind[reflect.TypeOf(example).Kind()]}, Default: f.defaults[name]}
			}
		}
		return all
	}
	return &schema.PackageSpec{Resources: map[string]schema.ResourceSpec{"a:index:R": {
		InputProperties: declare(f.inputs), ObjectTypeSpec: schema.ObjectTypeSpec{Properties: declare(f.inputs, f.computed)},
	}}}
}

func (f *fake) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	news := maps.Clone(f.defaults)
	maps.Copy(news, req.GetNews().AsMap())
	inputs, err := structpb.NewStruct(news)
	return &pulumirpc.CheckResponse{Inputs: inputs}, err
}

// decode fails on a value of the wrong type, as the Plugin Framework does.
func (f *fake) decode(state *structpb.Struct) (object, error) {
	fields := state.AsMap()
	for name, example := range f.inputs {
		if fields[name] != nil && reflect.TypeOf(fields[name]) != reflect.TypeOf(example) {
			return nil, errors.New(name + " has another type")
		}
	}
	return fields, nil
}

func (f *fake) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, err := f.decode(req.GetOlds())
	resp := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
	for _, name := range slices.Sorted(maps.Keys(f.inputs)) {
		if !reflect.DeepEqual(olds[name], req.GetNews().AsMap()[name]) {
			resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(resp.Diffs, name)
			if strings.HasSuffix(name, "Key") {
				resp.Replaces = append(resp.Replaces, name)
			}
		}
	}
	return resp, err
}

func (f *fake) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	state, err := f.decode(req.GetProperties())
	if err != nil {
		return nil, err
	}
	if f.reads++; f.readFails {
		return nil, errors.New("403")
	}
	maps.Copy(state, f.cloud)
	outputs, err := structpb.NewStruct(state)
	id, _ := state["id"].(string)
	return &pulumirpc.ReadResponse{Id: id, Properties: outputs}, err
}

func (f *fake) subject(t *testing.T, gave, stored, gives object) Subject {
	t.Helper()
	encode := func(o object) *structpb.Struct {
		fields, err := structpb.NewStruct(o)
		require.NoError(t, err)
		return fields
	}
	process := &operation.Process{Log: func(diag.Severity, resource.URN, string) {}}
	process.Rules.Store(&ruleset.Index{})
	migrating := layer.New(process, f, layer.Options{Options: migrator.Options{Timeout: time.Minute}})
	proposal, err := migrating.Propose(
		&pulumirpc.CheckRequest{Urn: fakeURN, Olds: encode(gave), News: encode(gives)},
		&pulumirpc.DiffRequest{Urn: fakeURN, Id: "1", OldInputs: encode(gave), Olds: encode(stored)})
	require.NoError(t, err)
	return Subject{Migrator: migrating.Migrator, Proposal: proposal, New: Release{Schema: f.schema()}}
}
