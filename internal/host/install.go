package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	deployproviders "github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// installMissing installs the plugins that a stack's state needs and the real home lacks. It tries all of
// them. Those of the program are installed by [pulumicli.Stack.InstallProgramPlugins].
func installMissing(ctx context.Context, stack pulumicli.Stack, plugins []workspace.PluginDescriptor) error {
	quiet := diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never})
	var failures error
	for _, plugin := range plugins {
		if _, err := workspace.GetPluginPath(ctx, quiet, plugin, nil); err == nil {
			continue
		}
		if err := stack.InstallPlugin(ctx, plugin); err != nil {
			failures = errors.Join(failures, fmt.Errorf("cannot install provider %s: %w", plugin, err))
		}
	}
	return failures
}

// pluginsOf returns the plugin of each provider in a state, except those that are part of Pulumi.
func pluginsOf(state *export.Export) ([]workspace.PluginDescriptor, error) {
	var plugins []workspace.PluginDescriptor
	seen := map[string]bool{}
	for _, r := range state.Resources {
		if !providers.IsProviderType(r.Type()) {
			continue
		}
		plugin, err := pluginOf(r)
		if err != nil {
			return nil, fmt.Errorf("cannot tell the plugin of %s: %w", r.URN(), err)
		}
		if plugin.Name != "pulumi" && !workspace.IsPluginBundled(plugin.Kind, plugin.Name) && !seen[plugin.Dir()] {
			seen[plugin.Dir()] = true
			plugins = append(plugins, plugin)
		}
	}
	return plugins, nil
}

func inputsOf(r *export.Resource) (resource.PropertyMap, error) {
	fields, err := r.Fields()
	inputs, _ := fields["inputs"].V.(resource.PropertyMap)
	return inputs, err
}

func pluginOf(provider *export.Resource) (workspace.PluginDescriptor, error) {
	inputs, err := inputsOf(provider)
	if err != nil {
		return workspace.PluginDescriptor{}, err
	}
	return pluginIn(provider.Type(), inputs)
}

func pluginIn(providerType tokens.Type, inputs resource.PropertyMap) (workspace.PluginDescriptor, error) {
	name, nameErr := deployproviders.GetProviderName(providers.GetProviderPackage(providerType), inputs)
	version, versionErr := deployproviders.GetProviderVersion(inputs)
	server, serverErr := deployproviders.GetProviderDownloadURL(inputs)
	checksums, checksumErr := deployproviders.GetProviderChecksums(inputs)
	return workspace.PluginDescriptor{
		Kind: apitype.ResourcePlugin, Name: string(name), Version: version,
		PluginDownloadURL: server, Checksums: checksums,
	}, errors.Join(nameErr, versionErr, serverErr, checksumErr)
}

// readState exports a stack. What Pulumi says on the way appears only in an error.
func readState(ctx context.Context, stack pulumicli.Stack) (*export.Export, error) {
	var said bytes.Buffer
	stack.Stderr = &said
	text, err := stack.Export(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(said.Bytes()))
	}
	return export.Parse("the stack's export", text)
}
