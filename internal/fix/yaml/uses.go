package yaml

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// Uses lists each package that the program names, once for each version that it pins, or else with no version.
func (Program) Uses(_ context.Context, p source.Project) ([]workspace.PackageDescriptor, error) {
	documents, err := templates(p)
	if err != nil {
		return nil, err
	}
	declared, err := declarations(p)
	if err != nil {
		return nil, err
	}

	byPackage := map[string][]use{}
	for _, d := range documents {
		for _, scope := range d.scopes() {
			for _, u := range usesIn(scope) {
				name := u.target().Package
				byPackage[name] = append(byPackage[name], u)
			}
		}
	}
	delete(byPackage, "pulumi")

	var descriptors []workspace.PackageDescriptor
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		base, has := declared[name]
		if !has {
			base = listed(name, p.GetPackageSpecs()[name])
		}
		versions, err := pinned(base, byPackage[name])
		if err != nil {
			return nil, err
		}
		descriptors = append(descriptors, versions...)
	}
	return descriptors, nil
}

// pinned gives a package once for each version that its uses have.
func pinned(base workspace.PackageDescriptor, uses []use) ([]workspace.PackageDescriptor, error) {
	var descriptors []workspace.PackageDescriptor
	for _, u := range uses {
		descriptor := base
		if url := u.options.get("pluginDownloadURL").text(); url != "" {
			descriptor.PluginDownloadURL = url
		}
		if written := u.options.get("version"); written.text() != "" {
			version, err := parseVersion(written)
			if err != nil {
				return nil, err
			}
			descriptor.Version = &version
		}
		same := func(other workspace.PackageDescriptor) bool { return other.Version.EQ(*descriptor.Version) }
		if descriptor.Version != nil && !slices.ContainsFunc(descriptors, same) {
			descriptors = append(descriptors, descriptor)
		}
	}
	if len(descriptors) == 0 {
		descriptors = append(descriptors, base)
	}
	return descriptors, nil
}

func parseVersion(n *node) (semver.Version, error) {
	version, err := semver.ParseTolerant(n.text())
	if err != nil {
		return version, fmt.Errorf("%s:%d: %q is not a version; write one such as 1.2.3", n.doc.file, n.Line, n.text())
	}
	return version, nil
}

// listed is a package as the project's `packages` has it, if at all. With parameters, the version there is the plugin's.
func listed(name string, spec workspace.PackageSpec) workspace.PackageDescriptor {
	plugin := workspace.PluginDescriptor{Name: name, Kind: apitype.ResourcePlugin, PluginDownloadURL: spec.PluginDownloadURL}
	written := spec.Version
	if _, suffix, has := strings.Cut(spec.Source, "@"); has && written == "" {
		written = suffix
	}
	if version, err := semver.ParseTolerant(written); err == nil && len(spec.Parameters) == 0 {
		plugin.Version = &version
	}
	return workspace.PackageDescriptor{PluginDescriptor: plugin}
}

// declarations reads what `pulumi package add` writes, by the names of the packages.
func declarations(p source.Project) (map[string]workspace.PackageDescriptor, error) {
	declared := map[string]workspace.PackageDescriptor{}
	for _, folder := range slices.Compact([]string{"sdks", path.Join(programFolder(p), "sdks")}) {
		if _, err := os.Stat(p.Files.Path(folder)); err != nil {
			continue
		}
		err := fs.WalkDir(os.DirFS(p.Files.Path(folder)), ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".yaml" {
				return err
			}
			d, err := open(p.Files, path.Join(folder, name))
			if err != nil || d.root.get("packageDeclarationVersion").text() != "1" {
				return nil // Pulumi skips it too
			}
			descriptor, err := declaration(d.root)
			declared[descriptor.PackageName()] = descriptor
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return declared, nil
}

func declaration(root *node) (workspace.PackageDescriptor, error) {
	descriptor := workspace.PackageDescriptor{PluginDescriptor: workspace.PluginDescriptor{
		Name:              root.get("name").text(),
		Kind:              apitype.ResourcePlugin,
		PluginDownloadURL: root.get("downloadUrl").text(),
	}}
	if written := root.get("version"); written.text() != "" {
		version, err := parseVersion(written)
		if err != nil {
			return descriptor, err
		}
		descriptor.Version = &version
	}

	parameters := root.get("parameterization")
	if parameters.get("version") == nil {
		return descriptor, nil
	}
	version, err := parseVersion(parameters.get("version"))
	if err != nil {
		return descriptor, err
	}
	value, err := base64.StdEncoding.DecodeString(parameters.get("value").text())
	if err != nil {
		return descriptor, fmt.Errorf("%s: the parameter is not in base64; run `pulumi install` to write it again", root.doc.file)
	}
	descriptor.Parameterization = &workspace.Parameterization{Name: parameters.get("name").text(), Version: version, Value: value}
	return descriptor, nil
}
