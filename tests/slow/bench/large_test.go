//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

const planned = "Nothing was written"

// defaultSettings undoes what the harness sets for speed, and for its own view of a run.
var defaultSettings = []string{
	"GOGC=", "PULUMI_SKIP_CHECKPOINTS=", "PULUMI_EXPERIMENTAL=", "PULUMI_DEBUG_COMMANDS=",
	"PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS=",
}

// heavy has stale resources of about 9 KB in state. Every second one refers to the one before, and holds a secret.
func heavy(release acme.Release, count int) engine.Program {
	p := engine.Program{Release: release, Resources: engine.Resources{}}
	for i := range count / 2 {
		principal, key := fmt.Sprint("p", i), fmt.Sprint("k", i)
		p.Resources[principal] = programs.Resource("service_principal", engine.Map{
			"name": principal, "description": principal + strings.Repeat(" Some words.", 330),
		})
		p.Resources[key] = programs.Resource("api_key", engine.Map{
			"name":        key,
			"description": engine.Map{"fn::secret": "${" + principal + ".objectId}" + strings.Repeat(" Some words.", 250)},
		})
	}
	return p
}

func deployHeavy(b *testing.B, toolchain *acmetest.Toolchain, count int) *engine.Stack {
	s, err := toolchain.NewStack()
	check(b, err)
	s.Env = []string{"PULUMI_SKIP_CHECKPOINTS=true"}
	check(b, s.Write(heavy(acme.Old, count)))
	expect(b, s.Command("up", "--yes", "--skip-preview"), "Resources:")
	check(b, s.Write(heavy(acme.New, count)))
	s.Env = defaultSettings
	return s
}

// BenchmarkLarge plans 5,000 heavy resources with Pulumi's default settings, against a plain preview and against 500.
func BenchmarkLarge(b *testing.B) {
	const count = 5000
	toolchain, stateshim, err := acmetest.PrepareCommand()
	check(b, err)
	b.Cleanup(toolchain.Close)
	small, large := deployHeavy(b, toolchain, count/10), deployHeavy(b, toolchain, count)
	state, err := os.Stat(large.Checkpoint("dev"))
	check(b, err)

	// Otherwise the plain preview serializes all state for each resource, and is far too easy to beat.
	baseline := *large
	baseline.Env = append(slices.Clone(large.Env), "PULUMI_SKIP_CHECKPOINTS=true")

	var againstPreview, times, memories []float64
	for b.Loop() {
		var less, more usage
		few := timed(b, func() { less = ownCost(b, small.Tool(stateshim, "upgrade", "--dry-run"), planned) })
		all := timed(b, func() { more = ownCost(b, large.Tool(stateshim, "upgrade", "--dry-run"), planned) })
		plain := timed(b, preview(b, &baseline, "Resources:"))
		againstPreview = append(againstPreview, float64(all.cpu)/float64(plain.cpu))
		times = append(times, float64(all.cpu)/float64(few.cpu))
		memories = append(memories, more.kilobytes/less.kilobytes)
		b.ReportMetric(more.kilobytes/1000, "MB")
		b.ReportMetric(more.ticks/100, "own-cpu-s")
		b.ReportMetric(plain.cpu.Seconds(), "preview-cpu-s")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(state.Size())/count/1000, "KB/resource")
	b.ReportMetric(quantile(againstPreview, 0.5), "x-cpu")
	b.ReportMetric(quantile(times, 0.5), "x-cpu-tenfold")
	b.ReportMetric(quantile(memories, 0.5), "x-memory-tenfold")
}

// BenchmarkRegions plans four stacks at once, each with 17 providers whose schema has 50 MB. The memory is that of
// stateshim's own process, against one stack with one provider.
func BenchmarkRegions(b *testing.B) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	check(b, err)
	b.Cleanup(toolchain.Close)
	one, many := deployRegions(b, toolchain, 1), deployRegions(b, toolchain, 17)
	check(b, many.Fork("eu", "us", "asia"))
	var ratios []float64
	for b.Loop() {
		less := ownCost(b, one.Tool(stateshim, "upgrade", "--dry-run"), planned)
		more := ownCost(b, many.Tool(stateshim, "upgrade", "--dry-run", "--all", "--jobs=4"), "(4)")
		ratios = append(ratios, more.kilobytes/less.kilobytes)
		b.ReportMetric(more.kilobytes/1000, "MB")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(quantile(ratios, 0.5), "x-memory")
}

// deployRegions deploys one stale resource for each provider. The new release has the large schema.
func deployRegions(b *testing.B, toolchain *acmetest.Toolchain, regions int) *engine.Stack {
	program := func(release acme.Release) engine.Program {
		p := engine.Program{Release: release}
		for i := range regions {
			name := fmt.Sprint("r", i)
			domain := engine.Resources{name: programs.Resource("custom_domain", engine.Map{"name": name})}
			p = p.And(engine.Program{Resources: domain}.WithProvider(fmt.Sprint("region", i)))
		}
		return p
	}
	s, err := toolchain.NewStack()
	check(b, err)
	check(b, s.Write(program(acme.Old)))
	expect(b, s.Command("up", "--yes", "--skip-preview"), "Resources:")
	check(b, s.Write(program(acme.New)))

	plugin, err := acmetest.Plugin{Release: acme.New}.Resolve(toolchain.Toolchain)
	check(b, err)
	plugin.Variables = append(plugin.Variables, acme.SchemaVariable+"="+padded(b, toolchain.Schema(acme.New)))
	check(b, s.Install(plugin))
	s.Env = defaultSettings
	return s
}

// padded returns a file that has a schema's types, and those of [largeSchema].
func padded(b *testing.B, path string) string {
	text, err := os.ReadFile(path)
	check(b, err)
	var spec, padding object
	check(b, json.Unmarshal(text, &spec))
	check(b, json.Unmarshal(largeSchema(b, "ttl", "string"), &padding))
	for _, section := range []string{"resources", "types"} {
		maps.Copy(spec[section].(object), padding[section].(object))
	}
	text, err = json.Marshal(spec)
	check(b, err)
	path = filepath.Join(b.TempDir(), "schema.json")
	check(b, os.WriteFile(path, text, 0o600))
	return path
}
