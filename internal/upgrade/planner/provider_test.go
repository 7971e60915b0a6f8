package planner

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// A counting provider finds no change, and gives each resource its name as a new output in a read.
type counting struct {
	pulumirpc.UnimplementedResourceProviderServer
	reads atomic.Int64
}

func (*counting) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (*counting) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return noChange, nil
}

func (c *counting) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	c.reads.Add(1)
	return echo(req), nil
}

// The engine makes these calls side by side, so this is what the race detector has to see.
func TestResourcesArePlannedSideBySide(t *testing.T) {
	const count, token = 64, "a:index:R"
	set, err := migrate.Parse("rules", []byte(`{version: 1, resources: {"a:index:R": {rules: [
		{rename: {from: old, to: new}}, {rewrite: {path: id, match: 'r-(.*)', to: 'x/$1'}}]}}}`))
	require.NoError(t, err)
	process := &operation.Process{Log: func(diag.Severity, resource.URN, string) {}}
	process.Rules.Store(ruleset.Of(set))
	binary := &counting{}
	r := (&Planner{Shared: &Shared{}}).newRun()
	p := &provider{
		Layer: layer.New(process, binary, layer.Options{Options: migrator.Options{Timeout: time.Minute}}),
		run:   r, spec: func() *schema.PackageSpec { return nil },
	}

	var calls sync.WaitGroup
	for i := range count {
		calls.Go(func() {
			id, urn := fmt.Sprint("r-", i), string(resource.NewURN("dev", "p", "", token, fmt.Sprint(i)))
			secret := resource.MakeSecret(resource.NewProperty(fmt.Sprint("hunter-", i)))
			olds, _ := rpc.Encode(resource.PropertyMap{"old": secret})
			news, _ := rpc.Encode(resource.PropertyMap{"new": secret})
			_, err := p.Check(t.Context(), &pulumirpc.CheckRequest{Urn: urn, Olds: olds, News: news})
			assert.NoError(t, err)
			_, err = p.Diff(t.Context(), &pulumirpc.DiffRequest{Urn: urn, Id: id, OldInputs: olds, Olds: olds, News: news})
			assert.NoError(t, err)
			updated, err := p.Update(t.Context(), &pulumirpc.UpdateRequest{Urn: urn, Id: id, Preview: true})
			assert.NoError(t, err)
			assert.Contains(t, updated.GetProperties().GetFields(), "new")

			answer := &pulumirpc.RegisterResourceResponse{Urn: urn, Id: id}
			r.registered(&pulumirpc.RegisterResourceRequest{Object: news}, answer)
			assert.Equal(t, fmt.Sprint("x/", i), answer.GetId())
		})
	}
	calls.Wait()
	assert.Len(t, r.outcomes(nil), count)
	assert.Zero(t, binary.reads.Load())
	assert.NotContains(t, r.Secrets().Redact("hunter-7"), "hunter")
}
