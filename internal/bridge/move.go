package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	pfresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/value"
)

// move runs the Plugin Framework's MoveState on state that a former type wrote. It returns nil if the state is the
// type's own, or if upstream moves none of its former types.
//
// After an alias no call says which type wrote the state, so its attributes must show it. Moved state has only the
// type's own, and is never moved again.
func (u *Upgrader) move(
	ctx context.Context, res *upstream, stored, state resource.PropertyMap,
) (resource.PropertyMap, error) {
	formerly := migration.Formerly(ctx)
	r, isFramework := res.framework.(*frameworkResource)
	if !isFramework || len(formerly) == 0 {
		return nil, nil
	}
	movable, ok := r.provider.implementation(ctx, r.name).(pfresource.ResourceWithMoveState)
	version, err := bridgestate.Version(state)
	if !ok || err != nil || !res.isForeign(state, res.writtenType(ctx, version), version) {
		return nil, err
	}
	for _, former := range formerly {
		for _, written := range u.sourceTypes(ctx, former, version, movable) {
			// The framework drops what a mover's schema lacks, without a word.
			if written != nil && !res.hasAll(state, written) {
				continue
			}
			raw, err := rawState(stored, state, res.shape, written, true)
			if err != nil {
				return nil, err
			}
			for _, name := range upstreamNames(former, r) {
				moved, err := r.move(ctx, name, raw, version)
				if err != nil {
					return nil, fmt.Errorf("the provider's move from %s failed: %w", former, err)
				}
				if moved != nil {
					return res.present(ctx, state, moved)
				}
			}
		}
	}
	return nil, nil
}

// isForeign reports whether state has a value that the type has no place for, now or at the stored version.
func (res *upstream) isForeign(state resource.PropertyMap, written valueshim.Type, version int) bool {
	if version < res.version && written == nil {
		return false // its own upgrader may know the value
	}
	for key, v := range state {
		if bridgestate.IsReserved(key) || key == bridgestate.IDKey || value.IsBlank(v) {
			continue
		}
		field := res.shape.field(key)
		fitsNow := field != nil && field.fits(v)
		if !fitsNow && (version >= res.version || !res.hasAll(resource.PropertyMap{key: v}, written)) {
			return true
		}
	}
	return false
}

// hasAll reports whether an upstream type has an attribute for every value in state.
func (res *upstream) hasAll(state resource.PropertyMap, written valueshim.Type) bool {
	for key, v := range state {
		_, has := written.AttributeType(attributeName(key, res.shape, written))
		if !has && !bridgestate.IsReserved(key) && key != bridgestate.IDKey && !value.IsBlank(v) {
			return false
		}
	}
	return true
}

// sourceTypes lists the types that a former type's state may have been written in. nil stands for one that upstream
// does not tell.
func (u *Upgrader) sourceTypes(
	ctx context.Context, former tokens.Type, version int, movable pfresource.ResourceWithMoveState,
) []valueshim.Type {
	if source := u.lookup(former); source != nil {
		return []valueshim.Type{source.writtenType(ctx, version)}
	}
	var types []valueshim.Type
	movers := movable.MoveState(ctx)
	for _, mover := range movers {
		if mover.SourceSchema != nil {
			types = append(types, valueshim.FromTType(mover.SourceSchema.Type().TerraformType(ctx)))
		}
	}
	if len(types) < len(movers) {
		types = append(types, nil)
	}
	return types
}

// upstreamNames gives the Terraform name of a former type. For one that the provider no longer has, these are the
// names that the bridge would have given that token to.
func upstreamNames(former tokens.Type, target *frameworkResource) []string {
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
func (r *frameworkResource) move(ctx context.Context, source string, raw attributes, version int) (upgraded, error) {
	server, err := r.provider.Server(ctx)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(raw)
	if err != nil {
		return nil, err
	}
	info := r.provider.info
	resp, err := server.MoveResourceState(ctx, &tfprotov6.MoveResourceStateRequest{
		SourceProviderAddress: "registry.terraform.io/" + strings.ToLower(info.GetGitHubOrg()) + "/" + info.Name,
		SourceTypeName:        source,
		SourceSchemaVersion:   int64(version),
		SourceState:           &tfprotov6.RawState{JSON: text},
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
