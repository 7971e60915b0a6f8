//go:build linux

package bench

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A cost is what one piece of work took.
type cost struct{ wall, cpu time.Duration }

// cpuTime counts this process and the children that have ended.
func cpuTime(b *testing.B) time.Duration {
	var total time.Duration
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func timed(b *testing.B, work func()) cost {
	runtime.GC() // so that neither side pays for the other's garbage
	start, cpu := time.Now(), cpuTime(b)
	work()
	return cost{time.Since(start), cpuTime(b) - cpu}
}

// compare runs both sides in each iteration, taking turns to go first. It reports the median ratio of
// wall time and of CPU time, and the quartiles of the first.
func compare(b *testing.B, subject, baseline func()) {
	b.Helper()
	subject() // warm caches
	baseline()
	var wall, cpu, seconds []float64
	for b.Loop() {
		var ours, theirs cost
		if len(wall)%2 == 0 {
			ours, theirs = timed(b, subject), timed(b, baseline)
		} else {
			theirs, ours = timed(b, baseline), timed(b, subject)
		}
		wall, cpu = append(wall, float64(ours.wall)/float64(theirs.wall)), append(cpu, float64(ours.cpu)/float64(theirs.cpu))
		seconds = append(seconds, theirs.wall.Seconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(quantile(seconds, 0.5), "baseline-s")
	b.ReportMetric(quantile(wall, 0.5), "x-wall")
	b.ReportMetric(quantile(wall, 0.25), "x-wall-q1")
	b.ReportMetric(quantile(wall, 0.75), "x-wall-q3")
	b.ReportMetric(quantile(cpu, 0.5), "x-cpu")
}

func quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	position := q * float64(len(sorted)-1)
	below := int(position)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (position-float64(below))*(sorted[above]-sorted[below])
}
