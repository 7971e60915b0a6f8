package programs

import (
	"context"
	"errors"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// viewing shows a note's text as a view, as the provider of Terraform modules shows the resources of one.
type viewing struct{ *native.Provider }

const viewType = "acme:index:Page"

func serveViews() error {
	return servePlugin(func(s *grpc.Server) { pulumirpc.RegisterResourceProviderServer(s, viewing{nativeProvider()}) }, nil)
}

type withStatus interface {
	GetName() string
	GetResourceStatusAddress() string
	GetResourceStatusToken() string
}

// publish takes no old state for a view that is created.
func publish(ctx context.Context, req withStatus, old, inputs *structpb.Struct) error {
	conn, err := dial(req.GetResourceStatusAddress())
	if err != nil {
		return err
	}
	name := req.GetName() + "-page"
	state := func(inputs *structpb.Struct) *pulumirpc.ViewStepState {
		shown := &structpb.Struct{Fields: map[string]*structpb.Value{"text": inputs.GetFields()["text"]}}
		return &pulumirpc.ViewStepState{Type: viewType, Name: name, Inputs: shown, Outputs: shown}
	}
	step := &pulumirpc.ViewStep{Op: pulumirpc.ViewStep_CREATE, Type: viewType, Name: name, New: state(inputs)}
	if old != nil {
		step.Op, step.Old = pulumirpc.ViewStep_UPDATE, state(old)
	}
	_, err = pulumirpc.NewResourceStatusClient(conn).PublishViewSteps(ctx,
		&pulumirpc.PublishViewStepsRequest{Token: req.GetResourceStatusToken(), Steps: []*pulumirpc.ViewStep{step}})
	return errors.Join(err, conn.Close())
}

func (v viewing) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if err := publish(ctx, req, nil, req.GetProperties()); err != nil {
		return nil, err
	}
	return v.Provider.Create(ctx, req)
}

func (v viewing) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	if len(req.GetOldViews()) != 1 {
		return nil, errors.New("the update lacks the old view")
	}
	if err := publish(ctx, req, req.GetOldViews()[0].GetInputs(), req.GetNews()); err != nil {
		return nil, err
	}
	return v.Provider.Update(ctx, req)
}

func TestAResourceWithViews(t *testing.T) {
	t.Parallel()
	note := func(release acme.Release, text string) engine.Program {
		return engine.Program{Release: release, Resources: engine.Resources{
			"note": {Type: native.Note, Properties: engine.Map{"name": "a", "text": text}},
		}}
	}
	s := newStack(t).install(acme.Name, "views").up(note(acme.Old, "first"))
	require.NotEmpty(t, s.MustExport(t).Resource("note-page").ViewOf)
	rules := engine.TempFile(t, "rules.yaml", native.Rules)

	s.each("with a pending change", func(t *testing.T, s stack) {
		left := byName(s.write(note(acme.Old, "second")).upgrade(report.Current, "--protect").Left)
		assert.Contains(t, left, "note")
		assert.Zero(t, left["note"].Position, "YAML gives only a place in its language host")
	})
	s.each("upgraded", func(t *testing.T, s stack) {
		assert.Empty(t, s.write(note(acme.New, "first")).upgrade(report.Upgraded, "--rules", rules).Left)
		assert.Equal(t, native.Token("a"), s.MustExport(t).Resource("note").Outputs["token"])
		s.assertSettled()
	})
	s.each("upgraded with a pending change", func(t *testing.T, s stack) {
		assert.Contains(t, byName(s.write(note(acme.New, "second")).upgrade(report.Upgraded, "--rules", rules).Left), "note")
		assert.Equal(t, "first", s.MustExport(t).Resource("note-page").Outputs["text"])
		assert.Equal(t, map[string]string{"note": "update", "note-page": "update"}, s.Up(t).Changes())
	})
}
