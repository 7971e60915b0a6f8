//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/engine"
	"github.com/stateshim/stateshim/tests/programs"
)

const thousand = 1000

func prepare(b *testing.B) *engine.Toolchain {
	toolchain, err := engine.Prepare()
	check(b, err)
	b.Cleanup(toolchain.Close)
	return toolchain
}

// many has resources that the new release changes: half through the bridge, half through an upgrader.
// Nothing reads them, so that the bare provider's preview succeeds too.
func many(release acme.Release) engine.Program {
	p := engine.Program{Release: release, Resources: engine.Resources{}}
	for i := range thousand {
		name := fmt.Sprint("r", i)
		p.Resources[name] = programs.Resource([]string{"custom_domain", "service_principal"}[i%2], engine.Map{"name": name})
	}
	return p
}

// deployMany returns a stack deployed with a release, whose program is for the new one.
func deployMany(b *testing.B, toolchain *engine.Toolchain, release acme.Release) *engine.Stack {
	s, err := toolchain.NewStack()
	check(b, err)
	s.Env = append(s.Env, "PULUMI_SKIP_CHECKPOINTS=true", "GOGC=100")
	check(b, s.Write(many(release)))
	if output, err := s.Command("up", "--yes", "--skip-preview").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	check(b, s.Write(many(acme.New)))
	return s
}

func copyWith(b *testing.B, s *engine.Stack, plugin acme.Plugin) *engine.Stack {
	clone, err := s.Clone()
	check(b, err)
	check(b, clone.Install(plugin))
	return clone
}

func shimmedCopy(b *testing.B, s *engine.Stack) *engine.Stack {
	return copyWith(b, s, acme.Plugin{Release: acme.New, Shim: true, Rules: true})
}

// BenchmarkPreview previews 1,000 resources on the real engine. "noise" has the bare provider on both sides,
// and "stale-floor" one that makes the same updates as the shim and migrates nothing.
func BenchmarkPreview(b *testing.B) {
	toolchain := prepare(b)
	const unchanged, migrated = "1001 unchanged", "1000 to update"
	current, stale := deployMany(b, toolchain, acme.New), deployMany(b, toolchain, acme.Old)
	b.Run("noise", func(b *testing.B) { compare(b, preview(b, current, unchanged).run, preview(b, current, unchanged).run) })
	b.Run("current", func(b *testing.B) {
		compare(b, preview(b, shimmedCopy(b, current), unchanged).run, preview(b, current, unchanged).run)
	})
	b.Run("stale", func(b *testing.B) {
		shimmed := shimmedCopy(b, stale)
		mark, err := shimmed.Cloud.Calls().Mark()
		check(b, err)
		ours, theirs := preview(b, shimmed, migrated), preview(b, stale, unchanged)
		compare(b, ours.run, theirs.run)
		b.ReportMetric(ours.engineAlone(theirs), "x-cpu-engine-alone")
		calls, err := shimmed.Cloud.Calls().Since(mark)
		check(b, err)
		b.ReportMetric(float64(len(calls)), "cloud-calls")
	})
	b.Run("stale-floor", func(b *testing.B) {
		idle := copyWith(b, stale, acme.Plugin{Release: acme.New, IdleUpdates: true})
		compare(b, preview(b, idle, migrated).run, preview(b, stale, unchanged).run)
	})
	b.Run("stale-against-refresh", func(b *testing.B) {
		compare(b, preview(b, shimmedCopy(b, stale), migrated).run, preview(b, stale, "Resources:", "--refresh", "--run-program").run)
	})
}

// fix has the rules for the resources of [many].
const fix = `version: 1
provider: {name: acme, since: 2.0.0}
resources:
  acme:index/customDomain:CustomDomain:
    rules:
      - rename: {from: verification, to: verifications}
      - wrap: verifications
`

// BenchmarkPreviewThroughRun previews 1,000 current resources through `stateshim run`, against plain Pulumi.
// A rule that keeps a name changes the schema, so the engine cannot use its cached one.
func BenchmarkPreviewThroughRun(b *testing.B) {
	toolchain, stateshim, err := engine.PrepareCommand()
	check(b, err)
	b.Cleanup(toolchain.Close)
	plain := deployMany(b, toolchain, acme.New)
	through := func(rules string) func(*testing.B) {
		return func(b *testing.B) {
			file := filepath.Join(b.TempDir(), "fix.yaml")
			check(b, os.WriteFile(file, []byte(rules), 0o600))
			wrapped := *plain
			wrapped.Wrapper = []string{stateshim, "run", "--rules", file, "--"}
			compare(b, preview(b, &wrapped, "1001 unchanged").run, preview(b, plain, "1001 unchanged").run)
		}
	}
	b.Run("rules", through(fix))
	b.Run("kept-name", through(fix+"config:\n  - rename: {from: token, to: apiToken, keep: true}\n"))
}
