package framework

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	pfprovider "github.com/hashicorp/terraform-plugin-framework/provider"
	pfresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/convert"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	shimschema "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/upgrader/bridge"
	"github.com/stateshim/stateshim/internal/value"
)

// A member is a provider written on the Plugin Framework. The bridge is given it in place of
// the original, so that upgraders run on the very server that the bridge configures.
type member struct {
	pf.ShimProvider
	info *tfbridge.ProviderInfo

	mu     sync.Mutex
	server tfprotov6.ProviderServer

	listOnce     sync.Once
	constructors map[string]func() pfresource.Resource
}

func (m *member) Server(ctx context.Context) (tfprotov6.ProviderServer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var err error
	if m.server == nil {
		m.server, err = m.ShimProvider.Server(ctx)
	}
	return m.server, err
}

// ListResourcesMap passes on an optional method that the bridge looks for.
func (m *member) ListResourcesMap() tfshim.ResourceMap {
	if lister, ok := m.ShimProvider.(interface{ ListResourcesMap() tfshim.ResourceMap }); ok {
		return lister.ListResourcesMap()
	}
	return shimschema.ResourceMap{}
}

// source returns upstream's provider. It is nil, and no error, if the provider is only a protocol server.
func (m *member) source() (pfprovider.Provider, error) {
	for p := range bridge.Unwrapped(m.ShimProvider) {
		switch p := p.(type) {
		case interface{ FrameworkProvider() pfprovider.Provider }:
			return p.FrameworkProvider(), nil
		case proto.Provider, *proto.Provider:
			return nil, nil
		}
	}
	return nil, bridge.OutOfReach("the old schema types of Plugin Framework resources")
}

func (m *member) CheckReach() error {
	_, err := m.source()
	return err
}

// implementation returns upstream's resource; nil if the provider is only a protocol server.
func (m *member) implementation(ctx context.Context, name string) pfresource.Resource {
	m.listOnce.Do(func() {
		source, _ := m.source()
		if source == nil {
			return
		}
		var about pfprovider.MetadataResponse
		source.Metadata(ctx, pfprovider.MetadataRequest{}, &about)
		m.constructors = map[string]func() pfresource.Resource{}
		for _, construct := range source.Resources(ctx) {
			var named pfresource.MetadataResponse
			construct().Metadata(ctx, pfresource.MetadataRequest{ProviderTypeName: about.TypeName}, &named)
			m.constructors[named.TypeName] = construct
		}
	})
	if construct := m.constructors[name]; construct != nil {
		return construct()
	}
	return nil
}

func (m *member) Resource(name string, res tfshim.Resource, info *tfbridge.ResourceInfo) bridge.Resource {
	ctx := context.Background()
	resources, err := m.Resources(ctx)
	if err != nil {
		return nil
	}
	schema := callWithName(resources.Schema, name)
	r := &upstream{
		provider: m, name: string(schema.TFName()), info: info, version: int(schema.ResourceSchemaVersion()),
		attributes: res.Schema(),
	}
	r.objectType, _ = schema.Type(ctx).(tftypes.Object)
	r.decoder = sync.OnceValues(func() (convert.Decoder, error) {
		return convert.NewEncoding(m, m.info).NewResourceDecoder(name, r.objectType)
	})
	return r
}

// callWithName calls a function whose parameter has a string type that is internal to the bridge.
func callWithName[Name ~string, Result any](f func(Name) Result, name string) Result {
	return f(Name(name))
}

// upstream is one resource of a [member].
type upstream struct {
	provider   *member
	name       string
	info       *tfbridge.ResourceInfo
	version    int
	objectType tftypes.Object
	decoder    func() (convert.Decoder, error)
	priorTypes sync.Map // by version
	attributes tfshim.SchemaMap
}

func (r *upstream) Version() int { return r.version }

