// Package home makes the temporary PULUMI_HOME and PATH through which the engine finds stubs in place of plugins.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/stub"
)

var (
	installedPlugin = regexp.MustCompile(`^([a-z]+)-(.+?)(?:-v(\d+\.\d+\.\d+.*))?$`)
	pluginBinary    = regexp.MustCompile(`^pulumi-(resource|language)-([^.]+)(?:\.exe)?$`)
)

// A Home is a temporary PULUMI_HOME of links to the real one, in which plugin binaries are stubs, and
// folders of stubs for the front of PATH. Of all the places where the engine looks for plugins, only
// PULUMI_HOME keeps versions apart.
type Home struct {
	Options
	temp, self string

	mu sync.Mutex
	// mirrored holds the entries, at the top and under plugins, that stand for the real home's.
	// The paths are relative to either home.
	mirrored map[string]bool
	// stubbed holds the plugins that have a stub, and sources the providers that are no binary.
	stubbed, sources []stub.Plugin
}

// Options say what a home stands for, and which plugins get stubs. Providers always do.
type Options struct {
	// Real is the user's PULUMI_HOME, and Path their PATH.
	Real, Path string
	// CLI is Pulumi's path, beside which its language hosts are. It may be empty.
	CLI string
	// Languages gives language hosts stubs too.
	Languages bool
	// LanguagesOnDemand does so only for the commands that have [Home.WithLanguages].
	LanguagesOnDemand bool
	// DynamicProviders gives stubs to the hosts of dynamic providers.
	DynamicProviders bool
	// PrivateSchemas is for schemas with kept names, which must neither come from the cache nor go into it.
	PrivateSchemas bool
}

// New makes a temporary home for the commands that have [Home.Environment], until [Home.Close].
func New(options Options) (*Home, error) {
	h := &Home{Options: options, mirrored: map[string]bool{}}
	var err error
	if h.self, err = os.Executable(); err != nil {
		return nil, err
	}

	if h.Real, err = filepath.Abs(h.Real); err != nil {
		return nil, err
	}
	parent, err := filepath.Abs(os.TempDir()) // the command may change its directory
	if err != nil {
		return nil, err
	}
	if h.temp, err = os.MkdirTemp(parent, "stateshim-run-"); err != nil {
		return nil, err
	}
	if err := errors.Join(h.mirrorHome(), h.shadowPlugins(), h.shadowCLI()); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot set up a temporary PULUMI_HOME: %w", err), os.RemoveAll(h.temp))
	}
	return h, nil
}

// Dir is the temporary PULUMI_HOME.
func (h *Home) Dir() string { return filepath.Join(h.temp, "home") }

func (h *Home) pluginStubs() string { return filepath.Join(h.temp, "bin") }
func (h *Home) cliStub() string     { return filepath.Join(h.temp, "cli") }

// languageStubs is on PATH from the start, unless they are on demand.
func (h *Home) languageStubs() string {
	if h.LanguagesOnDemand {
		return filepath.Join(h.temp, "languages")
	}
	return h.pluginStubs()
}

// WithLanguages returns a PATH on which the language hosts are stubs.
func (h *Home) WithLanguages(path string) string { return pathOf(h.languageStubs(), path) }

// Environment is for Pulumi itself.
func (h *Home) Environment() []string {
	return []string{"PULUMI_HOME=" + h.Dir(), pathOf(h.pluginStubs(), h.Path)}
}

// ScriptEnvironment is for a command that may call Pulumi. Those calls go to the CLI's stub.
func (h *Home) ScriptEnvironment() []string {
	return []string{"PULUMI_HOME=" + h.Dir(), pathOf(h.cliStub(), h.pluginStubs(), h.Path)}
}

// RealEnvironment undoes either of those, given the PATH that they led to.
func (h *Home) RealEnvironment(path string) []string {
	dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return filepath.Dir(dir) == h.temp })
	return []string{"PULUMI_HOME=" + h.Real, pathOf(dirs...)}
}

func pathOf(dirs ...string) string { return "PATH=" + strings.Join(dirs, string(os.PathListSeparator)) }

// Refresh takes in what the real home has gained or lost.
func (h *Home) Refresh() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.saveRemovals(); err != nil {
		return err
	}
	for path := range h.mirrored {
		if filepath.Dir(path) == workspace.PluginDir && !exists(filepath.Join(h.Real, path)) {
			if err := h.drop(path); err != nil {
				return err
			}
		}
	}
	return h.mirrorHome()
}

