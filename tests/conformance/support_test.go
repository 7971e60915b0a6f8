// Package conformance_test proves that the conformance kit passes sound providers and fails broken ones.
package conformance_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/internal/value/testprops"
	"github.com/stateshim/stateshim/shim"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}

var props = testprops.Parse

func schemaOf(t *testing.T, p info.Provider) []byte {
	t.Helper()
	generated, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
		ProviderInfo: p, XInMemoryDocs: true,
		DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
	})
	require.NoError(t, err)
	return marshal(t, generated.PackageSpec)
}

func marshal(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return data
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// rulesFor declares rules, one on each line, for a type.
func rulesFor(token tokens.Type, lines string) shim.Option {
	return shim.WithRuleFile(fmt.Appendf(nil, "version: 1\nresources:\n  %s:\n    rules:\n      - %s\n",
		token, strings.ReplaceAll(lines, "\n", "\n      - ")))
}

func run(t *testing.T, subject checks.Subject, sources ...checks.Source) checks.Report {
	t.Helper()
	report, err := checks.Run(t.Context(), subject, sources...)
	require.NoError(t, err)
	return report
}

func findings(report checks.Report) []string {
	var all []string
	for _, r := range report.Resources {
		for check, finding := range r.Findings {
			all = append(all, fmt.Sprintf("%s: %s", check, finding))
		}
	}
	return all
}

// findingOf requires that exactly one resource fails a check.
func findingOf(t *testing.T, report checks.Report, check checks.Check) *checks.Finding {
	t.Helper()
	var found []*checks.Finding
	for _, r := range report.Resources {
		if finding := r.Findings[check]; finding != nil {
			found = append(found, finding)
		}
	}
	require.Len(t, found, 1, "%s, among %s", check, findings(report))
	return found[0]
}

func urnOf(token tokens.Type) resource.URN {
	return resource.NewURN("test", "test", "", token, string(token.Name()))
}
