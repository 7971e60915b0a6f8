package fix

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/migrate"
)

func (o Options) factsOf(ctx context.Context, h hop) (*facts.Package, error) {
	old, err := o.schemaOf(ctx, h.oldPkg)
	if err != nil {
		return nil, fmt.Errorf("cannot get the schema of %s %s: %w", h.from.Name, h.from.Version, err)
	}
	now, err := o.schemaOf(ctx, h.newPkg)
	if err != nil {
		return nil, fmt.Errorf("cannot get the schema of %s %s: %w", h.to.Name, h.to.Version, err)
	}

	var sets []migrate.Set
	for _, file := range o.Rules {
		if set, covers := file.For(h.to.Name, h.to.Version); covers {
			sets = append(sets, set)
		}
	}
	rules, err := ruleset.New(sets...)
	if err == nil {
		err = pschema.Check(now, rules)
	}
	return facts.New(old, now, rules), err
}

// schemaOf starts a plugin and never configures it. A missing one is installed, as Pulumi would do.
func (o Options) schemaOf(ctx context.Context, pkg workspace.PackageDescriptor) (*schema.PackageSpec, error) {
	if !workspace.HasPlugin(pkg.PluginDescriptor) {
		if env.DisableAutomaticPluginAcquisition.Value() {
			return nil, fmt.Errorf("run `pulumi plugin install resource %s %s` first", pkg.Name, pkg.Version)
		}
		if err := o.Stack.InstallPlugin(ctx, pkg.PluginDescriptor); err != nil {
			return nil, err
		}
	}
	plugin, err := host.StartFormer(ctx, pkg)
	if err != nil {
		return nil, err
	}
	defer plugin.Close()

	req := &pulumirpc.GetSchemaRequest{}
	if pkg.Parameterization != nil {
		req.SubpackageName = pkg.Parameterization.Name
		req.SubpackageVersion = pkg.Parameterization.Version.String()
	}
	resp, err := plugin.Provider.GetSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	return pschema.Parse([]byte(resp.GetSchema()))
}
