package framework

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	pfresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/upgrader/bridge"
)

func (r *upstream) Sources(ctx context.Context) (types []valueshim.Type) {
	movable, ok := r.provider.implementation(ctx, r.name).(pfresource.ResourceWithMoveState)
	if !ok {
		return nil
	}
	for _, mover := range movable.MoveState(ctx) {
		var source valueshim.Type
		if mover.SourceSchema != nil {
			source = valueshim.FromTType(mover.SourceSchema.Type().TerraformType(ctx))
		}
		types = append(types, source)
	}
	return types
}

func (r *upstream) Move(
	ctx context.Context, former tokens.Type, raw json.RawMessage, version int,
) (moved bridge.Upgraded, err error) {
	for _, name := range upstreamNames(former, r) {
		if moved, err = r.move(ctx, name, raw, version); moved != nil || err != nil {
			break
		}
	}
	return moved, err
}

// upstreamNames gives the Terraform name of a former type. For one that the provider no longer has, these are the
// names that the bridge would have given that token to.
func upstreamNames(former tokens.Type, target *upstream) []string {
	for name, info := range target.provider.info.Resources {
		if info != nil && info.Tok == former {
			return []string{name}
		}
	}
	prefix, _, _ := strings.Cut(target.name, "_")
	parts := strings.Split(string(former), ":")
	module, _, _ := strings.Cut(parts[1], "/")
	name := strings.TrimPrefix(bridgestate.Snake(parts[2]), "_")
	names := []string{prefix + "_" + strings.ToLower(module) + "_" + name, prefix + "_" + name}
	if module == "index" {
		names = names[1:]
	}
	// A name that is in use belongs to another type.
	return slices.DeleteFunc(names, func(name string) bool { return target.provider.info.Resources[name] != nil })
}

// move returns nil if no mover takes the source.
func (r *upstream) move(
	ctx context.Context, source string, raw json.RawMessage, version int,
) (bridge.Upgraded, error) {
	server, err := r.provider.Server(ctx)
	if err != nil {
		return nil, err
	}
	info := r.provider.info
	resp, err := server.MoveResourceState(ctx, &tfprotov6.MoveResourceStateRequest{
		SourceProviderAddress: "registry.terraform.io/" + strings.ToLower(info.GetGitHubOrg()) + "/" + info.Name,
		SourceTypeName:        source,
		SourceSchemaVersion:   int64(version),
		SourceState:           &tfprotov6.RawState{JSON: raw},
		TargetTypeName:        r.name,
	})
	if err != nil {
		return nil, err
	}
	// The framework has no other way to say that every mover passed.
	if slices.ContainsFunc(resp.Diagnostics, func(d *tfprotov6.Diagnostic) bool {
		return strings.Contains(d.Detail, "does not include support for the given source resource")
	}) {
		return nil, nil
	}
	return r.result(ctx, resp.TargetState, resp.Diagnostics)
}
