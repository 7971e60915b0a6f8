package runner

import (
	"context"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/relay"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// A probe finds state that a released bridged binary would upgrade, with calls that reach no cloud.
type probe struct {
	client pulumirpc.ResourceProviderClient
	// linked means that the provider has the shim inside, and migrates by itself.
	linked atomic.Bool

	mu       sync.Mutex
	versions map[tokens.Type]func() (int, bool)
	// current has the shapes of state at the provider's schema version that it left as they were.
	current map[uint64]bool
}

// The bridge's two refusals of state from the future. Both name the version that it has.
var tooNew = regexp.MustCompile(`is greater than schema version (\d+)|from resource schema version \d+ to (\d+)`)

// SchemaVersion implements settings.Probe. No call asks for the version, so this shows Diff state that
// is newer than any provider's, once for each type.
func (p *probe) SchemaVersion(ctx context.Context, urn resource.URN) (int, bool) {
	p.mu.Lock()
	version := p.versions[urn.Type()]
	if version == nil {
		version = sync.OnceValues(func() (int, bool) { return p.askVersion(context.WithoutCancel(ctx), urn) })
		if p.versions == nil {
			p.versions = map[tokens.Type]func() (int, bool){}
		}
		p.versions[urn.Type()] = version
	}
	p.mu.Unlock()
	return version()
}

func (p *probe) askVersion(ctx context.Context, urn resource.URN) (int, bool) {
	future, _ := wire.Encode(resource.PropertyMap{ // it holds only strings and objects
		value.MetaKey:  value.Meta{}.WithVersion(math.MaxInt32),
		value.DeltaKey: resource.NewProperty(resource.PropertyMap{"obj": resource.NewProperty(resource.PropertyMap{})}),
	})
	_, err := p.client.Diff(relay.Outgoing(ctx), &pulumirpc.DiffRequest{
		Id: "stateshim-probe", Urn: string(urn), Name: urn.Name(), Type: string(urn.Type()),
		Olds: future, OldInputs: &structpb.Struct{}, News: &structpb.Struct{},
	})
	if err == nil {
		return 0, false
	}
	named := tooNew.FindStringSubmatch(err.Error())
	if named == nil {
		return 0, false
	}
	version, err := strconv.Atoi(named[1] + named[2])
	return version, err == nil
}

// Stale implements settings.Probe. With no diff, a previewed Update is the upgraded state. It lacks the
// schema version, so it must never be stored: the upgraders would run on it again.
func (p *probe) Stale(ctx context.Context, req *pulumirpc.DiffRequest) bool {
	if p.linked.Load() || !p.isBridged(ctx, req) {
		return false
	}
	olds := wire.Plain(req.GetOlds())
	stored, _ := wire.Version(olds) // Diff has accepted it
	version, known := p.SchemaVersion(ctx, resource.URN(req.GetUrn()))
	// With no upgrader to run, only names and shapes can change, so one answer holds for all like it.
	settled := known && stored == version
	shape := maphash.Comparable(shapeSeed, [2]uint64{maphash.String(shapeSeed, string(resource.URN(req.GetUrn()).Type())), shapeOfFields(olds)})
	p.mu.Lock()
	seen := settled && p.current[shape]
	p.mu.Unlock()
	if seen {
		return false
	}
	planned, err := p.client.Update(relay.Outgoing(ctx), &pulumirpc.UpdateRequest{
		Preview: true, Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		Olds: olds, OldInputs: wire.Plain(req.GetOldInputs()), News: wire.Plain(req.GetNews()), IgnoreChanges: req.GetIgnoreChanges(),
	})
	if err != nil {
		return known && stored < version
	}
	before, _ := wire.Decode(olds) // the shim has decoded it already
	after, _ := wire.Decode(planned.GetProperties())
	if slices.ContainsFunc(value.NewsKeys(before, after), func(key resource.PropertyKey) bool { return !after[key].ContainsUnknowns() }) {
		return true
	}
	const mostShapes = 1 << 16
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || len(p.current) == mostShapes {
		p.current = map[uint64]bool{}
	}
	p.current[shape] = settled
	return false
}

// isBridged keeps previewed Updates from other providers, where they may reach the cloud. The bridge
// leaves marks in most state, and copies the ID into the outputs of nearly all the rest.
func (p *probe) isBridged(ctx context.Context, req *pulumirpc.DiffRequest) bool {
	outputs := req.GetOlds().GetFields()
	if outputs[value.DeltaKey] != nil || req.GetOldInputs().GetFields()[value.DefaultsKey] != nil {
		return true
	}
	if outputs[value.IDKey] == nil && outputs[value.MetaKey] == nil {
		return false
	}
	_, known := p.SchemaVersion(ctx, resource.URN(req.GetUrn()))
	return known
}

var shapeSeed = maphash.MakeSeed()

// shapeOfFields is a hash of names, types, and which values are empty.
func shapeOfFields(s *structpb.Struct) (sum uint64) {
	for key, v := range s.GetFields() {
		if !value.IsReserved(key) {
			sum += maphash.Comparable(shapeSeed, [2]uint64{maphash.String(shapeSeed, key), shapeOf(v)})
		}
	}
	return sum
}

func shapeOf(v *structpb.Value) uint64 {
	var kind, content uint64
	switch v := v.GetKind().(type) {
	case *structpb.Value_BoolValue:
		kind = 1
	case *structpb.Value_NumberValue:
		kind = 2
	case *structpb.Value_StringValue:
		kind, content = 3, uint64(min(len(v.StringValue), 1))
	case *structpb.Value_StructValue:
		kind, content = 4, shapeOfFields(v.StructValue)
	case *structpb.Value_ListValue:
		kind = 5
		for _, item := range v.ListValue.GetValues() {
			content += shapeOf(item)
		}
	}
	return maphash.Comparable(shapeSeed, [2]uint64{kind, content})
}
