package host

import (
	"cmp"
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
	if s.protection != nil {
		return s.admitProtected(ctx, c)
	}
	variables, _, err := s.admitCall(ctx, c)
	return variables, err
}

// admitCall also returns the stack's state, if it has read that.
func (s *invocation) admitCall(ctx context.Context, c call) (variables []string, state *export.Export, err error) {
	if dir := c.getenv("PULUMI_HOME"); filepath.Clean(dir) != s.home.dir() {
		return allowDownloads(c.Env), nil, s.checkOwnHome(c)
	}
	if err := s.home.refresh(); err != nil {
		return nil, nil, err
	}
	plain := slices.Concat(s.home.realEnvironment(c.getenv("PATH")), allowDownloads(c.Env))
	if c.managesHome() {
		return plain, nil, nil
	}
	if !c.isOperation() && !s.protects(c) {
		return allowDownloads(c.Env), nil, nil
	}
	if err := s.checkProgramRoute(c); err != nil {
		return nil, nil, err
	}
	outside := routesOutsideHome(c)
	if err := s.checkBypasses(outside); err != nil {
		return nil, nil, err
	}
	if state, err = s.prepare(ctx, c, plain, outside); err != nil {
		return nil, nil, err
	}
	if !s.needsEveryProvider() {
		return allowDownloads(c.Env), state, nil // moves reach the resources of any provider
	}
	return nil, state, nil
}

// prepare installs the plugins that an operation needs, gives them stubs, and lists its moves. It returns
// the stack's state; nil if that was not needed or cannot be read.
func (s *invocation) prepare(ctx context.Context, c call, plain []string, outside []bypass) (*export.Export, error) {
	if _, err := s.home.adoptPlugins(); err != nil {
		return nil, err
	}
	if err := s.home.refresh(); err != nil {
		return nil, err
	}
	stack := c.stackNamed(c.stack)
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
	var read *export.Export
	if installing || moving || s.Planner == nil {
		// The stack may not exist yet, or not be chosen. Any real problem is the command's to report.
		read, _ = readState(ctx, stack)
		moving = moving && read != nil
	}
	state := cmp.Or(read, &export.Export{})
	if s.Planner == nil {
		s.exports.note(c, state)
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
		return nil, err
	}
	if err := s.checkBypasses(s.sourceProviders()); err != nil {
		return nil, err
	}
	if err := s.checkRulesHavePlugins(c, stored); err != nil {
		return nil, err
	}
	if moving {
		plan, err := s.programs.plan(state)
		if err != nil {
			return nil, err
		}
		if err := c.checkTakesAliases(plan); err != nil {
			return nil, err
		}
	}
	return read, nil
}

// checkRulesHavePlugins stops an update that has no preview, if a rule file covers no installed plugin. The engine
// cannot download one, so it would fail too late, after other providers' changes.
func (s *invocation) checkRulesHavePlugins(c call, stored []workspace.PluginDescriptor) error {
	if !c.runsProgram() {
		return nil // the plugins in state are all that it uses
	}
	s.ranProgram.Store(true)
	for _, file := range s.rulesWithNoPlugin() {
		inState := slices.ContainsFunc(stored, func(p workspace.PluginDescriptor) bool { return p.Name == file.set.Provider })
		if c.skipPreview && inState {
			problem, fix := file.lacksPlugin()
			return fmt.Errorf("%s, so nothing was changed. Run %s, or leave out --skip-preview", problem, fix)
		}
	}
	return nil
}

// warnOfRulesWithNoPlugin comes after the command, since only then is it known which packages are parameterized.
func (s *invocation) warnOfRulesWithNoPlugin() {
	for _, file := range s.rulesWithNoPlugin() {
		if _, wasServed := s.parameterized.Load(file.set.Provider); s.ranProgram.Load() && !wasServed {
			problem, fix := file.lacksPlugin()
			s.warn("%s. Run %s", problem, fix)
		}
	}
}

// helperVariables are for the Pulumi commands that a run makes on its own.
var helperVariables = []string{"PULUMI_SKIP_UPDATE_CHECK=true", "PULUMI_OPTION_CWD=."}

// stackNamed reaches a stack as the command does.
func (c call) stackNamed(name string) pulumicli.Stack {
	return pulumicli.Stack{Name: name, CLI: c.CLI, Dir: c.Dir, Env: slices.Concat(c.Env, helperVariables)}
}
