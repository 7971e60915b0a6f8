package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// usualOptions are the flags that PULUMI_OPTION_* may set. Any other could make a preview read the cloud,
// cover only a part of the stack, or print secrets.
var usualOptions = []string{"STACK", "CONFIG", "CONFIG_PATH", "CONFIG_FILE", "PARALLEL", "POLICY_PACK", "POLICY_PACK_CONFIG"}

// unwantedVariables change what a preview asks a provider, or how it prints.
var unwantedVariables = []string{"PULUMI_ENABLE_LEGACY_DIFF", "PULUMI_ENABLE_STREAMING_JSON_PREVIEW"}

// Tidied is the way to a project's stacks without the variables that must not reach Pulumi.
func Tidied(project pulumicli.Stack) (pulumicli.Stack, error) {
	environment := project.Environ()
	if strings.Contains(strings.ToLower(call.Lookup(environment, "STATESHIM_DISABLE")), "migrate") {
		return pulumicli.Stack{}, errors.New("STATESHIM_DISABLE turns off migrating; unset it")
	}
	if cmdutil.IsTruthy(call.Lookup(environment, "PULUMI_IGNORE_AMBIENT_PLUGINS")) {
		return pulumicli.Stack{}, errors.New(
			"PULUMI_IGNORE_AMBIENT_PLUGINS keeps stateshim from showing the program new IDs; unset it")
	}
	kept := slices.DeleteFunc(environment, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		option, isOption := strings.CutPrefix(name, "PULUMI_OPTION_")
		return isOption && !slices.Contains(usualOptions, option) || slices.Contains(unwantedVariables, name)
	})
	project.Env = append(kept, "PULUMI_SKIP_UPDATE_CHECK=true")
	if launch := project.Launch; launch != nil {
		project.Launch = func(ctx context.Context) (pulumicli.Launch, error) {
			launched, err := launch(ctx)
			launched.Stack, _ = Tidied(launched.Stack) // the program has passed above
			return launched, err
		}
	}
	return project, nil
}

// oldestCLI is the oldest that is tested.
var oldestCLI = semver.MustParse("3.246.0")

// CheckCLI fails if Pulumi is missing or too old.
func CheckCLI(ctx context.Context, project pulumicli.Stack) error {
	version, err := project.Version(ctx)
	if err == nil && version.LT(oldestCLI) {
		return fmt.Errorf("this is Pulumi v%s, and `stateshim upgrade` needs v%s or later; "+
			"upgrade Pulumi, or use `stateshim run`", version, oldestCLI)
	}
	return err
}

// buildsInPlace has the runtimes whose builds of one project collide.
var buildsInPlace = []string{"dotnet", "java"}

// DefaultJobs is how many of a project's stacks can be worked on at a time.
func DefaultJobs(project pulumicli.Stack) int {
	if loaded, _, err := project.Project(); err == nil && slices.Contains(buildsInPlace, loaded.Runtime.Name()) {
		return 1
	}
	return 4
}

// ListStacks names the project's stacks, sorted. With an error it may still return some.
func ListStacks(ctx context.Context, project pulumicli.Stack) ([]string, error) {
	names, err := project.List(ctx)
	if err == nil && len(names) == 0 {
		return nil, errors.New("the backend has no stack for this project; check `pulumi whoami --verbose`")
	}
	if err != nil && !errors.Is(err, pulumicli.ErrOrganizations) {
		// A self-managed backend lists no stack if it cannot read one, and that must not stop the others.
		if names, _ = project.Configured(); len(names) > 0 {
			names = project.BesideSelected(ctx, names)
			err = fmt.Errorf("only the stacks that have a settings file were tried, because %w", err)
		}
	}
	slices.Sort(names)
	return names, err
}
