package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

const (
	projectName = "shop"
	stackName   = "dev"
)

// The folders of a stack.
const (
	projectDir = "project"
	backendDir = "backend"
	cloudDir   = "cloud"
	homeDir    = "home"
)

// A Stack is a Pulumi stack with its own project, backend, plugins and cloud. It runs one command at
// a time, but may be cloned concurrently while none runs.
type Stack struct {
	CLI CLI
	// Env is added to the environment of the CLI, and so of the plugins.
	Env []string
	// Wrapper is a command that runs the CLI, such as `stateshim run --`. A clone does not inherit it.
	Wrapper []string
	Cloud   cloud.Cloud

	toolchain *Toolchain
	dir       string
	plugins   map[acme.Release]acme.Plugin
}

// NewStack returns an empty stack with every release installed bare.
func (t *Toolchain) NewStack() (*Stack, error) {
	s, err := t.allocate()
	if err != nil {
		return nil, err
	}
	for _, release := range acme.Releases() {
		err = errors.Join(err, s.Install(acme.Plugin{Release: release}))
	}
	if err := errors.Join(err, s.Write(Program{})); err != nil {
		return nil, err
	}
	if output, err := s.Command("stack", "init", stackName).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("pulumi stack init: %w\n%s", err, output)
	}
	return s, nil
}

func (t *Toolchain) allocate() (*Stack, error) {
	dir, err := os.MkdirTemp(t.dir, "stack-")
	if err != nil {
		return nil, err
	}
	s := &Stack{CLI: Current, toolchain: t, dir: dir, plugins: map[acme.Release]acme.Plugin{}}
	s.Cloud = cloud.Cloud{Dir: s.path(cloudDir)}
	for _, name := range []string{projectDir, backendDir, cloudDir} {
		err = errors.Join(err, os.Mkdir(s.path(name), 0o700))
	}
	return s, err
}

// Clone returns an independent copy of the stack and its cloud, which is far cheaper than deploying.
func (s *Stack) Clone() (*Stack, error) {
	clone, err := s.toolchain.allocate()
	if err != nil {
		return nil, err
	}
	clone.CLI, clone.Env = s.CLI, slices.Clone(s.Env)
	for _, name := range []string{projectDir, backendDir, cloudDir} {
		err = errors.Join(err, os.CopyFS(clone.path(name), os.DirFS(s.path(name))))
	}
	for _, plugin := range s.plugins {
		err = errors.Join(err, clone.Install(plugin))
	}
	return clone, err
}

// Install makes a plugin the installed version of its release.
func (s *Stack) Install(plugin acme.Plugin) error {
	settings, err := json.Marshal(plugin)
	if err != nil {
		return err
	}
	schema, err := s.toolchain.schemaFor(plugin)
	if err != nil {
		return err
	}
	path := s.pluginPath(plugin.Release)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	s.plugins[plugin.Release] = plugin
	script := fmt.Sprintf("#!/bin/sh\nexport %s=%s %s=%s\nexec %s \"$@\"\n",
		acme.PluginVariable, quote(string(settings)),
		acme.SchemaVariable, quote(schema),
		quote(s.toolchain.plugin()))
	return writeExecutable(path, script)
}

// PluginCommand returns a command for the installed plugin of a release, not yet started, with the
// environment that the engine would give it.
func (s *Stack) PluginCommand(release acme.Release, args ...string) *exec.Cmd {
	cmd, pulumi := exec.Command(s.pluginPath(release), args...), s.Command()
	cmd.Dir, cmd.Env = pulumi.Dir, pulumi.Env
	return cmd
}

func (s *Stack) pluginPath(release acme.Release) string {
	return s.path(homeDir, "plugins", fmt.Sprintf("resource-%s-v%s", acme.Name, release), "pulumi-resource-"+acme.Name)
}

// Command returns a pulumi command for the stack, not yet started. Nothing that the caller's
// environment says about Pulumi or the shim reaches it.
func (s *Stack) Command(args ...string) *exec.Cmd {
	words := slices.Concat(s.Wrapper, []string{filepath.Join(s.toolchain.Bin, string(s.CLI))}, args)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = s.path(projectDir)
	cmd.Env = append([]string{
		"PATH=" + s.toolchain.Bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + s.path(homeDir),
		// The bridge stores the path of an asset's temporary file, so clones share this directory.
		"TMPDIR=" + s.toolchain.dir,
		// The processes are short-lived, and collecting garbage is much of what they would do.
		"GOGC=400",
		"PULUMI_HOME=" + s.path(homeDir),
		// The backend does not write its metadata files atomically, so killing the CLI could break a stack.
		"PULUMI_BACKEND_URL=file://" + s.path(backendDir) + "?metadata=skip",
		"PULUMI_STACK=" + stackName,
		"PULUMI_CONFIG_PASSPHRASE=test",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS=true",
		// These unlock --event-log and update plans.
		"PULUMI_DEBUG_COMMANDS=true",
		"PULUMI_EXPERIMENTAL=true",
		acme.CloudVariable + "=" + s.Cloud.Dir,
	}, s.Env...)
	return cmd
}

// Tool returns a command for another program, not yet started, in the stack's project and environment. It finds
// the stack's CLI on PATH.
func (s *Stack) Tool(program string, args ...string) *exec.Cmd {
	cmd, pulumi := exec.Command(program, args...), s.Command()
	dirs := []string{filepath.Dir(filepath.Join(s.toolchain.Bin, string(s.CLI))), s.toolchain.Bin, os.Getenv("PATH")}
	cmd.Dir = pulumi.Dir
	cmd.Env = slices.Concat(pulumi.Env, []string{"PATH=" + strings.Join(dirs, string(os.PathListSeparator))}, s.Env)
	return cmd
}

// Checkpoint is the backend's file for a stack of the project.
func (s *Stack) Checkpoint(stack string) string {
	return s.path(backendDir, ".pulumi", "stacks", projectName, stack+".json")
}

// Fork adds stacks to the project, each with a copy of this one's state and settings. They share its cloud.
func (s *Stack) Fork(names ...string) error {
	state, stateErr := os.ReadFile(s.Checkpoint(stackName))
	settings, settingsErr := os.ReadFile(s.Settings(stackName))
	err := errors.Join(stateErr, settingsErr)
	for _, name := range names {
		var pairs []string
		for _, prefix := range []string{"urn:pulumi:", projectName + "-", projectName + "/"} {
			pairs = append(pairs, prefix+stackName, prefix+name)
		}
		renamed := strings.NewReplacer(pairs...).Replace(string(state))
		err = errors.Join(err,
			os.WriteFile(s.Checkpoint(name), []byte(renamed), 0o600), os.WriteFile(s.Settings(name), settings, 0o600))
	}
	return err
}

// Settings is the project's config file for a stack.
func (s *Stack) Settings(stack string) string { return s.path(projectDir, "Pulumi."+stack+".yaml") }

// Backups is the folder in which stateshim saves them by default.
func (s *Stack) Backups() string { return s.path(homeDir, "stateshim", "backups") }

func (s *Stack) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// writeExecutable holds off forks while the file is open: a child that inherited the descriptor
// would make running the file fail with "text file busy".
func writeExecutable(path, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(content), 0o700)
}
