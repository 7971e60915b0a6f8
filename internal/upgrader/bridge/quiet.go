package bridge

import (
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// withoutSideErrors returns a host that drops the errors which the bridge logs in a side question. The engine would
// count each as a failure of the resource. A provider under a debugger has no host yet, and gets none.
func withoutSideErrors(host *provider.HostClient) (*provider.HostClient, error) {
	if host == nil {
		return nil, nil
	}
	engine, err := relay.New(host.EngineConn().Target())
	if err != nil {
		return nil, err
	}
	log := func(stream grpc.ServerStream) error {
		line := &pulumirpc.LogRequest{}
		if err := stream.RecvMsg(line); err != nil {
			return err
		}
		if line.GetSeverity() == pulumirpc.LogSeverity_ERROR && rpc.IsFromSideQuestion(stream.Context()) {
			return stream.SendMsg(&emptypb.Empty{})
		}
		return engine.Forward(stream, line)
	}
	engine.Serve(map[string]relay.Handler{pulumirpc.Engine_Log_FullMethodName: log})
	return provider.NewHostClient(engine.Address())
}
