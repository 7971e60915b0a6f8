//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkMv renames 1,000 of 10,000 resources on a live stack. The target is x-rename, the cost
// against one `pulumi state rename`, at most 3. x-rename-floor is the part that Pulumi's two exports
// and one import take. It needs `make engine`.
func BenchmarkMv(b *testing.B) {
	dir := b.TempDir()
	bin, err := filepath.Abs("../../../bin")
	check(b, err)
	pulumi, stateshim := filepath.Join(bin, "pulumi"), buildCommand(b, dir)
	check(b, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("name: shop\nruntime: yaml\n"), 0o600))
	writeExport(b, filepath.Join(dir, "stack.json"), 10_000)
	measure(b, dir, pulumi, "stack", "init", "dev")

	var renaming, moving, floor float64
	for b.Loop() {
		importing, _ := measure(b, dir, pulumi, "stack", "import", "--file", "stack.json")
		exporting, _ := measure(b, dir, pulumi, "stack", "export")
		floor += 2*exporting + importing
		seconds, _ := measure(b, dir, pulumi, "state", "rename", "urn:pulumi:dev::shop::acme:index/zone:Zone::zone-0", "first", "--yes")
		renaming += seconds
		seconds, _ = measure(b, dir, "env", "PATH="+bin, stateshim, "mv", "--regex", `zone-(1\d{3})`, "area-$1", "--stack", "dev", "--yes")
		moving += seconds
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(moving/float64(b.N), "s/mv")
	b.ReportMetric(moving/renaming, "x-rename")
	b.ReportMetric(floor/renaming, "x-rename-floor")
}
