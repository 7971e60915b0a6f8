package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	deployproviders "github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

const noDownloadsVariable = "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION"

// downloadSetting turns off the engine's downloads where every provider needs a stub.
func (s *invocation) downloadSetting() []string {
	if s.needs.EveryProvider {
		return []string{noDownloadsVariable + "=true"}
	}
	return nil
}

// downloadsAsUserWants undoes that.
func (s *invocation) downloadsAsUserWants() []string {
	if s.needs.EveryProvider {
		return []string{noDownloadsVariable + "=" + cmp.Or(call.Lookup(s.Env, noDownloadsVariable), "false")}
	}
	return nil
}

// installing lets one run of this process install at a time, so that several stacks download a plugin once.
var installing sync.Mutex

// installPlugins installs the plugins that an operation needs into the real home, and gives them stubs.
func (s *invocation) installPlugins(ctx context.Context, a *Admission) error {
	outside := RoutesOutsideHome(a.Call)
	if err := s.checkBypasses(outside); err != nil {
		return err
	}
	if _, err := s.home.AdoptPlugins(); err != nil {
		return err
	}
	if err := s.home.Refresh(); err != nil {
		return err
	}

	installer := a.StackNamed(a.Stack)
	installer.Env = slices.Concat(installer.Env, s.plainEnvironment(a.Call))
	installer.Stderr = s.Stderr
	if !cmdutil.IsTruthy(call.Lookup(installer.Env, noDownloadsVariable)) && !a.Remote {
		s.install(ctx, a, installer, outside)
	}
	if err := errors.Join(ctx.Err(), s.home.Refresh()); err != nil {
		return err
	}
	return s.checkBypasses(s.sourceProviders())
}

// install only warns of a failure, since the command may not need that plugin.
func (s *invocation) install(ctx context.Context, a *Admission, installer pulumicli.Stack, outside []Bypass) {
	go a.State() // it is read meanwhile
	installing.Lock()
	defer installing.Unlock()
	if a.RunsProgram() && a.Client == "" && projectFile(a.Dir) != "" {
		if err := installer.InstallProgramPlugins(ctx); err != nil {
			s.Warn("cannot install all of the program's plugins: %v", err)
		}
	}

	stored, err := pluginsOf(a.State())
	if err == nil {
		isElsewhere := func(p workspace.PluginDescriptor) bool {
			return slices.ContainsFunc(outside, func(b Bypass) bool { return b.Name == p.Name })
		}
		err = installMissing(ctx, installer, slices.DeleteFunc(stored, isElsewhere))
	}
	if err != nil {
		s.Warn("%v", err)
	}
}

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

// pluginsOf returns the plugin of each provider in a state, except those that are part of Pulumi. The state may be nil.
func pluginsOf(state *export.Export) ([]workspace.PluginDescriptor, error) {
	if state == nil {
		return nil, nil
	}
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
