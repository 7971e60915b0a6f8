package host

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// A plugin that the engine downloads has no stub, so rules and moves turn those downloads off. Pulumi ignores the
// letter case of the value, so this spelling tells the run's setting from the user's. The user's setting also stops
// the run's own downloads.
const (
	noDownloadsVariable = "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION"
	setByRun            = "tRUE"
)

func userForbidsDownloads(env []string) bool {
	value := lookup(env, noDownloadsVariable)
	return value != setByRun && cmdutil.IsTruthy(value)
}

// allowDownloads undoes the run's setting.
func allowDownloads(env []string) []string {
	if userForbidsDownloads(env) {
		return nil
	}
	return []string{noDownloadsVariable + "=false"}
}

// admit prepares for one Pulumi command, or stops it. It returns the variables to set for it.
func (s *invocation) admit(ctx context.Context, raw stub.Call) ([]string, error) {
	c := parseCall(raw)
	if dir := c.getenv("PULUMI_HOME"); filepath.Clean(dir) != s.home.dir() {
		return allowDownloads(c.Env), s.checkOwnHome(c)
	}
	if err := s.home.refresh(); err != nil {
		return nil, err
	}
	plain := slices.Concat(s.home.realEnvironment(c.getenv("PATH")), allowDownloads(c.Env))
	if c.managesHome() {
		return plain, nil
	}
	if !c.isOperation() {
		return allowDownloads(c.Env), nil
	}
	if err := s.checkProgramRoute(c); err != nil {
		return nil, err
	}
	outside := routesOutsideHome(c)
	if err := s.checkBypasses(outside); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, c, plain, outside); err != nil {
		return nil, err
	}
	if !s.needsEveryProvider() {
		return allowDownloads(c.Env), nil // moves reach the resources of any provider
	}
	return nil, nil
}

// prepare installs the plugins that an operation needs, gives them stubs, and lists its moves.
func (s *invocation) prepare(ctx context.Context, c call, plain []string, outside []bypass) error {
	if _, err := s.home.adoptPlugins(); err != nil {
		return err
	}
	if err := s.home.refresh(); err != nil {
		return err
	}
	stack := pulumicli.Stack{Name: c.stack, CLI: c.CLI, Dir: c.Dir, Env: slices.Concat(c.Env, helperVariables)}
	installer := stack
	installer.Env, installer.Stderr = slices.Concat(stack.Env, plain), s.Stderr
	installing := !userForbidsDownloads(c.Env)
	moving := s.Moves != nil && c.runsProgram()

	var program sync.WaitGroup
	if installing && c.runsProgram() && !c.inline && projectFile(c.Dir) != "" {
		program.Go(func() {
			if err := installer.InstallProgramPlugins(ctx); err != nil {
				s.warn("cannot install all of the program's plugins: %v", err)
			}
		})
	}
	state := &export.Export{}
	if installing || moving || c.skipPreview && len(s.rulesWithNoPlugin()) > 0 {
		// The stack may not exist yet, or not be chosen. Any real problem is the command's to report.
		if read, err := readState(ctx, stack); err == nil {
			state = read
		} else {
			moving = false
		}
	}
	program.Wait()

	stored, err := pluginsOf(state)
	if err == nil && installing {
		foundElsewhere := func(p workspace.PluginDescriptor) bool {
			return slices.ContainsFunc(outside, func(b bypass) bool { return b.name == p.Name })
		}
		err = installMissing(ctx, installer, slices.DeleteFunc(slices.Clone(stored), foundElsewhere))
	}
	if err != nil {
		s.warn("%v", err)
	}
	if err := errors.Join(ctx.Err(), s.home.refresh()); err != nil {
		return err
	}
	if err := s.checkBypasses(s.sourceProviders()); err != nil {
		return err
	}
	if err := s.checkRulesHavePlugins(c, stored); err != nil {
		return err
	}
	if moving {
		_, err := s.programs.plan(state)
		return err
	}
	return nil
}

// checkRulesHavePlugins reports each rule file that covers no installed plugin. The engine cannot download
// one, so a preview would fail. Without a preview it would fail too late, after other providers' changes.
func (s *invocation) checkRulesHavePlugins(c call, stored []workspace.PluginDescriptor) error {
	if !c.runsProgram() {
		return nil // the plugins in state are all that it uses
	}
	for _, file := range s.rulesWithNoPlugin() {
		name := file.set.Provider
		problem := fmt.Sprintf("%s is for %s %s and later, and no such plugin is installed",
			file.name, name, file.since)
		fix := fmt.Sprintf("`pulumi plugin install resource %s VERSION`", name)
		inState := slices.ContainsFunc(stored, func(p workspace.PluginDescriptor) bool { return p.Name == name })
		if c.skipPreview && inState {
			return fmt.Errorf("%s, so nothing was changed. Run %s, or leave out --skip-preview", problem, fix)
		}
		s.warn("%s. Unless it is a parameterized package, run %s", problem, fix)
	}
	return nil
}

// helperVariables are for the Pulumi commands that a run makes on its own.
var helperVariables = []string{"PULUMI_SKIP_UPDATE_CHECK=true", "PULUMI_OPTION_CWD=."}
