package synthetic

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Type is the Terraform type of current state, which is the same for every kind.
func (r *Resource) Type(ctx context.Context) tftypes.Type {
	return r.upstream(true).Resources[0].FrameworkSchema().Type().TerraformType(ctx)
}

// UpgradeResourceState asks the Terraform provider itself, with no bridge involved.
func (r *Resource) UpgradeResourceState(ctx context.Context, kind Kind, version int, state []byte) (tftypes.Value, error) {
	if kind.Framework {
		resp, err := providerserver.NewProtocol6(r.upstream(true).Framework())().UpgradeResourceState(ctx,
			&tfprotov6.UpgradeResourceStateRequest{TypeName: TypeName, Version: int64(version), RawState: &tfprotov6.RawState{JSON: state}})
		if err == nil && len(resp.Diagnostics) > 0 {
			err = errors.New(resp.Diagnostics[0].Summary + ": " + resp.Diagnostics[0].Detail)
		}
		if err != nil {
			return tftypes.Value{}, err
		}
		return resp.UpgradedState.Unmarshal(r.Type(ctx))
	}
	resp, err := r.upstream(false).SDKv2().GRPCProvider().UpgradeResourceState(ctx,
		&tfprotov5.UpgradeResourceStateRequest{TypeName: TypeName, Version: int64(version), RawState: &tfprotov5.RawState{JSON: state}})
	if err == nil && len(resp.Diagnostics) > 0 {
		err = errors.New(resp.Diagnostics[0].Summary + ": " + resp.Diagnostics[0].Detail)
	}
	if err != nil {
		return tftypes.Value{}, err
	}
	return resp.UpgradedState.Unmarshal(r.Type(ctx))
}
