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

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/stub"
)

// A Bypass is a provider that the engine reaches without a stub.
type Bypass struct {
	// Name is empty if that holds for all providers. The version may be unknown.
	Name, Version string
	Cause, Fix    string
}

var ownHome = Bypass{Cause: "the command sets its own PULUMI_HOME", Fix: "Set that variable for `stateshim run` instead"}

// checkBypasses warns of each one that no interceptor refuses.
func (s *invocation) checkBypasses(bypasses []Bypass) (all error) {
	for _, b := range bypasses {
		var refusal error
		for _, i := range s.Interceptors {
			refusal = cmp.Or(i.Bypassed(b), refusal)
		}
		switch {
		case refusal != nil:
			all = errors.Join(all, refusal)
		case b.Name == "":
			s.Warn("%s, so the shim is not in front of the providers there", b.Cause)
		default:
			s.Warn("%s, so the shim is not in front of it", b.Cause)
		}
	}
	return all
}

// RoutesOutsideHome returns the providers that the engine finds before it looks in PULUMI_HOME.
func RoutesOutsideHome(c call.Call) []Bypass {
	var found []Bypass
	for attached := range strings.SplitSeq(c.Getenv("PULUMI_DEBUG_PROVIDERS"), ",") {
		if name, _, ok := strings.Cut(strings.TrimSpace(attached), ":"); ok {
			found = append(found, Bypass{
				Name:  name,
				Cause: fmt.Sprintf("provider %s is attached with PULUMI_DEBUG_PROVIDERS", name),
				Fix:   "Take it out of that variable",
			})
		}
	}
	project := projectFile(c.Dir)
	for _, name := range providersWithPaths(project) {
		found = append(found, Bypass{
			Name:  name,
			Cause: fmt.Sprintf("%s gives provider %s a path of its own", project, name),
			Fix:   "Remove that entry, and put the binary on PATH",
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

func (s *invocation) sourceProviders() []Bypass {
	_, sources := s.home.Providers()
	var found []Bypass
	for _, p := range sources {
		found = append(found, Bypass{
			Name: p.Name, Version: p.Version,
			Cause: fmt.Sprintf("provider %s in %s is not a binary", p.Name, p.Path),
			Fix:   "Install a binary of it, or remove it with `pulumi plugin rm` if the stack does not use it",
		})
	}
	return found
}

func lateProviders(plugins []stub.Plugin) []Bypass {
	var found []Bypass
	for _, p := range plugins {
		found = append(found, Bypass{
			Name: p.Name, Version: p.Version,
			Cause: fmt.Sprintf("provider %s %s was installed during the run", p.Name, p.Version),
			Fix:   "Check the stack, and run the command again",
		})
	}
	return found
}
