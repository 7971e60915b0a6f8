package pulumicli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// Project loads the project in the stack's folder, and gives its file too.
func (s Stack) Project() (project *workspace.Project, file string, err error) {
	dir, err := filepath.Abs(s.Dir)
	if err == nil {
		file, err = workspace.DetectProjectPathFrom(dir)
	}
	if err != nil {
		return nil, "", err
	}
	project, err = workspace.LoadProject(file)
	return project, file, err
}

// List names the stacks that the backend has for the project.
func (s Stack) List(ctx context.Context) (names []string, err error) {
	var said bytes.Buffer
	s.Stderr = &said
	text, err := s.pulumi(ctx, "stack", "ls", "--json").Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", failed("stack ls", err), bytes.TrimSpace(said.Bytes()))
	}
	var stacks []struct{ Name string }
	if err := json.Unmarshal(text, &stacks); err != nil {
		return nil, fmt.Errorf("reading the output of `pulumi stack ls --json`: %w", err)
	}
	for _, stack := range stacks {
		names = append(names, stack.Name)
	}
	return names, nil
}

// Configured names the stacks that have a settings file in that project. It asks no backend.
func (s Stack) Configured() (names []string, err error) {
	project, path, err := s.Project()
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(filepath.Join(filepath.Dir(path), project.StackConfigDir))
	for _, file := range files {
		rest, isPulumis := strings.CutPrefix(file.Name(), workspace.ProjectFile+".")
		name, isSettings := strings.CutSuffix(rest, filepath.Ext(path))
		if isPulumis && isSettings && !strings.HasSuffix(name, "."+workspace.DeploymentSuffix) {
			names = append(names, name)
		}
	}
	return names, err
}

// Settings is what a checkout says of a stack's config.
type Settings struct {
	// HasFile is true also for the file that a preview creates, which has only the stack's encryption.
	HasFile, HasConfig bool
	// ProjectKeys has the keys that the project itself declares.
	ProjectKeys []string
}

// Settings reads the project and the stack's file. It asks no backend.
func (s Stack) Settings() (settings Settings, err error) {
	project, projectPath, err := s.Project()
	if err != nil {
		return settings, err
	}
	for key := range project.Config {
		if !strings.Contains(key, ":") {
			key = string(project.Name) + ":" + key
		}
		settings.ProjectKeys = append(settings.ProjectKeys, key)
	}
	name := workspace.ProjectFile + "." + path.Base(s.Name) + filepath.Ext(projectPath)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(projectPath), project.StackConfigDir, name))
	settings.HasFile, settings.HasConfig = err == nil, configKey.Match(text)
	return settings, nil
}

var configKey = regexp.MustCompile(`\b(config|environment)"?\s*:`)
