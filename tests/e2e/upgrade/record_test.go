package upgrade

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var records = flag.Bool("record", false, "write the recordings in internal/upgrade/testdata anew")

func TestRecord(t *testing.T) {
	if !*records {
		t.Skip("needs -record")
	}
	recorder, err := toolchain.Build("./cmd/record")
	require.NoError(t, err)
	shop := func(release acme.Release) engine.Program {
		secretOutput := map[acme.Release]string{acme.Old: "token", acme.New: "accessToken"}[release]
		p := programs.Join(programs.Principal, programs.APIKey)(release).
			WithOption("additionalSecretOutputs", []string{secretOutput}, "key").
			WithInput("principal", "description", "of "+string(release))
		p.Outputs = engine.Map{"id": "${principal.id}", "about": "${principal.description}", "release": release}
		return p
	}
	encoded := func(release acme.Release) engine.Program {
		return programs.Principal(release).WithInput("reader", "principal", engine.Map{"fn::toBase64": "${principal.id}"})
	}
	for name, source := range map[string]programs.Source{"shop": shop, "encoded": encoded} {
		text, err := deploy(t, source(acme.Old)).write(source(acme.New)).Tool(recorder).Output()
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join("../../../internal/upgrade/testdata", name+".json"), text, 0o600))
	}
}
