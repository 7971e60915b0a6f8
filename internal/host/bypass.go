package host

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// A bypass is a provider that the engine reaches without a stub.
type bypass struct {
	name, version string // the version may be unknown
	cause, fix    string
	fixToProtect  string // if fix is only for rules
}

// checkBypasses warns of each provider that bypasses the shim. If a rule file is for one, or the run
// protects, it returns an error.
func (s *invocation) checkBypasses(bypasses []bypass) error {
	var err error
	for _, b := range bypasses {
		concerned := slices.IndexFunc(s.Rules, func(file RuleFile) bool { return file.mayCover(b.name, b.version) })
		switch {
		case s.Protect:
			err = errors.Join(err, cannotProtect(b.cause, cmp.Or(b.fixToProtect, b.fix)))
		case concerned >= 0:
			err = errors.Join(err, fmt.Errorf("cannot apply %s: %s. %s", s.Rules[concerned].name, b.cause, b.fix))
		default:
			s.warn("%s, so the shim is not in front of it", b.cause)
		}
	}
	return err
}

// routesOutsideHome returns the providers that the engine finds before it looks in PULUMI_HOME.
func routesOutsideHome(c call) []bypass {
	var found []bypass
	for attached := range strings.SplitSeq(c.getenv("PULUMI_DEBUG_PROVIDERS"), ",") {
		if name, _, ok := strings.Cut(strings.TrimSpace(attached), ":"); ok {
			found = append(found, bypass{
				name:  name,
				cause: fmt.Sprintf("provider %s is attached with PULUMI_DEBUG_PROVIDERS", name),
				fix:   "Take it out of that variable",
			})
		}
	}
	project := projectFile(c.Dir)
	for _, name := range providersWithPaths(project) {
		found = append(found, bypass{
			name:  name,
			cause: fmt.Sprintf("%s gives provider %s a path of its own", project, name),
			fix:   "Remove that entry, and put the binary on PATH",
		})
	}
	return found
}

// projectFile is empty outside a project.
func projectFile(dir string) string {
	path, _ := workspace.DetectProjectPathFrom(dir) // the CLI will say what is wrong
	return path
}

func providersWithPaths(projectFile string) []string {
	// A large YAML program is slow to load, and seldom has these keys.
	text, _ := os.ReadFile(projectFile)
	if !bytes.Contains(text, []byte("plugins")) && !bytes.Contains(text, []byte("packages")) {
		return nil
	}
	project, err := workspace.LoadProject(projectFile)
	if err != nil {
		return nil // the CLI will say why
	}
	var names []string
	if project.Plugins != nil {
		for _, provider := range project.Plugins.Providers {
			names = append(names, provider.Name)
		}
	}
	packages := project.GetPackageSpecs()
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		if source := packages[name].Source; filepath.IsAbs(source) || strings.HasPrefix(source, ".") {
			names = append(names, name)
		}
	}
	return names
}

func (s *invocation) sourceProviders() []bypass {
	_, sources := s.home.providers()
	var found []bypass
	for _, p := range sources {
		found = append(found, bypass{
			name: p.Name, version: p.Version,
			cause:        fmt.Sprintf("provider %s in %s is not a binary", p.Name, p.Path),
			fix:          "Install a binary of it, or apply the rules to an export with `stateshim migrate`",
			fixToProtect: "Install a binary of it, or remove it with `pulumi plugin rm` if the stack does not use it",
		})
	}
	return found
}

func lateProviders(plugins []stub.Plugin) []bypass {
	var found []bypass
	for _, p := range plugins {
		found = append(found, bypass{
			name: p.Name, version: p.Version,
			cause: fmt.Sprintf("provider %s %s was installed during the run", p.Name, p.Version),
			fix:   "Check the stack, and run the command again",
		})
	}
	return found
}

func (s *invocation) rulesWithNoPlugin() []RuleFile {
	stubbed, _ := s.home.providers()
	return slices.DeleteFunc(slices.Clone(s.Rules), func(file RuleFile) bool {
		return slices.ContainsFunc(stubbed, func(p stub.Plugin) bool { return file.mayCover(p.Name, p.Version) })
	})
}

// checkOwnHome judges a command that a script has given another PULUMI_HOME, whose plugins have no stubs.
func (s *invocation) checkOwnHome(c call) error {
	const cause = "the command sets its own PULUMI_HOME"
	switch {
	case s.protects(c):
		return cannotProtect(cause, "Set that variable for `stateshim run` instead")
	case !c.isOperation():
		return nil
	case len(s.Rules) > 0:
		return fmt.Errorf("cannot apply %s: %s. Set that variable for `stateshim run` instead", s.Rules[0].name, cause)
	}
	s.warn("%s, so the shim is not in front of the providers there", cause)
	return s.checkProgramRoute(c)
}

// checkProgramRoute stops a program that would not get its aliases.
func (s *invocation) checkProgramRoute(c call) error {
	switch {
	case s.Moves == nil || !c.runsProgram():
		return nil
	case c.inline:
		return errors.New("cannot apply the moves: an inline program has no language host to stand in front of. " +
			"Use `stateshim mv`")
	case cmdutil.IsTruthy(c.getenv("PULUMI_IGNORE_AMBIENT_PLUGINS")):
		return errors.New("cannot apply the moves: PULUMI_IGNORE_AMBIENT_PLUGINS hides the language host's stub. " +
			"Unset it, or use `stateshim mv`")
	}
	return nil
}
