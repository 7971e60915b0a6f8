//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

const thousand = 1000

func prepare(b *testing.B) *acmetest.Toolchain {
	toolchain, err := acmetest.Prepare()
	check(b, err)
	b.Cleanup(toolchain.Close)
	return toolchain
}

// many has resources that the new release changes: half through the bridge, half through an upgrader.
// Nothing reads them, so that the bare provider's preview succeeds too.
func many(release acme.Release, count int) engine.Program {
	p := engine.Program{Release: release, Resources: engine.Resources{}}
	for i := range count {
		name := fmt.Sprint("r", i)
		p.Resources[name] = programs.Resource([]string{"custom_domain", "service_principal"}[i%2], engine.Map{"name": name})
	}
	return p
}

// deployMany returns a stack deployed with a release, whose program is for the new one.
func deployMany(b *testing.B, toolchain *acmetest.Toolchain, release acme.Release, count int) *engine.Stack {
	s, err := toolchain.NewStack()
	check(b, err)
	s.Env = append(s.Env, "PULUMI_SKIP_CHECKPOINTS=true", "GOGC=100")
	check(b, s.Write(many(release, count)))
	if output, err := s.Command("up", "--yes", "--skip-preview").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	check(b, s.Write(many(acme.New, count)))
	return s
}

func copyWith(b *testing.B, s *engine.Stack, plugin acme.Plugin) *engine.Stack {
	clone, err := s.Clone()
	check(b, err)
	check(b, clone.Install(acmetest.Plugin(plugin)))
	return clone
}

func shimmedCopy(b *testing.B, s *engine.Stack) *engine.Stack {
	return copyWith(b, s, acme.Plugin{Release: acme.New, Shim: true, Rules: true})
}

// BenchmarkPreview previews 1,000 resources on the real engine. "noise" has the bare provider on both sides,
// and the floor is a provider that makes the same updates as the shim and migrates nothing.
func BenchmarkPreview(b *testing.B) {
	toolchain := prepare(b)
	const unchanged, migrated = "1001 unchanged", "1000 to update"
	current, stale := deployMany(b, toolchain, acme.New, thousand), deployMany(b, toolchain, acme.Old, thousand)
	b.Run("noise", func(b *testing.B) { compare(b, preview(b, current, unchanged), preview(b, current, unchanged)) })
	b.Run("current", func(b *testing.B) {
		compare(b, preview(b, shimmedCopy(b, current), unchanged), preview(b, current, unchanged))
	})
	b.Run("stale", func(b *testing.B) {
		shimmed := shimmedCopy(b, stale)
		mark, err := shimmed.Cloud.Calls().Mark()
		check(b, err)
		compare(b, preview(b, shimmed, migrated), preview(b, stale, unchanged))
		calls, err := shimmed.Cloud.Calls().Since(mark)
		check(b, err)
		b.ReportMetric(float64(len(calls)), "cloud-calls")
	})
	b.Run("stale-against-floor", func(b *testing.B) {
		idle := copyWith(b, stale, acme.Plugin{Release: acme.New, IdleUpdates: true})
		compare(b, preview(b, shimmedCopy(b, stale), migrated), preview(b, idle, migrated))
	})
	b.Run("stale-against-refresh", func(b *testing.B) {
		compare(b, preview(b, shimmedCopy(b, stale), migrated), preview(b, stale, "Resources:", "--refresh", "--run-program"))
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
	toolchain, stateshim, err := acmetest.PrepareCommand()
	check(b, err)
	b.Cleanup(toolchain.Close)
	plain := deployMany(b, toolchain, acme.New, thousand)
	through := func(rules string, variables ...string) func(*testing.B) {
		return func(b *testing.B) {
			file := filepath.Join(b.TempDir(), "fix.yaml")
			check(b, os.WriteFile(file, []byte(rules), 0o600))
			wrapped := *plain
			wrapped.Env = slices.Concat(plain.Env, variables)
			wrapped.Wrapper = []string{stateshim, "run", "--rules", file, "--"}
			compare(b, preview(b, &wrapped, "1001 unchanged"), preview(b, plain, "1001 unchanged"))
		}
	}
	// By default `run` first asks Pulumi for missing plugins. None is missing, so nothing is downloaded.
	b.Run("rules", through(fix, "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=false"))
	b.Run("no-installing", through(fix))
	b.Run("kept-name", through(fix+"config:\n  - rename: {from: token, to: apiToken, keep: true}\n"))
}

// preview returns a run of `pulumi preview`, which must say what is expected.
func preview(b *testing.B, s *engine.Stack, expected string, flags ...string) func() {
	return func() { expect(b, s.Command(append([]string{"preview", "--non-interactive"}, flags...)...), expected) }
}

func expect(b *testing.B, cmd *exec.Cmd, expected string) {
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), expected) {
		b.Fatalf("%v; expected %q in\n%s", err, expected, output[max(0, len(output)-2000):])
	}
}
