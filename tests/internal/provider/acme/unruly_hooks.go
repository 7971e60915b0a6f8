package acme

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// The new release of these unruly types mends old state in a hook.

// signingRequest's list subjects becomes the object subject. On the Plugin Framework, a hook removes the blanks that
// SDKv2 left in a subject. It knows only the new shape.
func signingRequest() history {
	release := func(maxItems int) *spec {
		return &spec{noUpdate: true, attributes: named(attributes{
			"subject": {Kind: adapter.Blocks, MaxItems: maxItems, ForceNew: true, Block: attributes{
				"common_name": {ForceNew: true}, "country": {ForceNew: true},
				"street_address": {Kind: adapter.List, ForceNew: true},
			}},
		})}
	}
	next := release(1)
	next.bridge = func(r *info.Resource) { r.PreStateUpgradeHook = removeBlanksFromSubject }
	return history{name: "signing_request", old: release(0), new: next}
}

func removeBlanksFromSubject(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
	subject, _ := args.PriorState["subject"].V.(resource.PropertyMap)
	for key, v := range subject {
		if v.IsString() && v.StringValue() == "" || v.IsArray() && len(v.ArrayValue()) == 0 {
			delete(subject, key)
		}
	}
	return args.PriorStateSchemaVersion, args.PriorState, nil
}

// mendedPrincipal is a service principal with a hook that prefixes the ID, as its upgrader does.
func mendedPrincipal() history {
	h := servicePrincipal()
	h.name = "mended_principal"
	h.new.bridge = func(r *info.Resource) {
		r.TransformFromState = func(_ context.Context, state resource.PropertyMap) (resource.PropertyMap, error) {
			if id, has := state["id"].V.(string); has && !strings.HasPrefix(id, PrincipalPrefix) {
				state = state.Copy()
				state["id"] = resource.NewProperty(PrincipalPrefix + id)
			}
			return state, nil
		}
	}
	return h
}
