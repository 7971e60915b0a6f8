//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/provider/wide"
)

// BenchmarkStartUp is the time until a provider with rules for 1,000 types announces its port.
func BenchmarkStartUp(b *testing.B) {
	binary, err := prepare(b).Build("./cmd/pulumi-resource-wide")
	check(b, err)
	schema, err := wide.Schema()
	check(b, err)
	schemaFile, ruleFile := filepath.Join(b.TempDir(), "schema.json"), filepath.Join(b.TempDir(), "rules.yaml")
	check(b, os.WriteFile(schemaFile, schema, 0o600))
	check(b, os.WriteFile(ruleFile, wide.Rules(), 0o600))
	launch := func(rules string) func() {
		return func() {
			cmd := exec.Command(binary)
			cmd.Env, cmd.Stderr = []string{"WIDE_SCHEMA=" + schemaFile, "WIDE_RULES=" + rules}, os.Stderr
			output, err := cmd.StdoutPipe()
			check(b, err)
			check(b, cmd.Start())
			var port int
			_, err = fmt.Fscanln(output, &port)
			check(b, err)
			check(b, cmd.Process.Kill())
			_ = cmd.Wait() // it reports the kill
		}
	}
	compare(b, launch(ruleFile), launch(""))
}
