//go:build linux

package bench

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/upgrader/bridge"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

type object = map[string]any

// start serves a release in process; with options, behind the shim.
func start(b *testing.B, release acme.Release, c cloud.Cloud, opts ...shim.Option) pulumirpc.ResourceProviderServer {
	p := bridge.SDK(acme.Name, string(release), acme.Provider(release, c), nil)
	server, _, err := p.NewServer(b.Context(), nil)
	if opts != nil {
		server, err = p.NewShimmedServer(b.Context(), nil, opts...)
	}
	check(b, err)
	_, err = server.Configure(b.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	check(b, err)
	return server
}

func quiet(s *settings.Settings) { s.Log = func(diag.Severity, resource.URN, string) {} }

func withRules() []shim.Option { return append(acme.Plugin{Rules: true}.Options(), quiet) }

// create returns the calls with which the engine would preview a resource after creating it.
func create(b *testing.B, server pulumirpc.ResourceProviderServer, kind string, inputs object) (*pulumirpc.CheckRequest, *pulumirpc.DiffRequest) {
	urn := string(resource.NewURN("dev", "shop", "", acme.Token(kind), "subject"))
	news, err := structpb.NewStruct(inputs)
	check(b, err)
	checked, err := server.Check(b.Context(), &pulumirpc.CheckRequest{Urn: urn, News: news})
	check(b, err)
	created, err := server.Create(b.Context(), &pulumirpc.CreateRequest{Urn: urn, Properties: checked.GetInputs()})
	check(b, err)
	return &pulumirpc.CheckRequest{Urn: urn, Olds: checked.GetInputs(), News: news}, &pulumirpc.DiffRequest{
		Urn: urn, Id: created.GetId(), Olds: created.GetProperties(), OldInputs: checked.GetInputs(), News: proto.CloneOf(checked.GetInputs()),
	}
}

// BenchmarkCalls is Check and Diff of a current resource, against the bare provider.
func BenchmarkCalls(b *testing.B) {
	labels := object{}
	for i := range 1000 {
		labels[fmt.Sprint("key", i)] = strings.Repeat("v", 1000)
	}
	for _, c := range []struct {
		name, kind string
		inputs     object
		repeats    int
	}{
		{"small", "bucket", object{"name": "b", "description": "d", "labels": object{"team": "t"}, "website": object{"index": "i"}}, 100},
		{"small-with-rules", "gateway", object{"name": "g", "upstream": "u", "throttles": []any{object{"burst": 5}}}, 100},
		{"1MB", "bucket", object{"name": "b", "labels": labels}, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			fake := cloud.Cloud{Dir: b.TempDir()}
			bare := start(b, acme.New, fake)
			checking, diffing := create(b, bare, c.kind, c.inputs)
			preview := func(server pulumirpc.ResourceProviderServer) func() {
				return func() {
					for range c.repeats {
						_, err := server.Check(b.Context(), checking)
						check(b, err)
						diff, err := server.Diff(b.Context(), diffing)
						if check(b, err); diff.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
							b.Fatal("the resource is not current")
						}
					}
				}
			}
			compare(b, preview(start(b, acme.New, fake, withRules()...)), preview(bare))
		})
	}
}

// agreeable answers at once, so that what is left is the shim's own work, upstream's upgrader included.
type agreeable struct {
	pulumirpc.ResourceProviderServer
}

func (agreeable) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (agreeable) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
}

// BenchmarkScale migrates 10,000 resources whose IDs change, against 1,000. Every Diff comes before the
// first Update, which is when the shim remembers the most.
func BenchmarkScale(b *testing.B) {
	fake := cloud.Cloud{Dir: b.TempDir()}
	checking, diffing := create(b, start(b, acme.Old, fake), "service_principal", object{"name": "p"})
	p := bridge.SDK(acme.Name, string(acme.New), acme.Provider(acme.New, fake), nil)
	bare, upgrader, err := p.NewServer(b.Context(), nil)
	check(b, err)
	held := map[int]float64{}
	migrate := func(count int) func() {
		return func() {
			before := liveHeap()
			server, err := shim.Wrap(agreeable{bare}, append(withRules(), func(s *settings.Settings) { s.Upgrader = upgrader })...)
			check(b, err)
			updates := make([]*pulumirpc.UpdateRequest, count)
			for i := range updates {
				c, d := proto.CloneOf(checking), proto.CloneOf(diffing)
				c.Urn, d.Urn, d.Id = fmt.Sprint(c.GetUrn(), i), fmt.Sprint(d.GetUrn(), i), acme.UUID(i)
				d.Olds.Fields["id"] = structpb.NewStringValue(d.GetId())
				_, err := server.Check(b.Context(), c)
				check(b, err)
				diff, err := server.Diff(b.Context(), d)
				if check(b, err); diff.GetChanges() != pulumirpc.DiffResponse_DIFF_SOME {
					b.Fatal("the resource is not stale")
				}
				updates[i] = &pulumirpc.UpdateRequest{Urn: d.GetUrn(), Id: d.GetId(), Olds: d.GetOlds(), OldInputs: d.GetOldInputs(), News: d.GetNews()}
			}
			held[count] = liveHeap() - before
			for _, update := range updates {
				_, err := server.Update(b.Context(), update)
				check(b, err)
			}
		}
	}
	compare(b, migrate(10_000), migrate(1_000))
	b.ReportMetric(held[10_000]/held[1_000], "x-memory")
	b.ReportMetric(held[10_000]/1e6, "MB")
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
