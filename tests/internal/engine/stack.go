package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// ProjectName is the name of every project.
const ProjectName = "shop"

const stackName = "dev"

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
	// Path has folders that come first on PATH, such as that of a language host.
	Path []string
	// StepsOf, if set, limits [Result.Steps] to the resources of one package.
	StepsOf string
	// Wrapper is a command that runs the CLI, such as `stateshim run --`. A clone does not inherit it.
	Wrapper []string
	Cloud   cloud.Cloud

	toolchain *Toolchain
	dir       string
	plugins   map[string]Binary
}

// NewStack returns a stack with no plugins and an empty program.
func (t *Toolchain) NewStack() (*Stack, error) {
	s, err := t.allocate()
	if err != nil {
		return nil, err
	}
	if err := s.Write(Program{}); err != nil {
		return nil, err
	}
	if output, err := s.Command("stack", "init", stackName).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("pulumi stack init: %w\n%s", err, output)
	}
	return s, nil
}

func (t *Toolchain) allocate() (*Stack, error) {
	dir, err := os.MkdirTemp(t.Dir, "stack-")
	if err != nil {
		return nil, err
	}
	s := &Stack{CLI: Current, toolchain: t, dir: dir, plugins: map[string]Binary{}}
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
	clone.CLI, clone.StepsOf = s.CLI, s.StepsOf
	clone.Env, clone.Path = slices.Clone(s.Env), slices.Clone(s.Path)
	for _, name := range []string{projectDir, backendDir, cloudDir} {
		err = errors.Join(err, os.CopyFS(clone.path(name), os.DirFS(s.path(name))))
	}
	for _, plugin := range s.plugins {
		err = errors.Join(err, clone.Install(plugin))
	}
	return clone, err
}

// Command returns a pulumi command for the stack, not yet started. Nothing that the caller's
// environment says about Pulumi or the shim reaches it.
func (s *Stack) Command(args ...string) *exec.Cmd {
	words := slices.Concat(s.Wrapper, []string{filepath.Join(s.toolchain.Bin, string(s.CLI))}, args)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = s.path(projectDir)
	cmd.Env = append([]string{
		s.pathVariable(),
		"HOME=" + s.path(homeDir),
		// The bridge stores the path of an asset's temporary file, so clones share this directory.
		"TMPDIR=" + s.toolchain.Dir,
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
		cloud.DirVariable + "=" + s.Cloud.Dir,
	}, s.Env...)
	return cmd
}

// Tool returns a command for another program, not yet started, in the stack's project and environment. It finds
// the stack's CLI on PATH.
func (s *Stack) Tool(program string, args ...string) *exec.Cmd {
	cmd, pulumi := exec.Command(program, args...), s.Command()
	cliDir := filepath.Dir(filepath.Join(s.toolchain.Bin, string(s.CLI)))
	cmd.Dir = pulumi.Dir
	cmd.Env = slices.Concat(pulumi.Env, []string{s.pathVariable(cliDir)}, s.Env)
	return cmd
}

func (s *Stack) pathVariable(more ...string) string {
	dirs := slices.Concat(s.Path, more, []string{s.toolchain.Bin, os.Getenv("PATH")})
	return "PATH=" + strings.Join(dirs, string(os.PathListSeparator))
}

// Wrapped returns the same stack with another [Stack.Wrapper], or with none.
func (s *Stack) Wrapped(wrapper ...string) *Stack {
	wrapped := *s
	wrapped.Wrapper = wrapper
	return &wrapped
}

// Through returns the same stack, with Pulumi run by `stateshim run`.
func (s *Stack) Through(flags ...string) *Stack {
	return s.Wrapped(slices.Concat([]string{s.toolchain.Stateshim, "run"}, flags, []string{"--"})...)
}

// Checkpoint is the backend's file for a stack of the project.
func (s *Stack) Checkpoint(stack string) string {
	return s.path(backendDir, ".pulumi", "stacks", ProjectName, stack+".json")
}

// Fork adds stacks to the project, each with a copy of this one's state and settings. They share its cloud.
func (s *Stack) Fork(names ...string) error {
	state, stateErr := os.ReadFile(s.Checkpoint(stackName))
	settings, settingsErr := os.ReadFile(s.Settings(stackName))
	err := errors.Join(stateErr, settingsErr)
	for _, name := range names {
		var pairs []string
		for _, prefix := range []string{"urn:pulumi:", ProjectName + "-", ProjectName + "/"} {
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
