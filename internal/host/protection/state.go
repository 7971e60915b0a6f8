package protection

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/home"
	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// newCommand takes the state from before the command, or nil if that could not be read.
func (i *interceptor) newCommand(c call.Call, state *export.Export) *protect.Command {
	previewOnly := c.Command == "preview" || c.PreviewOnly
	readState := func(urn resource.URN) (read protect.State, err error) {
		// A command that no stub announced has not been checked yet.
		if outside := host.RoutesOutsideHome(c); len(outside) > 0 {
			return read, i.Bypassed(outside[0])
		}
		if state == nil {
			if state, err = stateOf(c, urn); err != nil {
				return read, fmt.Errorf("--protect cannot read the stack: %w", err)
			}
		}
		return i.decode(c, state)
	}
	return &protect.Command{
		Run: &i.run, ReadState: readState, Replace: c.Replace, Target: c.Target, Exclude: c.Exclude,
		Destroys: c.Command == "destroy", Updates: c.Command == "up" || c.Command == "watch",
		PreviewOnly: previewOnly, PreviewsFirst: c.Command == "up" && !c.SkipPreview && !previewOnly,
	}
}

// stateOf reads the stack that a running command works on. Its flags may not say which one that is.
func stateOf(c call.Call, urn resource.URN) (state *export.Export, err error) {
	if urn == "" {
		return c.StackNamed(c.Stack).State(context.Background())
	}
	for _, name := range []string{c.Stack, cmp.Or(c.Stack, string(urn.Stack()))} {
		if state, err = c.StackNamed(name).State(context.Background()); err != nil {
			continue
		}
		if len(state.Resources) == 0 || state.Resources[0].URN().Stack() == urn.Stack() {
			return state, nil
		}
		err = fmt.Errorf("the export is not of stack %s; give the command --stack", urn.Stack())
	}
	return nil, err
}

func (i *interceptor) decode(c call.Call, state *export.Export) (read protect.State, err error) {
	if i.moves != nil && c.RunsProgram() {
		if plan, err := moves.NewPlan(state, *i.moves); err == nil { // else no program gets to run
			read.Moved = plan.URNs()
		}
	}
	for _, r := range state.Resources {
		if err := checkDynamic(c, r.Type()); err != nil {
			return read, err
		}
		header, err := r.Header()
		if err != nil {
			return read, err
		}
		read.Resources = append(read.Resources, header)
	}
	return read, nil
}

// checkDynamic fails for a dynamic provider that the command would not find as a stub. Those are only on PATH.
func checkDynamic(c call.Call, token tokens.Type) error {
	if !providers.IsProviderType(token) || !home.IsDynamic(string(providers.GetProviderPackage(token))) {
		return nil
	}
	if cmdutil.IsTruthy(c.Getenv("PULUMI_IGNORE_AMBIENT_PLUGINS")) {
		return cannotProtect("PULUMI_IGNORE_AMBIENT_PLUGINS hides the stub of a dynamic provider", "Unset it")
	}
	binary := "pulumi-resource-" + string(providers.GetProviderPackage(token))
	if !stub.IsInstalledAt(home.LookPath(binary, c.Getenv("PATH"))) {
		return cannotProtect("the command's PATH does not lead to the stub of a dynamic provider",
			"Set PATH for `stateshim run` instead")
	}
	return nil
}
