package guard_test

import (
	"context"
	"errors"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/layer/guard"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/value/testprops"
)

func props(text string) *structpb.Struct {
	s, _ := rpc.Encode(testprops.Parse(text))
	return s
}

// disks gives every disk the ID "d". Its region is "east" unless given, and forces a replacement.
// A disk cannot shrink. fallback, if set, is a default of its config. If touchy, any given region replaces.
type disks struct {
	pulumirpc.UnimplementedResourceProviderServer
	fallback string
	schema   string
	touchy   bool
	broken   bool
	deleted  bool
}

func (*disks) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{}, nil
}

func (d *disks) CheckConfig(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	if d.fallback != "" {
		req.News.Fields[d.fallback] = structpb.NewBoolValue(true)
	}
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (d *disks) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return &pulumirpc.GetSchemaResponse{Schema: d.schema}, nil
}

func withRegion(inputs *structpb.Struct) *structpb.Struct {
	all := inputs.AsMap()
	if all["region"] == nil {
		all["region"] = "east"
	}
	outputs, _ := structpb.NewStruct(all)
	return outputs
}

func (*disks) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return &pulumirpc.CreateResponse{Id: "d", Properties: withRegion(req.GetProperties())}, nil
}

func (d *disks) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, news := req.GetOlds().GetFields(), req.GetNews().GetFields()
	if d.broken || news["size"].GetNumberValue() < olds["size"].GetNumberValue() {
		return nil, errors.New("a disk cannot shrink")
	}
	region := news["region"]
	if region != nil && (d.touchy || region.GetStringValue() != olds["region"].GetStringValue()) {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Replaces: []string{"region"}}, nil
	}
	return &pulumirpc.DiffResponse{}, nil
}

func (d *disks) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	d.deleted = true
	return &emptypb.Empty{}, nil
}

type process struct {
	*guard.Layer
	t     *testing.T
	leave func()
}

func start(t *testing.T, all *operation.Registry, engine string, provider *disks, config string) process {
	p := &operation.Process{Log: func(diag.Severity, resource.URN, string) {}}
	rules, err := ruleset.New()
	require.NoError(t, err)
	p.Rules.Store(rules)
	l := guard.New(p, provider, provider, guard.Unmigrated{})
	leave := all.Join(p, engine)
	_, err = l.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: props(config)})
	require.NoError(t, err)
	return process{l, t, leave}
}

const urn = "urn:pulumi:dev::app::acme:index:Disk::"

func (p process) create(inputs string) {
	_, err := p.Create(p.t.Context(), &pulumirpc.CreateRequest{Urn: urn + "new", Properties: props(inputs)})
	require.NoError(p.t, err)
}

func (p process) delete(inputs string) error {
	_, err := p.Delete(p.t.Context(), &pulumirpc.DeleteRequest{
		Urn: urn + "old", Id: "d", OldInputs: props(inputs), Properties: withRegion(props(inputs)),
	})
	return err
}

func TestTwoResourcesWithOneID(t *testing.T) {
	for why, c := range map[string]struct {
		live, doomed string
		deleted      bool
	}{
		"the survivor leaves out another region": {`{}`, `{'region':'west'}`, true},
		"or the same":                            {`{}`, `{'region':'east'}`, false},
		"only one direction can be planned":      {`{'size':1}`, `{'size':2}`, false},
		"and that one replaces":                  {`{'size':1}`, `{'size':2,'region':'west'}`, true},
	} {
		provider := &disks{}
		p := start(t, &operation.Registry{}, "engine", provider, `{}`)
		p.create(c.live)
		require.NoError(t, p.delete(c.doomed), why)
		require.Equal(t, c.deleted, provider.deleted, why)
	}
}

func TestTwoResourcesThatBothLeaveOutAnInput(t *testing.T) {
	with := func(inputs string) string {
		return `{"resources": {"acme:index:Disk": {"inputProperties": {` + inputs + `}}}}`
	}
	input := with(`"region": {"type": "string"}`)
	for why, c := range map[string]struct {
		schema, inputs, outputs string
		deleted                 bool
	}{
		"the outputs show two regions":      {input, `{}`, `{'region':'west'}`, true},
		"only one direction can be planned": {input, `{'size':2}`, `{'region':'west','size':2}`, true},
		"they show one":                     {input, `{}`, `{'region':'east'}`, false},
		"it is only an output":              {with(``), `{}`, `{'region':'west'}`, false},
		"there is no schema to say":         {``, `{}`, `{'region':'west'}`, false},
		"it is a secret":                    {input, `{}`, `{'region':{'$secret':'west'}}`, false},
		"the schema calls it one":           {with(`"region": {"secret": true}`), `{}`, `{'region':'west'}`, false},
	} {
		provider := &disks{schema: c.schema}
		p := start(t, &operation.Registry{}, "engine", provider, `{}`)
		p.create(`{'size':1}`)
		_, err := p.Delete(t.Context(), &pulumirpc.DeleteRequest{
			Urn: urn + "old", Id: "d", OldInputs: props(c.inputs), Properties: props(c.outputs),
		})
		require.NoError(t, err, why)
		require.Equal(t, c.deleted, provider.deleted, why)
	}

	touchy := &disks{schema: input, touchy: true}
	p := start(t, &operation.Registry{}, "engine", touchy, `{}`)
	p.create(`{}`)
	_, err := p.Delete(t.Context(), &pulumirpc.DeleteRequest{
		Urn: urn + "old", Id: "d", Properties: props(`{'region':'west'}`),
	})
	require.NoError(t, err)
	require.False(t, touchy.deleted, "a provider that replaces for a disk's own region gives no evidence")
}

func TestADiffThatFailsBothWaysStopsTheDelete(t *testing.T) {
	provider := &disks{broken: true}
	p := start(t, &operation.Registry{}, "engine", provider, `{}`)
	p.create(`{}`)
	require.ErrorContains(t, p.delete(`{}`), "cannot tell")
	require.False(t, provider.deleted)
}

func TestWhichProcessesSeeEachOther(t *testing.T) {
	for why, c := range map[string]struct {
		engine, config, fallback string
		ended, deleted           bool
	}{
		"the same config":                {engine: "one", config: `{'account':1}`},
		"a default that the new one has": {engine: "one", config: `{'account':1,'retry':true}`, fallback: "retry"},
		"a key that the program gave":    {engine: "one", config: `{'account':1,'retry':true}`, deleted: true},
		"another account":                {engine: "one", config: `{'account':2}`, deleted: true},
		"another operation":              {engine: "two", config: `{'account':1}`, deleted: true},
		"a process that has ended":       {engine: "one", config: `{'account':1}`, ended: true, deleted: true},
	} {
		all, old := &operation.Registry{}, &disks{}
		deleter := start(t, all, "one", old, `{'account':1}`)
		creator := start(t, all, c.engine, &disks{fallback: c.fallback}, c.config)
		if creator.create(`{}`); c.ended {
			creator.leave()
		}
		require.NoError(t, deleter.delete(`{}`), why)
		require.Equal(t, c.deleted, old.deleted, why)
	}
}
