package bridge

import (
	"context"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
)

// An adapter is the bridge's type for an SDKv2 resource, as some version of it may lay that out.
type adapter[Upstream any] struct {
	tfshim.Resource
	tf *Upstream
}

func (adapter[Upstream]) SchemaVersion() int { return 1 }

type providerOf struct {
	tfshim.ProviderWithRawStateSupport
	resource tfshim.Resource
}

func (p providerOf) ResourcesMap() tfshim.ResourceMap {
	return schema.ResourceMap{"acme_note": p.resource}
}

func TestStartUpFailsIfOldSchemaTypesAreOutOfReach(t *testing.T) {
	type readable struct {
		StateUpgraders []struct {
			Version int
			Type    cty.Type
		}
	}
	type retyped struct {
		StateUpgraders []struct{ Version, Type int }
	}
	type wrapper struct{ tfshim.Resource }
	start := func(res tfshim.Resource) error {
		info := tfbridge.ProviderInfo{P: providerOf{resource: res}}
		_, _, err := SDK("acme", "1.0.0", info, nil).NewServer(t.Context(), nil)
		return err
	}
	for name, res := range map[string]tfshim.Resource{
		"no upstream":  adapter[readable]{},
		"no list":      adapter[struct{}]{tf: &struct{}{}},
		"another type": adapter[retyped]{tf: &retyped{}},
	} {
		assert.ErrorContains(t, start(res), "cannot find the old schema types", name)
	}
	found := adapter[readable]{tf: &readable{}}
	for name, res := range map[string]tfshim.Resource{"as it is": found, "wrapped by the provider": &wrapper{found}} {
		assert.NoError(t, sdkMember{ProviderWithRawStateSupport: providerOf{resource: res}}.CheckReach(), name)
	}
}

func TestStartUpFailsIfHooksCouldNotLog(t *testing.T) {
	assert.NoError(t, checkHookContext(hookContext))
	assert.ErrorContains(t, checkHookContext(func(ctx context.Context, _ resource.URN) context.Context { return ctx }),
		"cannot find the logger")
}
