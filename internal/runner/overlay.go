package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/ruleset"
	"github.com/stateshim/stateshim/internal/stub"
)

// The kinds of plugin that get stubs.
const (
	resourcePlugin = "resource"
	languagePlugin = "language"
)

// An overlay is a temporary PULUMI_HOME, and a directory for the front of PATH. Of all the places where
// the engine looks for plugins, only PULUMI_HOME keeps versions apart.
type overlay struct {
	*invocation
	dir, self string
	mirrored  map[string]bool // directories under plugins
	plugins   []stub.Plugin
}

var (
	installedPlugin = regexp.MustCompile(`^([a-z]+)-(.+?)(?:-v(\d+\.\d+\.\d+.*))?$`)
	pluginBinary    = regexp.MustCompile(`^pulumi-(resource|language)-([^.]+)(?:\.exe)?$`)
)

func (s *invocation) newOverlay() (*overlay, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	realHome, err := workspace.GetPulumiHomeDir()
	if err != nil {
		return nil, err
	}
	if realHome, err = filepath.Abs(realHome); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "stateshim-run-")
	if err != nil {
		return nil, err
	}
	o := &overlay{invocation: s, dir: dir, self: self, mirrored: map[string]bool{}}
	if err := errors.Join(o.mirrorHome(realHome), o.shadowPath()); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot set up a temporary PULUMI_HOME: %w", err), o.remove())
	}
	o.warnOfOtherRoutes()
	return o, nil
}

func (o *overlay) home() string { return filepath.Join(o.dir, "home") }
func (o *overlay) bin() string  { return filepath.Join(o.dir, "bin") }

func (o *overlay) environment() []string {
	return []string{"PULUMI_HOME=" + o.home(), "PATH=" + o.bin() + string(os.PathListSeparator) + os.Getenv("PATH")}
}

// remove follows no link.
func (o *overlay) remove() error { return os.RemoveAll(o.dir) }

// mirror makes a directory of links to the entries of another, except those that own takes care of.
func mirror(from, to string, own func(entry fs.DirEntry) (bool, error)) error {
	entries, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		owned, err := own(entry)
		if err == nil && !owned {
			err = os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *overlay) mirrorHome(realHome string) error {
	// Schemas with kept names must neither come from the user's cache nor go into it.
	freshSchemas := slices.ContainsFunc(o.Rules, func(file RuleFile) bool {
		rules, err := ruleset.New(file.set)
		return err == nil && rules.Keeps()
	})
	err := mirror(realHome, o.home(), func(entry fs.DirEntry) (bool, error) {
		return entry.Name() == workspace.PluginDir || freshSchemas && entry.Name() == "schemas", nil
	})
	if err != nil {
		return err
	}
	from, to := filepath.Join(realHome, workspace.PluginDir), filepath.Join(o.home(), workspace.PluginDir)
	// The engine skips a plugin directory that is a link, so each one is made anew.
	return mirror(from, to, func(dir fs.DirEntry) (bool, error) {
		o.mirrored[dir.Name()] = true
		about := installedPlugin.FindStringSubmatch(dir.Name())
		if !dir.IsDir() || about == nil {
			return false, nil
		}
		real, stubbed := filepath.Join(from, dir.Name()), false
		err := mirror(real, filepath.Join(to, dir.Name()), func(file fs.DirEntry) (bool, error) {
			if binary := pluginBinary.FindStringSubmatch(file.Name()); binary != nil && binary[1] == about[1] && o.wants(about[1]) {
				stubbed = true
				return true, o.addStub(filepath.Join(to, dir.Name()), stub.Plugin{
					Kind: about[1], Name: binary[2], Version: about[3], Path: filepath.Join(real, file.Name()),
				})
			}
			return freshSchemas && strings.HasPrefix(file.Name(), "schema-"), nil
		})
		if about[1] == resourcePlugin && !stubbed {
			o.warn("provider %s in %s is not a binary, so it would not go through the shim", about[2], real)
		}
		return true, err
	})
}

func (o *overlay) wants(kind string) bool {
	return kind == resourcePlugin || kind == languagePlugin && o.Moves != nil
}

// shadowPath makes stubs for the plugins on PATH, which the engine prefers to installed ones, and for
// the language hosts beside the CLI.
func (o *overlay) shadowPath() error {
	if err := os.MkdirAll(o.bin(), 0o700); err != nil {
		return err
	}
	dirs, onPath := filepath.SplitList(os.Getenv("PATH")), map[string]bool{}
	for _, dir := range dirs {
		onPath[dir] = true
	}
	if cli, err := exec.LookPath(o.cli()); err == nil {
		if cli, err = filepath.EvalSymlinks(cli); err == nil {
			dirs = append(dirs, filepath.Dir(cli))
		}
	}
	seen := map[string]bool{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // the engine too skips what it cannot read
		for _, entry := range entries {
			binary := pluginBinary.FindStringSubmatch(entry.Name())
			if binary == nil || seen[entry.Name()] || !o.wants(binary[1]) || isHelper(binary[2]) || !onPath[dir] && binary[1] == resourcePlugin {
				continue
			}
			path, err := filepath.Abs(filepath.Join(dir, entry.Name()))
			if _, notExecutable := exec.LookPath(path); err != nil || notExecutable != nil {
				continue
			}
			seen[entry.Name()] = true
			if err := o.addStub(o.bin(), stub.Plugin{Kind: binary[1], Name: binary[2], Path: path}); err != nil {
				return err
			}
		}
	}
	return nil
}

// isHelper matches what ships with the CLI and only looks like a plugin that we want: the hosts of
// dynamic providers, and scripts that language hosts expect to find beside themselves.
func isHelper(name string) bool {
	return strings.HasPrefix(name, "pulumi-") || strings.HasSuffix(name, "-exec")
}

// cli is the Pulumi binary that the command is, or else the one on PATH.
func (s *invocation) cli() string {
	if strings.TrimSuffix(filepath.Base(s.Args[0]), ".exe") == "pulumi" {
		return s.Args[0]
	}
	return "pulumi"
}

func (o *overlay) addStub(dir string, target stub.Plugin) error {
	o.plugins = append(o.plugins, target)
	return stub.Install(dir, o.self, target)
}
