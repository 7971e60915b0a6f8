package node

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/textfile"
)

// An sdk is an installed dependency that belongs to a provider.
type sdk struct {
	Package string `json:"package"`
	// Module is the name that the program imports.
	Module string `json:"module"`
	Dir    string `json:"dir"`

	descriptor workspace.PackageDescriptor
}

// A manifest is a package.json.
type manifest struct {
	Name            string            `json:"name"`
	Version         string            `json:"version"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
	Pulumi          struct {
		Resource         bool   `json:"resource"`
		Name             string `json:"name"`
		Version          string `json:"version"`
		Server           string `json:"server"`
		Parameterization *struct {
			Name    string `json:"name"`
			Version string `json:"version"`
			Value   []byte `json:"value"`
		} `json:"parameterization"`
	} `json:"pulumi"`
}

// Uses lists the providers of the installed dependencies.
func (Language) Uses(_ context.Context, p source.Project) ([]workspace.PackageDescriptor, error) {
	installed, err := installedSDKs(p)
	var uses []workspace.PackageDescriptor
	for _, s := range installed {
		uses = append(uses, s.descriptor)
	}
	return uses, err
}

// installedSDKs has the SDKs that the project declares, and Pulumi's own that it can import without doing so.
func installedSDKs(p source.Project) ([]sdk, error) {
	main := within(p.Files.Dir, p.Main)
	file, isFound := findUp(main, "package.json")
	if !isFound {
		return nil, fmt.Errorf("There is no package.json in or above %s.", main)
	}
	own, err := readManifest(file)
	if err != nil {
		return nil, err
	}

	modules := slices.Concat(slices.Collect(maps.Keys(own.Dependencies)), slices.Collect(maps.Keys(own.DevDependencies)))
	if scope, has := findUp(main, filepath.Join("node_modules", "@pulumi")); has {
		entries, err := os.ReadDir(scope)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			modules = append(modules, "@pulumi/"+entry.Name())
		}
	}
	slices.Sort(modules)

	var installed []sdk
	for _, module := range slices.Compact(modules) {
		file, isInstalled := findUp(main, filepath.Join("node_modules", module, "package.json"))
		if !isInstalled {
			if own.Dependencies[module] != "" && strings.HasPrefix(module, "@pulumi") {
				return nil, fmt.Errorf("%s is not installed. Run `pulumi install`, and try again.", module)
			}
			continue
		}
		s, isSDK, err := readSDK(module, file)
		if err != nil {
			return nil, err
		}
		if isSDK {
			installed = append(installed, s)
		}
	}
	return installed, nil
}

func readSDK(module, file string) (sdk, bool, error) {
	m, err := readManifest(file)
	if err != nil || !m.Pulumi.Resource {
		return sdk{}, false, err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil {
		return sdk{}, false, err
	}

	// Older SDKs leave the plugin's name and version to be those of the npm package.
	name := cmp.Or(m.Pulumi.Name, m.Name[strings.LastIndex(m.Name, "/")+1:])
	version, err := semver.ParseTolerant(cmp.Or(m.Pulumi.Version, m.Version))
	if err != nil {
		return sdk{}, false, fmt.Errorf("%s: %w", file, err)
	}
	s := sdk{Package: name, Module: module, Dir: dir}
	s.descriptor.Name = name
	s.descriptor.Kind = apitype.ResourcePlugin
	s.descriptor.Version = &version
	s.descriptor.PluginDownloadURL = m.Pulumi.Server

	if parameters := m.Pulumi.Parameterization; parameters != nil {
		version, err := semver.ParseTolerant(parameters.Version)
		if err != nil {
			return sdk{}, false, fmt.Errorf("%s: %w", file, err)
		}
		s.Package = parameters.Name
		s.descriptor.Parameterization = &workspace.Parameterization{Name: parameters.Name, Version: version, Value: parameters.Value}
	}
	return s, true, nil
}

func readManifest(file string) (manifest, error) {
	saved, err := os.ReadFile(file)
	if err != nil {
		return manifest{}, err
	}
	text, err := textfile.Decode(file, saved)
	if err != nil {
		return manifest{}, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return manifest{}, fmt.Errorf("%s: %w", file, err)
	}
	return m, nil
}

// findUp looks for a path in a folder and in each above it, as Node does.
func findUp(dir, name string) (string, bool) {
	for {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path, true
		}
		if filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}
