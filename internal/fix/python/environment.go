package python

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// virtualenv is empty if the project has none.
func virtualenv(p source.Project) string {
	declared, _ := p.Runtime.Options()["virtualenv"].(string)
	for _, dir := range []string{declared, os.Getenv("VIRTUAL_ENV"), ".venv", "venv"} {
		if dir == "" {
			continue
		}
		if !filepath.IsAbs(dir) {
			dir = p.Files.Path(dir)
		}
		if _, err := os.Stat(filepath.Join(dir, "pyvenv.cfg")); err == nil {
			return dir
		}
	}
	return ""
}

func interpreter(p source.Project) string {
	var choices []string
	if dir := virtualenv(p); dir != "" {
		choices = []string{filepath.Join(dir, "bin", "python"), filepath.Join(dir, "Scripts", "python.exe")}
	}
	for _, choice := range append(choices, os.Getenv("PULUMI_PYTHON_CMD"), "python3", "python") {
		if found, err := exec.LookPath(choice); err == nil {
			return found
		}
	}
	return "python3"
}

// Uses implements [source.Language]. An installed package counts before a pinned one.
func (Language) Uses(_ context.Context, p source.Project) ([]workspace.PackageDescriptor, error) {
	installed, err := installedPackages(p)
	if err != nil {
		return nil, err
	}
	var used []workspace.PackageDescriptor
	for _, module := range slices.Sorted(maps.Keys(installed)) {
		used = append(used, installed[module])
	}
	for _, pin := range pinnedPackages(p) {
		if !slices.ContainsFunc(used, func(pkg workspace.PackageDescriptor) bool { return nameOf(pkg) == pin.Name }) {
			used = append(used, pin)
		}
	}
	return used, nil
}

func nameOf(pkg workspace.PackageDescriptor) string {
	if pkg.Parameterization != nil {
		return pkg.Parameterization.Name
	}
	return pkg.Name
}

// installedPackages has the SDKs in the virtual environment and the generated ones, by the names of their modules.
func installedPackages(p source.Project) (map[string]workspace.PackageDescriptor, error) {
	places := [][2]string{{p.Files.Dir, "sdks/*"}}
	if dir := virtualenv(p); dir != "" {
		places = append(places, [2]string{dir, "lib/*/site-packages"}, [2]string{dir, "Lib/site-packages"})
	}
	installed := map[string]workspace.PackageDescriptor{}
	for _, place := range places {
		names, err := fs.Glob(os.DirFS(place[0]), place[1]+"/*/pulumi-plugin.json")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			file := filepath.Join(place[0], name)
			module := path.Base(path.Dir(name))
			described, err := plugin.LoadPulumiPluginJSON(file)
			if err == nil && described.Resource {
				installed[module], err = descriptorOf(described, filepath.Dir(file))
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return installed, nil
}

func descriptorOf(described *plugin.PulumiPluginJSON, dir string) (pkg workspace.PackageDescriptor, err error) {
	pkg.Name = cmp.Or(described.Name, strings.ReplaceAll(strings.TrimPrefix(filepath.Base(dir), "pulumi_"), "_", "-"))
	pkg.PluginDownloadURL = described.Server
	if version, err := semver.ParseTolerant(cmp.Or(described.Version, distributedVersion(dir))); err == nil {
		pkg.Version = &version
	}
	if given := described.Parameterization; given != nil {
		pkg.Parameterization = &workspace.Parameterization{Name: given.Name, Value: given.Value}
		pkg.Parameterization.Version, err = semver.ParseTolerant(given.Version)
	}
	return pkg, err
}

// distributedVersion is in the name of the folder beside a module's. Older SDKs have it nowhere else.
func distributedVersion(dir string) string {
	prefix := filepath.Base(dir) + "-"
	found, _ := fs.Glob(os.DirFS(filepath.Dir(dir)), prefix+"*.dist-info")
	if len(found) != 1 {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(found[0], prefix), ".dist-info")
}

var (
	comment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	// pin matches `pulumi-aws==7.0.0`, Poetry's `pulumi-aws = "7.0.0"`, and a package in a lock file.
	pin = regexp.MustCompile(`(?im)(?:^|["'\s])pulumi[-_]([\w-]+)(?:\[[^\]]*\])?` +
		`(?:\s*\(?===?\s*|"?\s*=\s*"(?:==)?|"\s+version\s*=\s*")(\d+\.\d+\.\d+)(?:$|[\s"',;)])`)
)

func pinnedPackages(p source.Project) (pins []workspace.PackageDescriptor) {
	for _, name := range []string{"requirements.txt", "pyproject.toml", "uv.lock", "poetry.lock"} {
		for _, dir := range []string{p.Main, ""} {
			text, _ := p.Files.Text(path.Join(filepath.ToSlash(dir), name)) // a project has only some of them
			for _, match := range pin.FindAllStringSubmatch(comment.ReplaceAllString(string(text), ""), -1) {
				if version, err := semver.Parse(match[2]); err == nil {
					pins = append(pins, source.Package(strings.ReplaceAll(strings.ToLower(match[1]), "_", "-"), version))
				}
			}
		}
	}
	return pins
}
