package engine

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// Automate selects the stack through the Automation API, for an inline Go program.
func (s *Stack) Automate(ctx context.Context) (auto.Stack, error) {
	cli, err := auto.NewPulumiCommand(&auto.PulumiCommandOptions{Root: filepath.Dir(s.toolchain.Bin)})
	if err != nil {
		return auto.Stack{}, err
	}
	cmd, env := s.Command(), map[string]string{}
	for _, entry := range cmd.Env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	project := workspace.Project{Name: ProjectName, Runtime: workspace.NewProjectRuntimeInfo("go", nil)}
	space, err := auto.NewLocalWorkspace(ctx, auto.Pulumi(cli), auto.WorkDir(cmd.Dir), auto.EnvVars(env), auto.Project(project))
	if err != nil {
		return auto.Stack{}, err
	}
	return auto.SelectStack(ctx, stackName, space)
}
