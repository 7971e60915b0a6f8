package shim

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/wire"
)

// downstream is the real provider, as if it accepted secrets.
//
// For a provider that does not, the engine strips the marks and restores them by name, so a value
// that moves to another name would come back in plain text. The shim accepts secrets instead, and
// does the engine's stripping and marking here, after the values have moved.
type downstream struct {
	shim   *shim
	ctx    context.Context
	server pulumirpc.ResourceProviderServer
	// The intercepted method goes on through the handler, and so through later interceptors.
	method  string
	handler grpc.UnaryHandler
}

func send[Req, Resp any](d downstream, method string, req Req, direct func(context.Context, Req) (Resp, error)) (Resp, error) {
	if method != d.method {
		return direct(d.ctx, req)
	}
	resp, err := d.handler(d.ctx, req)
	typed, _ := resp.(Resp)
	return typed, err
}

// stripped returns req without secret marks in the fields that fields points at; req itself if it has none.
func stripped[Req proto.Message](d downstream, req Req, fields func(Req) []**structpb.Struct) (plain Req, hadSecrets bool) {
	if !d.shim.marksSecrets.Load() {
		return req, false
	}
	plain = req
	for i, field := range fields(req) {
		if s := wire.Plain(*field); s != *field {
			if !hadSecrets {
				plain, hadSecrets = wire.Copy(req), true
			}
			*fields(plain)[i] = s
		}
	}
	return plain, hadSecrets
}

func (d downstream) plainViews(views []*pulumirpc.View) []*pulumirpc.View {
	plain := make([]*pulumirpc.View, len(views))
	for i, view := range views {
		plain[i], _ = stripped(d, view, func(v *pulumirpc.View) []**structpb.Struct { return []**structpb.Struct{&v.Inputs, &v.Outputs} })
	}
	return plain
}

func (d downstream) check(req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	plain, secret := stripped(d, req, func(r *pulumirpc.CheckRequest) []**structpb.Struct { return []**structpb.Struct{&r.Olds, &r.News} })
	if d.shim.marksSecrets.Load() && wire.MayHaveSecretOldOutputs(req) {
		if outputs := wire.OldOutputs(req); outputs != nil {
			plain = wire.WithOldOutputs(plain, wire.Plain(outputs))
		}
	}
	resp, err := send(d, pulumirpc.ResourceProvider_Check_FullMethodName, plain, d.server.Check)
	if secret && resp != nil {
		resp = wire.Copy(resp)
		resp.Inputs = wire.Mark(resp.GetInputs(), req.GetNews())
	}
	return resp, err
}

func (d downstream) diff(req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	plain, _ := stripped(d, req, func(r *pulumirpc.DiffRequest) []**structpb.Struct {
		return []**structpb.Struct{&r.Olds, &r.OldInputs, &r.News}
	})
	return send(d, pulumirpc.ResourceProvider_Diff_FullMethodName, plain, d.server.Diff)
}

func (d downstream) create(req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	plain, secret := stripped(d, req, func(r *pulumirpc.CreateRequest) []**structpb.Struct { return []**structpb.Struct{&r.Properties} })
	resp, err := send(d, pulumirpc.ResourceProvider_Create_FullMethodName, plain, d.server.Create)
	if !secret {
		return resp, err
	}
	return editState(resp, err, func(outputs, _ **structpb.Struct) { *outputs = wire.Mark(*outputs, req.GetProperties()) })
}

func (d downstream) read(req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	plain, secret := stripped(d, req, func(r *pulumirpc.ReadRequest) []**structpb.Struct {
		return []**structpb.Struct{&r.Properties, &r.Inputs}
	})
	if len(req.GetOldViews()) > 0 {
		plain = wire.Copy(plain)
		plain.OldViews = d.plainViews(req.GetOldViews())
	}
	resp, err := send(d, pulumirpc.ResourceProvider_Read_FullMethodName, plain, d.server.Read)
	if !secret {
		return resp, err
	}
	return editState(resp, err, func(outputs, inputs **structpb.Struct) {
		*outputs, *inputs = wire.Mark(*outputs, req.GetProperties()), wire.Mark(*inputs, req.GetInputs())
	})
}

func (d downstream) update(req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	plain, secret := stripped(d, req, func(r *pulumirpc.UpdateRequest) []**structpb.Struct {
		return []**structpb.Struct{&r.Olds, &r.OldInputs, &r.News}
	})
	if len(req.GetOldViews()) > 0 {
		plain = wire.Copy(plain)
		plain.OldViews = d.plainViews(req.GetOldViews())
	}
	resp, err := send(d, pulumirpc.ResourceProvider_Update_FullMethodName, plain, d.server.Update)
	if !secret {
		return resp, err
	}
	return editState(resp, err, func(outputs, _ **structpb.Struct) { *outputs = wire.Mark(*outputs, req.GetNews()) })
}

func (d downstream) delete(req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	plain, _ := stripped(d, req, func(r *pulumirpc.DeleteRequest) []**structpb.Struct {
		return []**structpb.Struct{&r.Properties, &r.OldInputs}
	})
	if len(req.GetOldViews()) > 0 {
		plain = wire.Copy(plain)
		plain.OldViews = d.plainViews(req.GetOldViews())
	}
	return send(d, pulumirpc.ResourceProvider_Delete_FullMethodName, plain, d.server.Delete)
}

func (d downstream) invoke(req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	plain, secret := stripped(d, req, func(r *pulumirpc.InvokeRequest) []**structpb.Struct { return []**structpb.Struct{&r.Args} })
	resp, err := send(d, pulumirpc.ResourceProvider_Invoke_FullMethodName, plain, d.server.Invoke)
	if secret && resp != nil {
		resp = wire.Copy(resp)
		resp.Return = wire.MarkAll(resp.GetReturn())
	}
	return resp, err
}

// stateResponse is an answer whose state the engine stores.
type stateResponse interface {
	*pulumirpc.CreateResponse | *pulumirpc.ReadResponse | *pulumirpc.UpdateResponse
	proto.Message
}

// editState edits the state in an answer, or in the details of a partial failure.
func editState[Resp stateResponse](resp Resp, err error, edit func(outputs, inputs **structpb.Struct)) (Resp, error) {
	if err != nil || resp == nil {
		return resp, wire.EditPartialFailure(err, func(f *pulumirpc.ErrorResourceInitFailed) { edit(&f.Properties, &f.Inputs) })
	}
	resp = wire.Copy(resp)
	var noInputs *structpb.Struct
	switch resp := any(resp).(type) {
	case *pulumirpc.CreateResponse:
		edit(&resp.Properties, &noInputs)
	case *pulumirpc.ReadResponse:
		edit(&resp.Properties, &resp.Inputs)
	case *pulumirpc.UpdateResponse:
		edit(&resp.Properties, &noInputs)
	}
	return resp, nil
}
