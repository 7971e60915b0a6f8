package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/stub"
)

// warnOfOtherRoutes names the providers that the engine would reach without a stub.
func (o *overlay) warnOfOtherRoutes() {
	for attached := range strings.SplitSeq(os.Getenv("PULUMI_DEBUG_PROVIDERS"), ",") {
		if name, _, found := strings.Cut(attached, ":"); found {
			o.warn("provider %s is attached with PULUMI_DEBUG_PROVIDERS, and does not go through the shim", strings.TrimSpace(name))
		}
	}
	for _, file := range o.Rules {
		covered := func(p stub.Plugin) bool {
			version, err := semver.ParseTolerant(p.Version)
			return p.Name == file.set.Provider && (err != nil || version.GTE(file.since))
		}
		if !slices.ContainsFunc(o.plugins, covered) {
			o.warn("%s is for %s %s and later, and no such plugin is installed. Unless it is a parameterized package, "+
				"run `pulumi install` first: a provider that Pulumi downloads now does not go through the shim", file.name, file.set.Provider, file.since)
		}
	}
}

func (o *overlay) warnOfProjectPlugins() {
	path, err := workspace.DetectProjectPathFrom(o.projectDir())
	if err != nil || path == "" {
		return
	}
	project, err := workspace.LoadProject(path)
	if err != nil {
		return // the CLI will say why
	}
	var names []string
	if project.Plugins != nil {
		for _, provider := range project.Plugins.Providers {
			names = append(names, provider.Name)
		}
	}
	for name, spec := range project.GetPackageSpecs() {
		if filepath.IsAbs(spec.Source) || strings.HasPrefix(spec.Source, ".") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		o.warn("%s gives provider %s a path of its own, so it does not go through the shim", path, name)
	}
}

// projectDir follows the CLI's --cwd.
func (s *invocation) projectDir() string {
	dir := "."
	for i, arg := range s.Args {
		if value, found := strings.CutPrefix(arg, "--cwd="); found {
			dir = value
		} else if (arg == "--cwd" || arg == "-C") && i+1 < len(s.Args) {
			dir = s.Args[i+1]
		}
	}
	absolute, _ := filepath.Abs(dir) // without a working directory there is no project either
	return absolute
}

func (o *overlay) warnOfNewPlugins() {
	entries, _ := os.ReadDir(filepath.Join(o.home(), workspace.PluginDir)) // we made it
	for _, entry := range entries {
		if about := installedPlugin.FindStringSubmatch(entry.Name()); entry.IsDir() && !o.mirrored[entry.Name()] && about != nil && about[1] == resourcePlugin {
			o.warn("provider %s %s was installed during the run: it did not go through the shim, and is not kept. Run `pulumi install`, then try again",
				about[2], about[3])
		}
	}
}
