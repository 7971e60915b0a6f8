package host

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// A Planner takes part in a preview, to plan an upgrade. No rule keeps an old name there, since plain Pulumi
// will not. Its methods are called concurrently.
type Planner interface {
	// Provider returns what stands in the delete guard's place, in front of one provider process.
	Provider(layer *layer.Layer) pulumirpc.ResourceProviderServer
	// Started sees the config and the environment of a program that is about to run.
	Started(req *pulumirpc.RunRequest, variables []string)
	// Registered, Invoked and WasRead may change the engine's answer, before the program gets it.
	Registered(*pulumirpc.RegisterResourceRequest, *pulumirpc.RegisterResourceResponse)
	Invoked(*pulumirpc.ResourceInvokeRequest, *pulumirpc.InvokeResponse)
	WasRead(*pulumirpc.ReadResourceRequest, *pulumirpc.ReadResourceResponse)
	// RegisteredOutputs sees the outputs of the stack and of each component.
	RegisteredOutputs(*pulumirpc.RegisterResourceOutputsRequest)
}

func plannerHandlers(planner Planner) func(*relay.Relay) map[string]relay.Handler {
	outputs := func(_ context.Context, req *pulumirpc.RegisterResourceOutputsRequest) error {
		planner.RegisteredOutputs(req)
		return nil
	}
	return func(r *relay.Relay) map[string]relay.Handler {
		return map[string]relay.Handler{
			pulumirpc.ResourceMonitor_RegisterResource_FullMethodName:        editAnswer(r, planner.Registered),
			pulumirpc.ResourceMonitor_Invoke_FullMethodName:                  editAnswer(r, planner.Invoked),
			pulumirpc.ResourceMonitor_ReadResource_FullMethodName:            editAnswer(r, planner.WasRead),
			pulumirpc.ResourceMonitor_RegisterResourceOutputs_FullMethodName: relay.Edit(r, outputs),
		}
	}
}

// A message is a pointer to the protocol's type M.
type message[M any] interface {
	*M
	proto.Message
}

func editAnswer[Q, A any, Request message[Q], Answer message[A]](r *relay.Relay, edit func(Request, Answer)) relay.Handler {
	return func(stream grpc.ServerStream) error {
		req, resp := Request(new(Q)), Answer(new(A))
		if err := stream.RecvMsg(req); err != nil {
			return err
		}
		if _, err := r.Call(stream.Context(), req, resp); err != nil {
			return err
		}
		edit(req, resp)
		return stream.SendMsg(resp)
	}
}
