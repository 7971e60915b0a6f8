// Package conformance_test proves that the conformance kit passes sound providers and fails broken ones.
package conformance_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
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

func failures(report checks.Report) (all []*checks.Finding) {
	for _, r := range report.Resources {
		all = append(all, r.Failures...)
	}
	return all
}

func notes(report checks.Report) (all []*checks.Finding) {
	for _, r := range report.Resources {
		all = append(all, r.Notes...)
	}
	return all
}

// places lists where some findings are, each once.
func places(findings []*checks.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, strings.TrimSpace(fmt.Sprint(f.Resource.Type().Name(), " ", f.Check, " ", f.Path)))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// failureOf requires that a check has exactly one failure.
func failureOf(t *testing.T, report checks.Report, check checks.Check) *checks.Finding {
	t.Helper()
	found := slices.DeleteFunc(failures(report), func(f *checks.Finding) bool { return f.Check != check })
	require.Len(t, found, 1, "%s, among %s", check, failures(report))
	return found[0]
}

func urnOf(token tokens.Type) resource.URN {
	return resource.NewURN("test", "test", "", token, string(token.Name()))
}
