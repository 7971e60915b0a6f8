package bridge

import (
	"context"
	"encoding/json"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A Member is a Terraform provider, alone or in a mux.
type Member interface {
	ResourcesMap() tfshim.ResourceMap
	// Resource returns nil if upstream cannot describe it.
	Resource(name string, res tfshim.Resource, info *tfbridge.ResourceInfo) Resource
	// CheckReach fails if the bridge no longer shows the types of old schema versions.
	CheckReach() error
}

// A Resource is what differs between SDKv2 and the Plugin Framework.
type Resource interface {
	// Version is the current schema version.
	Version() int
	// Label returns the schema version that the bridge would take state for, after its own hook.
	Label(state resource.PropertyMap, labelled int) (int, resource.PropertyMap, error)
	// WrittenType is the resource's type at a schema version; nil if upstream does not say.
	WrittenType(ctx context.Context, version int) valueshim.Type
	// Upgrade runs upstream's upgraders.
	Upgrade(ctx context.Context, raw json.RawMessage, version int) (Upgraded, error)
	// ID is the one that a Read would give for outputs; empty if they do not say.
	ID(ctx context.Context, outputs resource.PropertyMap) resource.ID
}

// A Mover is a [Resource] of a kind that can take over the state of another type.
type Mover interface {
	// Sources lists the type that each of upstream's movers reads; nil for one that does not tell.
	Sources(ctx context.Context) []valueshim.Type
	// Move returns nil if no mover takes the former type.
	Move(ctx context.Context, former tokens.Type, raw json.RawMessage, version int) (Upgraded, error)
}

// Upgraded is upstream state at the current version.
type Upgraded interface {
	Value() valueshim.Value
	Outputs(ctx context.Context, assets tfbridge.AssetTable) (resource.PropertyMap, error)
	AddDelta(ctx context.Context, outputs resource.PropertyMap) error
}