// drop removes an entry of the temporary home, so that it can be mirrored again.
func (h *Home) drop(path string) error {
	delete(h.mirrored, path)
	real := filepath.Join(h.Real, path)
	h.stubbed = slices.DeleteFunc(h.stubbed, func(p stub.Plugin) bool { return filepath.Dir(p.Path) == real })
	h.sources = slices.DeleteFunc(h.sources, func(p stub.Plugin) bool { return p.Path == real })
	return os.RemoveAll(filepath.Join(h.Dir(), path))
}

// Providers returns the providers that have a stub, and those that can have none.
func (h *Home) Providers() (stubbed, sources []stub.Plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	isLanguage := func(p stub.Plugin) bool { return p.Kind == stub.Language }
	return slices.DeleteFunc(slices.Clone(h.stubbed), isLanguage), slices.Clone(h.sources)
}

func (h *Home) mirrorHome() error {
	err := h.mirror(".", func(entry fs.DirEntry) (bool, error) { return h.isOwn(entry.Name()), nil })
	if err != nil {
		return err
	}
	if h.shadowsVersions() {
		err = h.mirrorVersions()
	}
	return errors.Join(err, h.mirror(workspace.PluginDir, h.mirrorPlugin))
}

// schemaDir is the engine's cache of schemas.
const schemaDir = "schemas"

// isOwn matches the entries at the top of the temporary home that are never links.
func (h *Home) isOwn(name string) bool {
	return name == workspace.PluginDir || h.PrivateSchemas && name == schemaDir || name == versionsDir && h.shadowsVersions()
}

// mirror links the entries that a folder of the temporary home lacks, except those that own takes care of.
func (h *Home) mirror(dir string, own func(entry fs.DirEntry) (bool, error)) error {
	entries, err := readDirIfAny(filepath.Join(h.Real, dir))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(h.Dir(), dir), 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if h.mirrored[path] || exists(filepath.Join(h.Dir(), path)) {
			continue
		}
		owned, err := own(entry)
		if err == nil && !owned {
			err = h.link(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *Home) link(path string) error {
	if err := os.Symlink(filepath.Join(h.Real, path), filepath.Join(h.Dir(), path)); err != nil {
		return err
	}
	if dir := filepath.Dir(path); dir == "." || dir == workspace.PluginDir {
		h.mirrored[path] = true
	}
	return nil
}

// mirrorPlugin makes a plugin's folder anew, because the engine skips one that is a link.
func (h *Home) mirrorPlugin(folder fs.DirEntry) (bool, error) {
	dir := filepath.Join(workspace.PluginDir, folder.Name())
	from, to := filepath.Join(h.Real, dir), filepath.Join(h.Dir(), dir)
	if strings.HasSuffix(from, partialSuffix) || exists(from+partialSuffix) {
		return true, nil // it is not installed yet
	}
	about := installedPlugin.FindStringSubmatch(folder.Name())
	if !folder.IsDir() || about == nil {
		return false, nil
	}
	plugin := stub.Plugin{Kind: about[1], Name: about[2], Version: about[3]}
	err := h.mirror(dir, func(file fs.DirEntry) (bool, error) {
		binary := pluginBinary.FindStringSubmatch(file.Name())
		if binary == nil || file.IsDir() || binary[1] != plugin.Kind || !h.wants(plugin.Kind) {
			return h.PrivateSchemas && strings.HasPrefix(file.Name(), "schema-"), nil
		}
		plugin.Name, plugin.Path = binary[2], filepath.Join(from, file.Name())
		return true, h.addStub(to, plugin)
	})
	if err != nil {
		return true, err
	}
	h.mirrored[dir] = true
	if plugin.Kind != stub.Provider || plugin.Path != "" {
		return true, nil
	}
	plugin.Path = from
	h.sources = append(h.sources, plugin)
	// The engine runs a folder that has the binary's name. So the source is built where it really is:
	// go:embed, for one, refuses links to files.
	if binary := filepath.Join(to, "pulumi-resource-"+plugin.Name); !exists(binary) {
		return true, os.Symlink(from, binary)
	}
	return true, nil
}

// partialSuffix names the file that lies beside a plugin's folder while Pulumi installs it.
const partialSuffix = ".partial"

func (h *Home) wants(kind string) bool {
	return kind == stub.Provider || kind == stub.Language && (h.Languages || h.LanguagesOnDemand)
}

func (h *Home) addStub(dir string, target stub.Plugin) error {
	h.stubbed = append(h.stubbed, target)
	return stub.Install(dir, h.self, target)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func readDirIfAny(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}
