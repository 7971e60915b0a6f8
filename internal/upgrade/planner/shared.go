package planner

import (
	"context"
	"sync/atomic"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/once"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/upgrader/released"
)

// Shared is what the planners of one command have in common. The zero value is ready for use.
type Shared struct {
	// Tried counts resources, for the progress line.
	Tried atomic.Int64

	// A schema can take hundreds of megabytes, and a stack can have a provider for each region.
	schemas  once.Map[host.Package, schema.PackageSpec]
	mappings once.Map[host.Package, released.Mapping]
}

// schemaOf is nil for a provider that has none.
func (s *Shared) schemaOf(pkg host.Package, provider pulumirpc.ResourceProviderServer) *schema.PackageSpec {
	return s.schemas.Get(pkg, func() *schema.PackageSpec {
		resp, _ := provider.GetSchema(context.Background(), &pulumirpc.GetSchemaRequest{})
		spec, _ := pschema.Parse([]byte(resp.GetSchema()))
		return spec
	})
}

func (s *Shared) shareMapping(u *released.Upgrader, pkg func() host.Package) {
	u.Share = func(load func() *released.Mapping) *released.Mapping { return s.mappings.Get(pkg(), load) }
}
