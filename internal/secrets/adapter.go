package secrets

import (
	"context"
	"errors"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
)

// An Adapter is the lowest layer. It makes any provider look like one that accepts secrets.
//
// For a provider that does not, the engine strips the marks and restores them by name, so the layers above
// would never see one. The adapter accepts them instead, and does the engine's stripping and marking itself.
type Adapter struct {
	pulumirpc.ResourceProviderServer
	handshook atomic.Bool
	// standsIn is set once the adapter has accepted secrets for a provider that does not.
	standsIn atomic.Bool
}

// NewAdapter puts an adapter in front of a provider.
func NewAdapter(provider pulumirpc.ResourceProviderServer) *Adapter {
	return &Adapter{ResourceProviderServer: provider}
}

// Handshake accepts secrets if the provider implements this call. If it does not, its error is passed on, because
// the engine assumes other defaults after a successful handshake.
func (a *Adapter) Handshake(
	ctx context.Context, req *pulumirpc.ProviderHandshakeRequest,
) (*pulumirpc.ProviderHandshakeResponse, error) {
	resp, err := a.ResourceProviderServer.Handshake(ctx, req)
	a.handshook.Store(err == nil)
	if err != nil || resp.GetAcceptSecrets() {
		return resp, err
	}
	a.standsIn.Store(true)
	resp = rpc.Copy(resp)
	resp.AcceptSecrets = true
	return resp, nil
}

// Configure accepts secrets, unless a handshake has settled that.
func (a *Adapter) Configure(
	ctx context.Context, req *pulumirpc.ConfigureRequest,
) (*pulumirpc.ConfigureResponse, error) {
	resp, err := a.ResourceProviderServer.Configure(ctx, req)
	if err != nil || a.handshook.Load() || !req.GetAcceptSecrets() || resp.GetAcceptSecrets() {
		return resp, err
	}
	a.standsIn.Store(true)
	resp = rpc.Copy(resp)
	resp.AcceptSecrets = true
	return resp, nil
}

// plain returns the request that the provider gets: a copy in which edit strips the marks.
func plain[Req proto.Message](a *Adapter, req Req, edit func(Req)) Req {
	if a.standsIn.Load() {
		req = rpc.Copy(req)
		edit(req)
	}
	return req
}

// restore marks the state in an answer like the properties of its request.
func restore[Resp rpc.StateResponse](a *Adapter, resp Resp, err error, outputs, inputs *structpb.Struct) (Resp, error) {
	if !a.standsIn.Load() {
		return resp, err
	}
	return rpc.EditState(resp, err, func(newOutputs, newInputs **structpb.Struct) {
		*newOutputs = Restore(*newOutputs, outputs)
		*newInputs = Restore(*newInputs, inputs)
	})
}

func stripViews(views []*pulumirpc.View) (stripped []*pulumirpc.View) {
	for _, view := range views {
		view = rpc.Copy(view)
		view.Inputs, view.Outputs = Strip(view.GetInputs()), Strip(view.GetOutputs())
		stripped = append(stripped, view)
	}
	return stripped
}

// Check marks the checked inputs like the given ones.
func (a *Adapter) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	sent := plain(a, req, func(r *pulumirpc.CheckRequest) { r.Olds, r.News = Strip(r.Olds), Strip(r.News) })
	if sent != req && rpc.MayHaveSecretOldOutputs(req) {
		if outputs := rpc.OldOutputs(req); outputs != nil {
			sent = rpc.WithOldOutputs(sent, Strip(outputs))
		}
	}
	resp, err := a.ResourceProviderServer.Check(ctx, sent)
	if sent.GetNews() != req.GetNews() && resp != nil {
		resp = rpc.Copy(resp)
		resp.Inputs = Restore(resp.GetInputs(), req.GetNews())
	}
	return resp, err
}

// Diff strips the marks from the request. Its answer has no values to mark.
func (a *Adapter) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return a.ResourceProviderServer.Diff(ctx, plain(a, req, func(r *pulumirpc.DiffRequest) {
		r.Olds, r.OldInputs, r.News = Strip(r.Olds), Strip(r.OldInputs), Strip(r.News)
	}))
}

// Create marks the outputs like the inputs.
func (a *Adapter) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	resp, err := a.ResourceProviderServer.Create(ctx, plain(a, req, func(r *pulumirpc.CreateRequest) {
		r.Properties = Strip(r.Properties)
	}))
	return restore(a, resp, err, req.GetProperties(), req.GetProperties())
}

// Read marks the state that it finds like the stored one.
func (a *Adapter) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	resp, err := a.ResourceProviderServer.Read(ctx, plain(a, req, func(r *pulumirpc.ReadRequest) {
		r.Properties, r.Inputs, r.OldViews = Strip(r.Properties), Strip(r.Inputs), stripViews(r.OldViews)
	}))
	return restore(a, resp, err, req.GetProperties(), req.GetInputs())
}

// Update marks the outputs like the new inputs.
func (a *Adapter) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	resp, err := a.ResourceProviderServer.Update(ctx, plain(a, req, func(r *pulumirpc.UpdateRequest) {
		r.Olds, r.OldInputs, r.News = Strip(r.Olds), Strip(r.OldInputs), Strip(r.News)
		r.OldViews = stripViews(r.OldViews)
	}))
	return restore(a, resp, err, req.GetNews(), req.GetNews())
}

// Delete strips the marks from the request. Its answer has no values to mark.
func (a *Adapter) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return a.ResourceProviderServer.Delete(ctx, plain(a, req, func(r *pulumirpc.DeleteRequest) {
		r.Properties, r.OldInputs, r.OldViews = Strip(r.Properties), Strip(r.OldInputs), stripViews(r.OldViews)
	}))
}

// Invoke makes every result secret if any argument is.
func (a *Adapter) Invoke(ctx context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	sent := plain(a, req, func(r *pulumirpc.InvokeRequest) { r.Args = Strip(r.Args) })
	resp, err := a.ResourceProviderServer.Invoke(ctx, sent)
	if sent.GetArgs() != req.GetArgs() && resp != nil {
		resp = rpc.Copy(resp)
		resp.Return = rpc.Edited(resp.GetReturn(), markAll)
	}
	return resp, err
}

// List has no values in its answers that the engine would mark.
func (a *Adapter) List(req *pulumirpc.ListRequest, stream grpc.ServerStreamingServer[pulumirpc.ListResponse]) error {
	return a.ResourceProviderServer.List(plain(a, req, func(r *pulumirpc.ListRequest) {
		r.Query = Strip(r.Query)
	}), stream)
}

// Construct refuses a provider that does not accept secrets. The engine would do so itself, but the adapter has
// told it that the provider accepts them.
func (a *Adapter) Construct(
	ctx context.Context, req *pulumirpc.ConstructRequest,
) (*pulumirpc.ConstructResponse, error) {
	if a.standsIn.Load() {
		return nil, errors.New("plugins that can construct components must support secrets")
	}
	return a.ResourceProviderServer.Construct(ctx, req)
}