func (r *upstream) Label(state resource.PropertyMap, labelled int) (int, resource.PropertyMap, error) {
	hook := r.info.PreStateUpgradeHook
	if hook == nil {
		return labelled, state, nil
	}
	var version int64
	var hooked resource.PropertyMap
	err := bridge.CallHook("PreStateUpgradeHook", func() (err error) {
		version, hooked, err = hook(tfbridge.PreStateUpgradeHookArgs{
			PriorState:              value.Clone(state),
			PriorStateSchemaVersion: int64(labelled),
			ResourceSchemaVersion:   int64(r.version),
		})
		if err == nil && hooked == nil {
			return bridge.ErrNoState
		}
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	hooked = value.Plain(hooked)
	// The bridge keeps the private state whatever the hook returns.
	if meta, has := state[bridgestate.MetaKey]; has {
		hooked[bridgestate.MetaKey] = meta
	}
	return int(version), hooked, nil
}

func (r *upstream) WrittenType(ctx context.Context, version int) valueshim.Type {
	if version == r.version {
		return valueshim.FromTType(r.objectType)
	}
	if known, found := r.priorTypes.Load(version); found {
		return known.(valueshim.Type)
	}
	upgradable, ok := r.provider.implementation(ctx, r.name).(pfresource.ResourceWithUpgradeState)
	if !ok {
		return nil
	}
	prior := upgradable.UpgradeState(ctx)[int64(version)].PriorSchema
	if prior == nil {
		return nil
	}
	written := valueshim.FromTType(prior.Type().TerraformType(ctx))
	r.priorTypes.Store(version, written)
	return written
}

func (r *upstream) Upgrade(ctx context.Context, raw json.RawMessage, version int) (bridge.Upgraded, error) {
	server, err := r.provider.Server(ctx)
	if err != nil {
		return nil, err
	}
	resp, err := server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: r.name, Version: int64(version), RawState: &tfprotov6.RawState{JSON: raw},
	})
	if err != nil {
		return nil, err
	}
	return r.result(ctx, resp.UpgradedState, resp.Diagnostics)
}

// result reads upstream's answer to an upgrade or a move.
func (r *upstream) result(
	ctx context.Context, answer *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic,
) (bridge.Upgraded, error) {
	var failures []error
	for _, d := range diagnostics {
		message := strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			failures = append(failures, errors.New(message))
		} else {
			migrator.Report(ctx, operation.Notice{Level: diag.Warning, Text: message})
		}
	}
	if failures == nil && answer == nil {
		failures = append(failures, errors.New("it returned no state"))
	}
	if failures != nil {
		return nil, errors.Join(failures...)
	}
	state, err := answer.Unmarshal(r.objectType)
	return upgraded{r, state}, err
}

func (r *upstream) ID(ctx context.Context, outputs resource.PropertyMap) resource.ID {
	if r.info.ComputeID == nil {
		id, _ := outputs[bridgestate.IDKey].V.(string)
		return resource.ID(id)
	}
	if r.version == 0 {
		return "" // no upgrader can have changed it
	}
	// The bridge gives the hook sensitive attributes as secrets.
	marked := tfbridge.MarkSchemaSecrets(ctx, r.attributes, r.info.Fields, resource.NewProperty(value.Plain(outputs)))
	var id resource.ID
	err := bridge.CallHook("ComputeID", func() (err error) {
		id, err = r.info.ComputeID(ctx, marked.ObjectValue())
		return err
	})
	if err != nil {
		migrator.Report(ctx, operation.Warning("it keeps its stored ID, because %v", err))
		return ""
	}
	return id
}

type upgraded struct {
	*upstream
	state tftypes.Value
}

func (s upgraded) Value() valueshim.Value { return valueshim.FromTValue(s.state) }

func (s upgraded) Outputs(ctx context.Context, _ tfbridge.AssetTable) (resource.PropertyMap, error) {
	decoder, err := s.decoder()
	if err != nil {
		return nil, err
	}
	return convert.DecodePropertyMap(ctx, decoder, s.state)
}

func (s upgraded) AddDelta(ctx context.Context, outputs resource.PropertyMap) error {
	delta, err := tfbridge.RawStateComputeDelta(
		ctx, s.attributes, s.info.Fields, outputs, valueshim.FromTType(s.objectType), s.Value())
	if err == nil {
		outputs[bridgestate.DeltaKey] = delta.Marshal()
	}
	return err
}
