package layer

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/migrate"
)

// A wire is the provider as the migrator reaches it, in one call of the engine's.
type wire struct {
	codec
	next    pulumirpc.ResourceProviderServer
	process *operation.Process
	// check and diff are the engine's requests, if the call has them. The migrator's questions are copies of those, and
	// so have the fields that it knows nothing of.
	check *pulumirpc.CheckRequest
	diff  *pulumirpc.DiffRequest
	// remembers keeps each Check that was answered, since the trials of one resource repeat most of them.
	remembers bool
	exchanges []exchange
}

type exchange struct {
	req  *pulumirpc.CheckRequest
	resp *pulumirpc.CheckResponse
}

func (w *wire) sendCheck(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	for _, e := range w.exchanges {
		if proto.Equal(e.req, req) {
			return e.resp, nil
		}
	}
	resp, err := w.next.Check(ctx, req)
	if err == nil && w.remembers {
		w.exchanges = append(w.exchanges, exchange{req, resp})
	}
	return resp, err
}

func (l *Layer) newWire() *wire { return &wire{next: l.next(), process: l.process} }

func bareCheck(urn resource.URN) *pulumirpc.CheckRequest {
	return &pulumirpc.CheckRequest{Urn: string(urn), Name: urn.Name(), Type: string(urn.Type())}
}

// Check implements [migrator.Provider].
func (w *wire) Check(ctx context.Context, r migrator.Resource) migrator.Checked {
	if w.check == nil {
		return w.Validate(ctx, r)
	}
	return w.checkLike(ctx, w.check, r)
}

// Validate implements [migrator.Provider].
func (w *wire) Validate(ctx context.Context, r migrator.Resource) migrator.Checked {
	return w.checkLike(ctx, bareCheck(r.URN), r)
}

func (w *wire) checkLike(ctx context.Context, req *pulumirpc.CheckRequest, r migrator.Resource) migrator.Checked {
	req = rpc.Copy(req)
	retype(&req.Urn, &req.Type, r.URN)
	fields := rpc.Fields{&req.Olds: r.Inputs, &req.News: r.News}
	var outputs *structpb.Struct
	if r.Outputs != nil && !w.isAsSent(r.Outputs) && rpc.HasOldOutputs(req) {
		fields[&outputs] = r.Outputs
	}
	if err := w.encode(fields); err != nil {
		return migrator.Checked{Err: err}
	}
	if outputs != nil {
		req = rpc.WithOldOutputs(req, outputs)
	}

	resp, err := w.sendCheck(ctx, req)
	checked := migrator.Checked{
		Err: ofProvider(err), Answer: resp,
		Inputs: func() (resource.PropertyMap, error) { return w.decode(resp.GetInputs()) },
	}
	for key := range resp.GetInputs().GetFields() {
		checked.Keys = append(checked.Keys, resource.PropertyKey(key))
	}
	for _, failure := range resp.GetFailures() {
		checked.Rejections = append(checked.Rejections, migrator.Rejection{
			Property: failure.GetProperty(), Reason: failure.GetReason(),
		})
	}
	return checked
}

// Diff implements [migrator.Provider].
func (w *wire) Diff(ctx context.Context, r migrator.Resource) (migrator.Diff, error) {
	req, err := w.diffRequest(r)
	if err != nil {
		return migrator.Diff{}, err
	}
	resp, err := w.next.Diff(ctx, req)
	if err != nil {
		return migrator.Diff{}, ofProvider(err)
	}
	diff := diffOf(resp)
	if resp.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		diff.ByInputs = func() migrator.Diff { return diffOf(compareInputs(resp, r)) }
	}
	return diff, nil
}

func (w *wire) diffRequest(r migrator.Resource) (*pulumirpc.DiffRequest, error) {
	var req *pulumirpc.DiffRequest
	if w.diff != nil {
		req = rpc.Copy(w.diff)
	} else {
		req = &pulumirpc.DiffRequest{Name: r.URN.Name()}
	}
	retype(&req.Urn, &req.Type, r.URN)
	req.Id = r.ID
	req.IgnoreChanges = r.IgnoreChanges
	return req, w.encode(rpc.Fields{&req.OldInputs: r.Inputs, &req.Olds: r.Outputs, &req.News: r.News})
}

func diffOf(resp *pulumirpc.DiffResponse) migrator.Diff {
	return migrator.Diff{
		Changes:   resp.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE,
		Differing: slices.Compact(slices.Sorted(slices.Values(rpc.DifferingKeys(resp)))),
		Replacing: slices.Compact(slices.Sorted(slices.Values(rpc.ReplacingKeys(resp)))),
		Answer:    resp,
	}
}

// Read implements [migrator.Provider].
func (w *wire) Read(ctx context.Context, r migrator.Resource) (migrate.State, error) {
	req := &pulumirpc.ReadRequest{Id: r.ID, Urn: string(r.URN), Name: r.URN.Name(), Type: string(r.URN.Type())}
	if err := w.encode(rpc.Fields{&req.Inputs: r.Inputs, &req.Properties: r.Outputs}); err != nil {
		return migrate.State{}, err
	}
	resp, err := w.next.Read(ctx, req)
	if status.Code(err) == codes.Unimplemented {
		return migrate.State{}, migrator.ErrNoRead
	}
	if err != nil {
		return migrate.State{}, ofProvider(err)
	}
	outputs, err := rpc.Decode(resp.GetProperties())
	return migrate.State{ID: resource.ID(resp.GetId()), Outputs: outputs}, err
}

// PreviewUpdate implements [migrator.Provider].
func (w *wire) PreviewUpdate(ctx context.Context, r migrator.Resource) resource.PropertyMap {
	outputs, _ := rpc.Decode(w.previewUpdate(ctx, r).GetProperties()) // what cannot be read is none
	return outputs
}

// previewUpdate is nil if it fails. A provider that does not support previews would take the call for a real one.
func (w *wire) previewUpdate(ctx context.Context, r migrator.Resource) *pulumirpc.UpdateResponse {
	req, err := w.diffRequest(r)
	if err != nil || !w.process.Previews.Load() {
		return nil
	}
	resp, _ := w.next.Update(ctx, rpc.AsUpdate(req))
	return resp
}

// AsNew implements [migrator.Provider]. Its seed is a new one, so that the values which the provider makes up show.
func (w *wire) AsNew(ctx context.Context, withOutputs bool) resource.PropertyMap {
	check := rpc.Copy(w.check)
	check.Olds = nil
	check.RandomSeed = []byte(rand.Text())
	checked, err := w.next.Check(ctx, check)
	if err != nil || len(checked.GetFailures()) > 0 {
		return nil
	}
	values, _ := rpc.Decode(checked.GetInputs()) // what cannot be read is no default
	if values != nil && withOutputs && w.process.Previews.Load() {
		created, _ := w.next.Create(ctx, &pulumirpc.CreateRequest{
			Urn: check.GetUrn(), Name: check.GetName(), Type: check.GetType(),
			Properties: checked.GetInputs(), Preview: true,
		})
		planned, _ := rpc.Decode(created.GetProperties())
		maps.Copy(values, planned)
	}
	return values
}
