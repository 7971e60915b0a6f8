package hooks

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

const (
	clusterToken  = "atlas:index/cluster:Cluster"
	advancedToken = "atlas:index/advanced:Advanced"
)

// atlas is a provider whose type advanced takes over the state of cluster.
type atlas struct {
	names []string
	moves int
}

func (*atlas) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "atlas"
}
func (*atlas) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (*atlas) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (*atlas) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

func (p *atlas) Resources(context.Context) (all []func() resource.Resource) {
	for _, name := range p.names {
		all = append(all, func() resource.Resource { return atlasResource{p, name} })
	}
	return all
}

func (p *atlas) bridged() info.Provider {
	all := map[string]tokens.Type{"atlas_cluster": clusterToken, "atlas_advanced": advancedToken}
	resources := map[string]*info.Resource{}
	for _, name := range p.names {
		resources[name] = &info.Resource{Tok: all[name]}
	}
	return info.Provider{
		Name: "atlas", Version: "2.0.0", GitHubOrg: "acme", MetadataInfo: info.NewProviderMetadata(nil),
		P: pfbridge.ShimProvider(p), Resources: resources,
	}
}

func atlasSchema(name string) *schema.Schema {
	attributes := map[string]schema.Attribute{"id": schema.StringAttribute{
		Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}}
	region := schema.StringAttribute{Optional: true}
	if name == "atlas_cluster" {
		attributes["region"] = region
	} else {
		object := schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{"region": region}}
		attributes["specs"] = schema.ListNestedAttribute{Optional: true, NestedObject: object}
		attributes["zones"] = schema.MapNestedAttribute{Optional: true, NestedObject: object}
	}
	return &schema.Schema{Attributes: attributes}
}

type atlasResource struct {
	provider *atlas
	name     string
}

func (r atlasResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.name
}

func (r atlasResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = *atlasSchema(r.name)
}

func (atlasResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics = resp.State.SetAttribute(ctx, path.Root("id"), "c1")
}

func (atlasResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (atlasResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (atlasResource) Update(_ context.Context, _ resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics.AddError("the cloud was written to", "")
}

func (r atlasResource) MoveState(context.Context) []resource.StateMover {
	move := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if req.SourceTypeName != "atlas_cluster" || !strings.HasSuffix(req.SourceProviderAddress, "acme/atlas") {
			return
		}
		r.provider.moves++
		var id, region types.String
		resp.Diagnostics.Append(req.SourceState.GetAttribute(ctx, path.Root("id"), &id)...)
		resp.Diagnostics.Append(req.SourceState.GetAttribute(ctx, path.Root("region"), &region)...)
		spec := types.ObjectValueMust(map[string]attr.Type{"region": types.StringType}, map[string]attr.Value{"region": region})
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("id"), id)...)
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("specs"), []types.Object{spec})...)
	}
	return []resource.StateMover{{SourceSchema: atlasSchema("atlas_cluster"), StateMover: move}}
}

func declare(r migrate.Resource) shim.Option {
	return shim.WithRules(migrate.Set{Resources: map[tokens.Type]migrate.Resource{advancedToken: r}})
}

func TestMoveStateRunsOnceForAFormerType(t *testing.T) {
	old := direct.Bare(t, (&atlas{names: []string{"atlas_cluster"}}).bridged(), nil)
	created := old.Create(clusterToken, props(`{'region': {'$secret': 'north-1234'}}`))
	program := props(`{'specs': [{'region': {'$secret': 'north-1234'}}]}`)
	for _, names := range [][]string{{"atlas_advanced"}, {"atlas_advanced", "atlas_cluster"}} {
		for _, stored := range []direct.State{created, created.WithoutDelta()} {
			upstream, aliased := &atlas{names: names}, stored
			aliased.Type = advancedToken
			diff, err := direct.Bare(t, upstream.bridged(), nil).Diff(aliased, program)
			require.True(t, err != nil || diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME)

			option := declare(migrate.Resource{Formerly: []tokens.Type{clusterToken}})
			moved, step := direct.Shimmed(t, upstream.bridged(), nil, option).Up(aliased, program)
			require.Equal(t, direct.StateOnly, step)
			require.True(t, value.Equal(program["specs"], moved.Outputs["specs"]))
			require.True(t, moved.Outputs["specs"].ContainsSecrets())
			require.False(t, moved.Outputs.HasValue("region"))

			_, step = direct.Shimmed(t, upstream.bridged(), nil, option).Up(moved, program)
			require.Equal(t, direct.Same, step)
			_, step = direct.Bare(t, upstream.bridged(), nil).Up(moved, program)
			require.Equal(t, direct.Same, step)
			require.Equal(t, 1, upstream.moves)

			read, err := direct.Shimmed(t, upstream.bridged(), nil, option).Read(stored)
			require.NoError(t, err)
			require.True(t, value.Equal(program["specs"], read.Outputs["specs"]), "a refresh comes under the old token")
		}
	}
}

func TestMoveStateLeavesStateThatTheFormerTypeCannotHaveWritten(t *testing.T) {
	upstream := &atlas{names: []string{"atlas_advanced"}}
	program := props(`{'specs': [{'region': 'north'}]}`)
	stored := direct.Bare(t, upstream.bridged(), nil).Create(advancedToken, program).WithoutDelta()
	stored.Outputs["region"] = props(`{'v': 'removed long ago'}`)["v"]
	option := declare(migrate.Resource{Formerly: []tokens.Type{clusterToken}})
	result, _ := direct.Shimmed(t, upstream.bridged(), nil, option).Up(stored, program)
	require.True(t, value.Equal(program["specs"], result.Outputs["specs"]))
	require.Zero(t, upstream.moves)
}
