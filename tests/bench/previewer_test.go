//go:build linux

package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stateshim/stateshim/tests/engine"
)

// A previewer previews a stack, and keeps the CPU time of each run, in clock ticks.
type previewer struct {
	b        *testing.B
	stack    *engine.Stack
	expected string
	flags    []string
	// own is that of the CLI's process, which is the engine; plugins is that of its children.
	own, plugins []float64
}

// preview makes a previewer whose runs must say what is expected.
func preview(b *testing.B, s *engine.Stack, expected string, flags ...string) *previewer {
	return &previewer{b: b, stack: s, expected: expected, flags: flags}
}

func (p *previewer) run() {
	var output strings.Builder
	cmd := p.stack.Command(append([]string{"preview", "--non-interactive"}, p.flags...)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	check(p.b, cmd.Start())
	p.record(cmd.Process.Pid)
	if err := cmd.Wait(); err != nil || !strings.Contains(output.String(), p.expected) {
		p.b.Fatalf("%v; expected %q in\n%s", err, p.expected, output.String()[max(0, output.Len()-2000):])
	}
}

// record waits for a process without reaping it, since only /proc tells its time from its children's.
func (p *previewer) record(pid int) {
	check(p.b, unix.Waitid(unix.P_PID, pid, nil, unix.WEXITED|unix.WNOWAIT, nil))
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	check(p.b, err)
	const utimeField = 13
	var user, system, childUser, childSystem float64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[utimeField:], " "), &user, &system, &childUser, &childSystem)
	check(p.b, err)
	p.own, p.plugins = append(p.own, user+system), append(p.plugins, childUser+childSystem)
}

// engineAlone is the median ratio of CPU time that p would have against baseline if only the engine did more work.
func (p *previewer) engineAlone(baseline *previewer) float64 {
	ratios := make([]float64, len(p.own))
	for i := range ratios {
		ratios[i] = (p.own[i] + baseline.plugins[i]) / (baseline.own[i] + baseline.plugins[i])
	}
	return quantile(ratios, 0.5)
}
