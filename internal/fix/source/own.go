package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// Package describes a provider's plugin that has no parameters.
func Package(name string, version semver.Version) workspace.PackageDescriptor {
	return workspace.PackageDescriptor{PluginDescriptor: workspace.PluginDescriptor{Name: name, Version: &version}}
}

// OwnFiles lists the files that end in one of some suffixes. It leaves out hidden folders, those of dependencies and
// generated SDKs, and other projects.
func (p Project) OwnFiles(suffixes ...string) (names []string, err error) {
	roots := []string{p.Files.Dir}
	if main := filepath.FromSlash(p.Main); main != "" && !filepath.IsLocal(main) && !filepath.IsAbs(main) {
		root := p.Files.Path(main)
		if info, err := os.Stat(root); err == nil && !info.IsDir() {
			root = filepath.Dir(root)
		}
		roots = append(roots, root)
	}
	for _, root := range roots {
		// The separator makes the walk enter a root that is a link.
		root += string(filepath.Separator)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			hasSuffix := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != root && belongsToOthers(path):
				return filepath.SkipDir
			case !entry.IsDir() && slices.ContainsFunc(suffixes, hasSuffix):
				name, err := filepath.Rel(p.Files.Dir, path)
				names = append(names, filepath.ToSlash(name))
				return err
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func belongsToOthers(dir string) bool {
	name := filepath.Base(dir)
	has := func(marker string) bool {
		_, err := os.Stat(filepath.Join(dir, marker))
		return err == nil
	}
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"node_modules", "site-packages", "vendor"}, name) ||
		slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta", "pulumi-plugin.json", "Pulumi.yaml", "Pulumi.yml"}, has)
}
