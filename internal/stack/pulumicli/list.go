package pulumicli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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

// ErrOrganizations means that projects of one name are in several organizations, and that nothing says which is meant.
var ErrOrganizations = errors.New("several organizations have a project of this name; " +
	"choose one with `pulumi stack select`, or name the stacks with --stack")

// List names the stacks that the backend has for the project, in the organization of the selected stack.
func (s Stack) List(ctx context.Context) (names []string, err error) {
	var said bytes.Buffer
	s.Stderr = &said
	text, err := s.pulumi(ctx, "stack", "ls", "--json").Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", failed("stack ls", err), bytes.TrimSpace(said.Bytes()))
	}
	type summary struct {
		Name    string
		Current bool
	}
	var stacks []summary
	if err := json.Unmarshal(text, &stacks); err != nil {
		return nil, fmt.Errorf("reading the output of `pulumi stack ls --json`: %w", err)
	}
	// A name in the default organization has no prefix.
	selected := slices.IndexFunc(stacks, func(stack summary) bool { return stack.Current })
	for _, stack := range stacks {
		switch {
		case path.Dir(stack.Name) == path.Dir(stacks[max(selected, 0)].Name):
			names = append(names, stack.Name)
		case selected < 0:
			return nil, ErrOrganizations
		}
	}
	return names, nil
}

// selfManaged is the only organization of a self-managed backend.
const selfManaged = "organization"

// BesideSelected puts short names into the selected stack's organization. With no selection they stay in the default one.
func (s Stack) BesideSelected(ctx context.Context, short []string) (names []string) {
	selected, err := s.Selected(ctx)
	organization, _, isQualified := strings.Cut(selected, "/")
	if err != nil || !isQualified || organization == selfManaged {
		return short
	}
	for _, name := range short {
		names = append(names, path.Join(organization, name))
	}
	return names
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
	settings.HasFile = err == nil
	settings.HasConfig = configKey.Match(text)
	return settings, nil
}

var configKey = regexp.MustCompile(`\b(config|environment)"?\s*:`)
