package checks

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A barrier stands between the shim and the provider, and lets only Check and Diff through.
type barrier struct {
	pulumirpc.ResourceProviderServer
	acceptsSecrets bool
	// acceptsAllInputs has Check return the inputs that the provider rejects, so that a Diff can follow. overruled has
	// the failures of the last Check.
	acceptsAllInputs bool
	overruled        []*pulumirpc.CheckFailure
	// panicked is set once the provider has.
	panicked error
	// stopped lists the calls that would have reached the cloud.
	stopped []string
}

func (k *Kit) newBarrier() *barrier {
	return &barrier{ResourceProviderServer: k.bare, acceptsSecrets: k.acceptsSecrets}
}

var errStopped = errors.New("the conformance kit lets no call reach the cloud")

func (b *barrier) stop(method string) error {
	b.stopped = append(b.stopped, method)
	return errStopped
}

func (b *barrier) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptSecrets: b.acceptsSecrets}, nil
}

func (b *barrier) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	resp, err := recovering(ctx, req, b.ResourceProviderServer.Check)
	err = b.notePanic(err)
	if !b.acceptsAllInputs {
		return resp, err
	}
	b.overruled = failuresOf(resp, err)
	if len(b.overruled) == 0 {
		return resp, nil
	}
	return &pulumirpc.CheckResponse{Inputs: encode(filled(decode(req.GetNews()), decode(resp.GetInputs())))}, nil
}

func (b *barrier) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := recovering(ctx, req, b.ResourceProviderServer.Diff)
	return resp, b.notePanic(err)
}

func (b *barrier) Create(context.Context, *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return nil, b.stop("Create")
}

func (b *barrier) Read(context.Context, *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return nil, b.stop("Read")
}

func (b *barrier) Update(context.Context, *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return nil, b.stop("Update")
}

func (b *barrier) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return nil, b.stop("Delete")
}

var errPanic = errors.New("the provider panicked")

func (b *barrier) notePanic(err error) error {
	if errors.Is(err, errPanic) {
		b.panicked = err
	}
	return err
}

// recovering makes a provider's panic an error, and not the end of the test binary.
func recovering[Req, Resp proto.Message](
	ctx context.Context, req Req, call func(context.Context, Req) (Resp, error),
) (resp Resp, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%w in %s: %v", errPanic, panicking(), thrown)
		}
	}()
	return call(ctx, req)
}

// panicking names the function whose panic is being recovered. A deferred function may have passed it on.
func panicking() (name string) {
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	isNext := false
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if frame.Function == "runtime.gopanic" {
			isNext = true
		} else if isNext && !strings.HasPrefix(frame.Function, "runtime.") {
			name = path.Base(frame.Function)
			isNext = false
		}
	}
	return name
}
