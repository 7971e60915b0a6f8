package host

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// A Program is one that a language host is about to run.
type Program struct {
	// Host has only its Variables for an inline program.
	Host    stub.Report
	Request *pulumirpc.RunRequest
	*Messages

	run      *invocation
	verdicts []func() error
}

// Stack reaches the program's stack. Only now is it certain which that is, and that no other update changes it.
func (p *Program) Stack() pulumicli.Stack {
	req := p.Request
	name := req.GetStack()
	if req.GetOrganization() != "" {
		name = path.Join(req.GetOrganization(), req.GetProject(), name)
	}
	c := call.Call{Call: stub.Call{CLI: p.run.home.CLI, Dir: req.GetInfo().GetRootDirectory(), Env: p.Host.Variables}}
	return c.StackNamed(name)
}

// AtEnd has something closed when the run is over.
func (p *Program) AtEnd(cleanup func()) { p.run.atEnd(cleanup) }

// Judge adds a verdict on a program that has finished. An error keeps the engine from its deletes.
func (p *Program) Judge(verdict func() error) { p.verdicts = append(p.verdicts, verdict) }

// HoldShutdown relays the resource monitor. Newer programs tell it that they are done before they exit, and
// the engine then starts to delete. That message is passed on only if mayDelete allows it. more may be nil.
func (p *Program) HoldShutdown(mayDelete func() error, more Handlers) error {
	monitor, err := relay.New(p.Request.GetMonitorAddress())
	if err != nil {
		return err
	}
	shutdown := func(stream grpc.ServerStream) error {
		if mayDelete() == nil {
			return monitor.Forward(stream, nil)
		}
		return stream.SendMsg(&emptypb.Empty{}) // the program exits, and the answer to Run gives the reason
	}
	handlers := map[string]relay.Handler{pulumirpc.ResourceMonitor_SignalAndWaitForShutdown_FullMethodName: shutdown}
	if more != nil {
		maps.Copy(handlers, more(monitor))
	}
	monitor.Serve(handlers)
	p.AtEnd(monitor.Close)
	p.Request.MonitorAddress = monitor.Address()
	return nil
}

// standInFrontOfClient relays an inline program, which serves as its own language host.
func (s *invocation) standInFrontOfClient(cmd *exec.Cmd, client string) error {
	r, err := relay.New(client)
	if err != nil {
		return err
	}
	r.Serve(s.languageHandlers(r, stub.Report{Variables: cmd.Env}))
	s.atEnd(r.Close)
	cmd.Args = append(cmd.Args, "--client="+r.Address()) // the last one counts
	return nil
}

// languageHandlers stand in front of a language host.
func (s *invocation) languageHandlers(r *relay.Relay, host stub.Report) map[string]relay.Handler {
	run := func(stream grpc.ServerStream) error {
		ctx := stream.Context()
		program := &Program{Host: host, Request: &pulumirpc.RunRequest{}, Messages: s.Messages, run: s}
		if err := stream.RecvMsg(program.Request); err != nil {
			return err
		}
		for _, i := range s.Interceptors {
			if err := i.Program(ctx, program); err != nil {
				return fmt.Errorf("stateshim: %w", err)
			}
		}

		resp := &pulumirpc.RunResponse{}
		_, err := r.Call(ctx, program.Request, resp)
		if finished := err == nil && resp.GetError() == "" && !resp.GetBail(); finished {
			for _, verdict := range program.verdicts {
				err = errors.Join(err, verdict())
			}
		}
		if err != nil {
			return err
		}
		return stream.SendMsg(resp)
	}
	return map[string]relay.Handler{pulumirpc.LanguageRuntime_Run_FullMethodName: run}
}
