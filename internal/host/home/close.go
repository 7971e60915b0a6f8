package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/fsutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// Close copies the temporary home's changes to the real one, and then removes the temporary home.
func (h *Home) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	err := errors.Join(h.saveRemovals(), h.saveFiles())
	if err != nil {
		err = fmt.Errorf("cannot keep the command's changes to %s: %w; repeat it without `stateshim run`", h.Real, err)
	}
	return errors.Join(err, os.RemoveAll(h.temp)) // it follows no link
}

// saveRemovals repeats what Pulumi removes: files at the top, such as credentials, and plugins.
func (h *Home) saveRemovals() error {
	if !exists(filepath.Join(h.Dir(), workspace.PluginDir)) {
		return nil // something cleaned up the temporary folder, which says nothing about the real one
	}
	var err error
	for path := range h.mirrored {
		if exists(filepath.Join(h.Dir(), path)) {
			continue
		}
		if real := filepath.Join(h.Real, path); filepath.Dir(path) == workspace.PluginDir {
			err = errors.Join(err, os.RemoveAll(real))
		} else if info, statErr := os.Lstat(real); statErr == nil && !info.IsDir() {
			err = errors.Join(err, os.Remove(real))
		}
		err = errors.Join(err, h.drop(path))
	}
	return err
}

// saveFiles copies what is at the top of the temporary home and is no link.
func (h *Home) saveFiles() error {
	entries, err := readDirIfAny(h.Dir())
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 && !h.isOwn(entry.Name()) {
			err = errors.Join(err, h.copyTree(filepath.Join(h.Dir(), entry.Name()), filepath.Join(h.Real, entry.Name())))
		}
	}
	return err
}

// AdoptPlugins moves to the real home the plugins that Pulumi installed in the temporary one, where they
// have no stub, and returns the providers among them. A plugin that is source is left behind, since its
// dependencies were installed for the temporary path.
func (h *Home) AdoptPlugins() (providers []stub.Plugin, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	folders, err := readDirIfAny(filepath.Join(h.Dir(), workspace.PluginDir))
	for _, folder := range folders {
		dir := filepath.Join(workspace.PluginDir, folder.Name())
		from, to := filepath.Join(h.Dir(), dir), filepath.Join(h.Real, dir)
		about := installedPlugin.FindStringSubmatch(folder.Name())
		if !folder.IsDir() || about == nil || exists(from+partialSuffix) || h.mirrored[dir] && !holdsBinary(from) {
			continue
		}
		if about[1] == stub.Provider {
			providers = append(providers, stub.Plugin{Kind: about[1], Name: about[2], Version: about[3]})
		}
		if !holdsBinary(from) {
			continue
		}
		if failure := installCopy(from, to, h.mirrored[dir]); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot keep a plugin in %s: %w", to, failure))
			continue
		}
		err = errors.Join(err, h.drop(dir))
	}
	return providers, err
}

// holdsBinary is false for a mirror, in which every binary is a link.
func holdsBinary(dir string) bool {
	files, _ := os.ReadDir(dir) // what cannot be read cannot be run
	for _, file := range files {
		if file.Type().IsRegular() && strings.HasPrefix(file.Name(), "pulumi-") {
			return true
		}
	}
	return false
}

// installCopy takes Pulumi's lock on the plugin, and marks it as partial while it copies. Unless it is to replace
// one, it leaves alone a plugin that another run has installed meanwhile, and may be using.
func installCopy(from, to string, replace bool) (err error) {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	lock := fsutil.NewFileMutex(to + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if !replace && holdsBinary(to) && !exists(to+partialSuffix) {
		return nil
	}
	if err := os.WriteFile(to+partialSuffix, nil, 0o600); err != nil {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	return os.Remove(to + partialSuffix)
}

// copyTree copies a file, or merges a folder into another. It keeps modes and links, and replaces each file whole.
func (h *Home) copyTree(from, to string) error {
	return filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		switch {
		case info.IsDir():
			return os.MkdirAll(target, info.Mode().Perm())
		case info.Mode().IsRegular():
			return replaceFile(path, target, info.Mode().Perm())
		case info.Mode()&fs.ModeSymlink != 0:
			return h.copyLink(path, target)
		}
		return nil
	})
}

// copyLink leads a link into the temporary home to the same place in the real one. A policy pack's dependencies are
// full of links.
func (h *Home) copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil || exists(to) {
		return err
	}
	if inside, isInside := strings.CutPrefix(target, h.Dir()+string(filepath.Separator)); isInside {
		target = filepath.Join(h.Real, inside)
	}
	return os.Symlink(target, to)
}

func replaceFile(from, to string, mode fs.FileMode) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%s.tmp", to, rand.Text()) // runs in one process may save the same file
	if err := os.WriteFile(temp, content, mode); err != nil {
		return err
	}
	return os.Rename(temp, to)
}
