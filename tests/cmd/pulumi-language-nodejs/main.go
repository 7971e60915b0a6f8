// Command pulumi-language-nodejs runs JavaScript and TypeScript programs on Pulumi's Node SDK. It stands in for Pulumi's
// own language host, which is not a Go module. It installs nothing, and does not say which plugins a program needs.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

func main() {
	host := &host{engine: os.Args[len(os.Args)-1]}
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
		pulumirpc.RegisterLanguageRuntimeServer(s, host)
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(handle.Port)
	if err := <-handle.Done; err != nil {
		log.Fatal(err)
	}
}

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	// engine is that one's address.
	engine string
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (*host) GetRequiredPackages(
	context.Context, *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

// alreadyLogged is the exit status of a program whose error the SDK has given to the engine.
const alreadyLogged = 32

func (h *host) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	cmd, err := h.command(ctx, req)
	if err != nil {
		return nil, err
	}
	switch err := cmd.Run(); {
	case err == nil:
		return &pulumirpc.RunResponse{}, nil
	case cmd.ProcessState.ExitCode() == alreadyLogged:
		return &pulumirpc.RunResponse{Bail: true}, nil
	default:
		return &pulumirpc.RunResponse{Error: "the program has failed: " + err.Error()}, nil
	}
}

func (h *host) command(ctx context.Context, req *pulumirpc.RunRequest) (*exec.Cmd, error) {
	info := req.GetInfo()
	runner, runnerErr := findRunner(ctx, info.GetProgramDirectory())
	config, configErr := json.Marshal(req.GetConfig())
	secretKeys, keysErr := json.Marshal(req.GetConfigSecretKeys())
	if err := errors.Join(runnerErr, configErr, keysErr); err != nil {
		return nil, err
	}

	cmd := exec.CommandContext(ctx, "node", runner,
		"--monitor", req.GetMonitorAddress(), "--engine", h.engine,
		"--organization", req.GetOrganization(), "--project", req.GetProject(), "--stack", req.GetStack(),
		"--root-directory", info.GetRootDirectory(), "--pwd", info.GetProgramDirectory(),
		fmt.Sprint("--parallel=", req.GetParallel()), fmt.Sprint("--dry-run=", req.GetDryRun()),
		info.GetEntryPoint())
	typeScript, isSet := info.GetOptions().GetFields()["typescript"]
	cmd.Env = append(os.Environ(),
		"PULUMI_CONFIG="+string(config), "PULUMI_CONFIG_SECRET_KEYS="+string(secretKeys),
		fmt.Sprint("PULUMI_NODEJS_TYPESCRIPT=", !isSet || typeScript.GetBoolValue()))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd, nil
}

// findRunner gives the SDK's entry point, as a program in dir would import it.
func findRunner(ctx context.Context, dir string) (string, error) {
	cmd := exec.CommandContext(ctx, "node", "--print", `require.resolve("@pulumi/pulumi/cmd/run")`)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("finding Pulumi's SDK from %s: %w", dir, err)
	}
	return strings.TrimSpace(string(path)), nil
}
