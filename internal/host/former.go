package host

import (
	"bufio"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	deployproviders "github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/upgrader/released"
)

// A Former is the plugin that a stored provider names, started to say what its schemas are. It is never configured,
// so it has no client for a cloud, and what it logs goes nowhere.
type Former struct {
	*released.Upgrader
	Provider pulumirpc.ResourceProviderServer
	Package  Package

	stop []func()
}

// startLimit is generous, since a parameterized plugin may have to download its upstream.
const startLimit = 5 * time.Minute

// PackageIn is what a provider's inputs say of its package.
func PackageIn(providerType tokens.Type, inputs resource.PropertyMap) (workspace.PackageDescriptor, error) {
	plugin, pluginErr := pluginIn(providerType, inputs)
	parameter, err := deployproviders.GetProviderParameterization(providers.GetProviderPackage(providerType), inputs)
	return workspace.PackageDescriptor{PluginDescriptor: plugin, Parameterization: parameter}, errors.Join(pluginErr, err)
}

// StartFormer starts exactly that version, if it is installed as a binary. Call Close afterwards.
func StartFormer(ctx context.Context, plugin workspace.PackageDescriptor) (_ *Former, err error) {
	if plugin.Version == nil {
		return nil, errors.New("its version is not known")
	}
	dir, err := plugin.DirPath()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()

	f := &Former{Package: Package{binary: filepath.Join(dir, plugin.File())}}
	connection, err := f.start(ctx, f.Package.binary)
	if err == nil {
		client := pulumirpc.NewResourceProviderClient(connection)
		f.Provider = binary{client: client}
		f.Upgrader = released.New(f.Provider, &operation.Process{})
		err = f.parameterize(ctx, client, plugin.Parameterization)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Former) start(ctx context.Context, path string) (*grpc.ClientConn, error) {
	listener, err := relay.Listen()
	if err != nil {
		return nil, err
	}
	engine := grpc.NewServer()
	go func() { _ = engine.Serve(listener) }() // it returns when it is stopped
	f.stop = append(f.stop, engine.Stop)

	cmd := exec.Command(path, listener.Addr().String())
	cmdutil.RegisterProcessGroup(cmd)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	kill := sync.OnceFunc(func() {
		_ = cmdutil.KillChildren(cmd.Process.Pid) // it may have ended by itself
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	f.stop = append(f.stop, kill)
	defer context.AfterFunc(ctx, kill)()

	line, _ := bufio.NewReader(output).ReadString('\n') // without a line there is no port
	port, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		return nil, errors.New("the plugin did not start")
	}
	connection, err := relay.Dial(loopback(port))
	if err == nil {
		f.stop = append(f.stop, func() { _ = connection.Close() })
	}
	return connection, err
}

func (f *Former) parameterize(ctx context.Context, client pulumirpc.ResourceProviderClient, parameter *workspace.Parameterization) error {
	if parameter == nil {
		return nil
	}
	req := &pulumirpc.ParameterizeRequest{
		Parameters: &pulumirpc.ParameterizeRequest_Value{Value: &pulumirpc.ParameterizeRequest_ParametersValue{
			Name: parameter.Name, Version: parameter.Version.String(), Value: parameter.Value,
		}},
	}
	f.Package = f.Package.parameterized(req)
	_, err := client.Parameterize(ctx, req)
	return err
}

// Close ends the plugin.
func (f *Former) Close() {
	for _, stop := range f.stop {
		stop()
	}
}
