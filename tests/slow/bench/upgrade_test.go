//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

const upgraded = "Upgraded, and a plain preview agrees"

// rewinder returns a function that puts a stack's present state back, in next to no time. It then forks the stack.
func rewinder(b *testing.B, s *engine.Stack, forks ...string) func() {
	path := s.Checkpoint("dev")
	text, err := os.ReadFile(path)
	check(b, err)
	return func() {
		check(b, os.WriteFile(path, text, 0o600))
		check(b, s.Fork(forks...))
	}
}

// BenchmarkUpgrade upgrades 1,000 stale resources, against Pulumi's own advice.
func BenchmarkUpgrade(b *testing.B) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	check(b, err)
	b.Cleanup(toolchain.Close)
	for _, latency := range []string{"300ms", "0s"} {
		b.Run("reads-"+latency, func(b *testing.B) {
			s := deployMany(b, toolchain, acme.Old, thousand)
			s.Env = append(s.Env, cloud.LatencyVariable+"="+latency)
			rewind := rewinder(b, s)
			compare(b, func() {
				rewind()
				result, err := s.Observe(s.Tool(stateshim, "upgrade", "--yes"))
				if err != nil || !strings.Contains(result.Output, upgraded) || len(result.Calls) > 0 {
					b.Fatalf("%v, with %d cloud calls\n%s", err, len(result.Calls), result.Output)
				}
			}, func() {
				rewind()
				expect(b, s.Command("up", "--refresh", "--run-program", "--yes", "--skip-preview"), "Resources:")
			})
		})
	}
	b.Run("each-is-read", func(b *testing.B) {
		s := deployTopics(b, toolchain)
		s.Env = append(s.Env, cloud.LatencyVariable+"=300ms")
		rewind := rewinder(b, s)
		compare(b, func() {
			rewind()
			result, err := s.Observe(s.Tool(stateshim, "upgrade", "--yes"))
			if err != nil || !strings.Contains(result.Output, upgraded) || len(result.Calls) != thousand {
				b.Fatalf("%v, with %d cloud calls\n%s", err, len(result.Calls), result.Output)
			}
		}, func() {
			rewind()
			expect(b, s.Command("up", "--refresh", "--run-program", "--yes", "--skip-preview"), "Resources:")
		})
	})

}

// deployTopics deploys 1,000 resources that gain a region, which only a read gives, and writes the new program.
func deployTopics(b *testing.B, toolchain *acmetest.Toolchain) *engine.Stack {
	s, err := toolchain.NewStack()
	check(b, err)
	s.Env = append(s.Env, "PULUMI_SKIP_CHECKPOINTS=true")
	p := engine.Program{Release: acme.Old, Resources: engine.Resources{}}
	for i := range thousand {
		name := fmt.Sprint("t", i)
		p.Resources[name] = engine.Resource{Type: acme.Token("topic"), Properties: engine.Map{"name": name}}
	}
	for _, release := range acme.Releases() {
		check(b, s.Install(acmetest.Plugin{Kind: acme.Muxed, Unaided: true, Release: release}))
	}
	check(b, s.Write(p))
	expect(b, s.Command("up", "--yes", "--skip-preview"), "Resources:")
	p.Release = acme.New
	check(b, s.Write(p))
	return s
}

// BenchmarkStacks upgrades twenty stale stacks of 50 resources, against one command for each. The memory is that of
// stateshim's own process, with twenty stacks against five.
func BenchmarkStacks(b *testing.B) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	check(b, err)
	b.Cleanup(toolchain.Close)
	s := deployMany(b, toolchain, acme.Old, 50)
	names, all := []string{"dev"}, []string{"upgrade", "--yes", "--stack=dev"}
	for i := range 19 {
		names, all = append(names, fmt.Sprint("s", i)), append(all, fmt.Sprint("--stack=s", i))
	}
	rewind := rewinder(b, s, names[1:]...)
	b.Run("time", func(b *testing.B) {
		compare(b, func() {
			rewind()
			expect(b, s.Tool(stateshim, "upgrade", "--all", "--yes"), "Upgraded (20)")
		}, func() {
			rewind()
			for _, name := range names {
				expect(b, s.Tool(stateshim, "upgrade", "--stack", name, "--yes"), upgraded)
			}
		})
	})
	b.Run("memory", func(b *testing.B) {
		var ratios []float64
		for b.Loop() {
			rewind()
			five := ownCost(b, s.Tool(stateshim, all[:2+5]...), "Upgraded")
			rewind()
			twenty := ownCost(b, s.Tool(stateshim, all...), "Upgraded")
			ratios = append(ratios, twenty.kilobytes/five.kilobytes)
			b.ReportMetric(twenty.kilobytes/1000, "MB")
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(quantile(ratios, 0.5), "x-memory")
	})
}

// A usage is the CPU time and the peak memory of one process, without its children.
type usage struct{ ticks, kilobytes float64 }

// ownCost watches a command in /proc, since nothing else tells its usage from its children's.
func ownCost(b *testing.B, cmd *exec.Cmd, expected string) (used usage) {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	check(b, cmd.Start())
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		check(b, err)
		_, peak, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			break
		}
		_, err = fmt.Sscan(peak, &used.kilobytes)
		check(b, err)
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", cmd.Process.Pid))
	check(b, err)
	const userTimeField = 13
	var user, system float64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userTimeField:], " "), &user, &system)
	check(b, err)
	if err := cmd.Wait(); err != nil || !strings.Contains(output.String(), expected) {
		b.Fatalf("%v\n%s", err, &output)
	}
	used.ticks = user + system
	return used
}
