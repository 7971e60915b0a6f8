//go:build linux

// Package bench measures stateshim against the real Pulumi CLI.
package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const migrateRules = `version: 1
resources:
  acme:index/zone:Zone:
    rules:
      - rename: {from: verification, to: verifications, keep: true}
      - wrap: verifications
      - convert: {path: 'records[*].ttl', to: number}
`

// BenchmarkMigrate migrates every resource of a 50 MB export. The targets are x-export below 1,
// x-file-size below 10, and x-tenth at most 12. It needs `make engine`.
func BenchmarkMigrate(b *testing.B) {
	dir := b.TempDir()
	pulumi, err := filepath.Abs("../../../bin/pulumi")
	check(b, err)
	stateshim := buildCommand(b, dir)
	check(b, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(migrateRules), 0o600))
	check(b, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("name: shop\nruntime: yaml\n"), 0o600))
	writeExport(b, filepath.Join(dir, "small.json"), 1_000)
	size := writeExport(b, filepath.Join(dir, "large.json"), 10_000)

	measure(b, dir, pulumi, "stack", "init", "dev")
	measure(b, dir, pulumi, "stack", "import", "--file", "large.json")
	migrate := func(in string) (float64, float64) {
		return measure(b, dir, stateshim, "migrate", "--rules", "rules.yaml", "--in", in, "--out", "out.json")
	}
	var exporting, large, small, peak float64
	for b.Loop() {
		seconds, _ := measure(b, dir, pulumi, "stack", "export", "--file", "exported.json")
		exporting += seconds
		seconds, memory := migrate("large.json")
		large, peak = large+seconds, max(peak, memory)
		seconds, _ = migrate("small.json")
		small += seconds
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(size/1e6, "MB")
	b.ReportMetric(large/float64(b.N), "s/migrate")
	b.ReportMetric(large/exporting, "x-export")
	b.ReportMetric(peak/size, "x-file-size")
	b.ReportMetric(large/small, "x-tenth")
}

// buildCommand builds stateshim into dir, and returns its path.
func buildCommand(b *testing.B, dir string) string {
	b.Helper()
	path := filepath.Join(dir, "stateshim")
	build := exec.Command("go", "build", "-o", path, "./cmd/stateshim")
	build.Dir = "../../.."
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return path
}

// measure runs a command, and returns its wall time and peak memory.
func measure(b *testing.B, dir string, args ...string) (seconds, bytes float64) {
	b.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + dir, "PULUMI_BACKEND_URL=file://" + dir, "PULUMI_CONFIG_PASSPHRASE=test",
		"PULUMI_SKIP_UPDATE_CHECK=true", "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}

// writeExport writes resources of about 5 kB each, and returns the file's size. It streams them,
// because Linux counts this process's peak memory towards that of its children.
func writeExport(b *testing.B, path string, resources int) float64 {
	b.Helper()
	file, err := os.Create(path)
	check(b, err)
	size := 0
	write := func(text string) {
		n, err := file.WriteString(text)
		check(b, err)
		size += n
	}
	write(`{"version": 3, "deployment": {"manifest": {"time": "2025-01-01T00:00:00Z"}, "resources": [`)
	for i := range resources {
		name := "zone-" + strconv.Itoa(i)
		var records []object
		for j := range 10 {
			records = append(records, object{"name": fmt.Sprintf("host-%d.%s.example.com", j, name), "ttl": "300", "proxied": true})
		}
		properties := object{"name": name, "verification": object{"txt": strings.Repeat("v", 100)}, "records": records}
		text, err := json.MarshalIndent(object{
			"urn": "urn:pulumi:dev::shop::acme:index/zone:Zone::" + name, "type": "acme:index/zone:Zone",
			"custom": true, "id": name, "inputs": properties, "outputs": properties,
		}, strings.Repeat(" ", 12), "    ")
		check(b, err)
		if i > 0 {
			write(",\n")
		}
		write(string(text))
	}
	write("]}}\n")
	check(b, file.Close())
	return float64(size)
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
