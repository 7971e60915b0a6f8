package native

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Base is the plugin name to install the provider under when it is to be parameterized.
const Base = "base"

// Parameterize makes the provider the package and release that the engine names.
func (p *Provider) Parameterize(_ context.Context, req *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error) {
	if p.parameterization == nil {
		p.parameterization = &schema.ParameterizationSpec{BaseProvider: schema.BaseProviderSpec{Name: Base, Version: p.Version}}
	}
	p.Name, p.Version, p.parameterization.Parameter = req.GetValue().GetName(), req.GetValue().GetVersion(), req.GetValue().GetValue()
	return &pulumirpc.ParameterizeResponse{Name: p.Name, Version: p.Version}, nil
}
