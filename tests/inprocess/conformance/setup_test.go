package conformance_test

import (
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
)

func TestAMistakeInTheProviderIsNamed(t *testing.T) {
	next := withPlain(directory{})
	noType := next.subject(t)
	noType.Accepted = []checks.Acceptance{{Type: "Plain", Check: checks.Migrates, Reason: "known"}}
	for name, test := range map[string]struct {
		subject checks.Subject
		says    string
	}{
		"no server":        {checks.Native(nil, nil), "no provider"},
		"no info":          {checks.Bridged(info.Provider{}, schemaOf(t, next.info()), nil), "ProviderInfo"},
		"no schema":        {checks.Bridged(next.info(), nil, nil), "schema.json"},
		"not a schema":     {checks.Bridged(next.info(), []byte(`{}`), nil), "schema.json"},
		"a nil option":     {next.subject(t, nil), "option is nil"},
		"not a type token": {noType, "type token"},
	} {
		t.Run(name, func(t *testing.T) {
			require.NotPanics(t, func() {
				_, err := checks.Run(t.Context(), test.subject, next.generated(t))
				require.ErrorContains(t, err, test.says)
			})
		})
	}
}

func TestAMistakeInOneSourceIsNotHiddenByAnother(t *testing.T) {
	next := withPlain(directory{})
	old := schemaOf(t, next.info())
	file := func(name string) string { return write(t, filepath.Join(t.TempDir(), name), nil) }
	for says, source := range map[string]checks.Source{
		"the old schema is empty": checks.Generated(nil, checks.Generator{}),
		"PerType":                 checks.Generated(old, checks.Generator{PerType: -1}),
		"syntax error in pattern": checks.Exports("[.json"),
		"empty.json":              checks.Exports(file("empty.json")),
	} {
		t.Run(says, func(t *testing.T) {
			_, err := checks.Run(t.Context(), next.subject(t), next.generated(t), source)
			require.ErrorContains(t, err, says)
		})
	}
	for says, source := range map[string]checks.Source{
		"source 2 has no resource of package dir": checks.Generated(
			[]byte(`{"name": "other", "resources": {"other:index:A": {}}}`), checks.Generator{}),
		"source 2 has no resource": checks.Recordings(filepath.Dir(file("grpc.json"))),
		"SchemaVersions has dir_plain": checks.Generated(old,
			checks.Generator{SchemaVersions: map[tokens.Type]int{"dir_plain": 0}}),
	} {
		t.Run(says, func(t *testing.T) {
			report, err := checks.Run(t.Context(), next.subject(t), next.generated(t), source)
			require.NoError(t, err)
			require.Contains(t, report.Summary(), "warning: "+says)
		})
	}
}

func TestAnOldTypeWithTwoHeirsIsAlwaysGivenTheSame(t *testing.T) {
	const heir = `{"aliases": [{"type": "dir:index:Old"}], "inputProperties": {}}`
	server := storesDefaults{
		defaults: object{},
		schema:   `{"name": "dir", "resources": {"dir:index:A": ` + heir + `, "dir:index:B": ` + heir + `}}`,
	}
	old := exported(t, stored("Old", "o1", `{'gone': 1}`, `{}`))
	for range 30 {
		found := failures(run(t, checks.Native(server, nil), old))
		require.Equal(t, []string{"A check-accepts-inputs gone"}, places(found))
	}
}
