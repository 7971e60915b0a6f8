package openstack

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	upstream "github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/tests/internal/direct"
)

// offline keeps upstream's schemas and upgraders. It has no API calls, and no validation to refuse
// generated values. Create fills every computed attribute.
func offline() (*schema.Provider, info.Provider) {
	p := &schema.Provider{ResourcesMap: upstream.Provider().ResourcesMap}
	for _, r := range p.ResourcesMap {
		relax(r.Schema)
		r.CustomizeDiff, r.ReadContext, r.DeleteContext = nil, schema.NoopContext, schema.NoopContext
		if r.UpdateContext != nil {
			r.UpdateContext = schema.NoopContext
		}
		r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) (problems diag.Diagnostics) {
			d.SetId("generated")
			for name, s := range r.Schema {
				if !s.Optional && !s.Required {
					problems = append(problems, diag.FromErr(d.Set(name, sample(s, false)))...)
				}
			}
			return problems
		}
	}
	return p, bridged(p, "3.4.0")
}

func relax(fields map[string]*schema.Schema) {
	for _, s := range fields {
		s.ValidateFunc, s.ValidateDiagFunc, s.StateFunc, s.MinItems = nil, nil, nil, 0
		s.ConflictsWith, s.ExactlyOneOf, s.AtLeastOneOf, s.RequiredWith = nil, nil, nil, nil
		switch elem := s.Elem.(type) {
		case *schema.Resource:
			relax(elem.Schema)
		case *schema.Schema:
			relax(map[string]*schema.Schema{"": elem})
		}
	}
}

// sample is a value for s: a Pulumi input, or else a Terraform value.
func sample(s *schema.Schema, input bool) any {
	var element any = "text"
	switch elem := s.Elem.(type) {
	case *schema.Resource:
		element = sampleObject(elem.Schema, input)
	case *schema.Schema:
		element = sample(elem, input)
	}
	switch s.Type {
	case schema.TypeBool:
		return true
	case schema.TypeInt:
		return 3
	case schema.TypeFloat:
		return 1.5
	case schema.TypeMap:
		return map[string]any{"some_key": element}
	case schema.TypeList, schema.TypeSet:
		if input && s.MaxItems == 1 {
			return element
		}
		return []any{element}
	default:
		return "text"
	}
}

func sampleObject(fields map[string]*schema.Schema, input bool) map[string]any {
	object := map[string]any{}
	for name, s := range fields {
		if !input {
			object[name] = sample(s, false)
		} else if s.Optional || s.Required {
			object[tfbridge.TerraformToPulumiNameV2(name, sdkv2.NewSchemaMap(fields), nil)] = sample(s, true)
		}
	}
	return object
}

func TestCurrentStateOfEveryResourcePassesThrough(t *testing.T) {
	p, provider := offline()
	require.Greater(t, len(p.ResourcesMap), 100)
	for name, r := range p.ResourcesMap {
		t.Run(name, func(t *testing.T) {
			bare, shimmed := direct.Bare(t, provider, nil), direct.Shimmed(t, provider, nil)
			program := resource.NewPropertyMapFromMap(sampleObject(r.Schema, true))
			created := bare.Create(provider.Resources[name].Tok, program)
			for _, state := range []direct.State{created, created.WithoutDelta()} {
				inputs, err := bare.Check(state, program)
				require.NoError(t, err)
				gotInputs, err := shimmed.Check(state, program)
				require.NoError(t, err)
				require.Equal(t, inputs, gotInputs)

				diff, err := bare.Diff(state, inputs)
				require.NoError(t, err)
				gotDiff, err := shimmed.Diff(state, inputs)
				require.NoError(t, err)
				require.True(t, proto.Equal(diff, gotDiff), "want %v\ngot  %v", diff, gotDiff)

				read, err := bare.Read(state)
				require.NoError(t, err)
				gotRead, err := shimmed.Read(state)
				require.NoError(t, err)
				require.Equal(t, read, gotRead)
				require.NoError(t, shimmed.Delete(state))
			}
			require.Empty(t, shimmed.Log())
		})
	}
}
