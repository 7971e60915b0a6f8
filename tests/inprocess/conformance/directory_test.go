package conformance_test

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

// A directory is a small bridged provider that a test spells out, with its resources by their Pulumi names.
type directory map[string]*schema.Resource

type attributes = map[string]*schema.Schema

func dirType(name string) tokens.Type { return tokens.Type("dir:index:" + name) }

// info gives the provider a client only when it is configured.
func (d directory) info() info.Provider {
	upstream := &schema.Provider{
		ResourcesMap:  map[string]*schema.Resource{},
		ConfigureFunc: func(*schema.ResourceData) (any, error) { return "a client", nil },
	}
	p := info.Provider{Name: "dir", Version: "2.0.0", Resources: map[string]*info.Resource{}}
	for name, res := range d {
		upstreamName := "dir_" + bridgestate.Snake(name)
		upstream.ResourcesMap[upstreamName], p.Resources[upstreamName] = res, &info.Resource{Tok: dirType(name)}
	}
	p.P = sdkv2.NewProvider(upstream)
	return p
}

func (d directory) subject(t *testing.T, opts ...shim.Option) checks.Subject {
	t.Helper()
	return checks.Bridged(d.info(), schemaOf(t, d.info()), opts)
}

// generated makes up states of this version. Every type has the schema version that it has here.
func (d directory) generated(t *testing.T) checks.Source {
	t.Helper()
	return checks.Generated(schemaOf(t, d.info()), checks.Generator{Seed: 1, SchemaVersions: schemaVersions(d.info())})
}

// stored is state of schema version 0, whose outputs are its inputs and some more.
func stored(name, id, inputs, more string) direct.State {
	outputs := props(inputs)
	maps.Copy(outputs, props(more))
	outputs[bridgestate.IDKey] = resource.NewProperty(id)
	outputs[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(0)
	return direct.State{Type: dirType(name), ID: id, Inputs: props(inputs), Outputs: outputs}
}

func text() *schema.Schema     { return &schema.Schema{Type: schema.TypeString, Optional: true} }
func computed() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Computed: true} }

// matching is a required, replacing input that Check validates.
func matching(pattern string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true,
		ValidateFunc: validation.StringMatch(regexp.MustCompile("^"+pattern+"$"), "it has the wrong format"),
	}
}

// upgraded is a resource of schema version 1.
func upgraded(attrs attributes, upgrade func(state object) error) *schema.Resource {
	res := &schema.Resource{SchemaVersion: 1, Schema: attrs}
	res.StateUpgraders = []schema.StateUpgrader{{
		Type:    res.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state object, _ any) (object, error) { return state, upgrade(state) },
	}}
	return res
}

const (
	uuidPattern = `[0-9a-f-]{36}`
	adminsID    = "0a1b2c3d-1111-4222-8333-444455556666"
)

// group has an ID that its upgrader builds from the old one and the state. objectId keeps the old one.
func group(newID func(state object) string) *schema.Resource {
	return upgraded(attributes{"tenant": text(), "object_id": computed()}, func(state object) error {
		state["id"] = newID(state)
		return nil
	})
}

func withPrefix(state object) string { return fmt.Sprint("/groups/", state["id"]) }

func admins() direct.State {
	return stored("Group", adminsID, `{'tenant': 'north'}`, `{'objectId': '`+adminsID+`'}`)
}
