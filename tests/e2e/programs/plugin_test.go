package programs

import (
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// servePlugin serves until the engine ends the process. It tells listening, which may be nil, its address first.
func servePlugin(register func(*grpc.Server), listening func(address string)) error {
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
		register(s)
		return nil
	}})
	if err != nil {
		return err
	}
	if listening != nil {
		listening(fmt.Sprint("127.0.0.1:", handle.Port))
	}
	fmt.Println(handle.Port)
	return <-handle.Done
}

func dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
}

func nativeProvider() *native.Provider {
	return &native.Provider{Name: "acme", Version: os.Getenv(releaseVariable), Cloud: cloud.Cloud{Dir: os.Getenv(cloud.DirVariable)}}
}
