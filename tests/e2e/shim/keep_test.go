package shim

import (
	_ "embed"
	"encoding/json"
	"io"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

//go:embed testdata/keep.yaml
var keepRules string

var keeping = acme.Plugin{Release: acme.New, Shim: true, RuleFile: keepRules}

func TestKeptNames(t *testing.T) {
	t.Parallel()
	old := deployed(programs.Domain, programs.Gateway, programs.Volume)
	unchanged := old.program(acme.Old)
	unchanged.Release = acme.New
	unchanged.Outputs = engine.Map{"burst": "${gateway.throttle.burst}", "zone": "${volume.zone}"}

	for name, from := range map[string]fixture{"delta": old, "no delta": old.edited(engine.State.StripDeltas)} {
		parallel(t, name, func(t *testing.T) {
			s := from.open(t, keeping)
			s.write(unchanged)
			assert.Equal(t, "verify.shop.test", s.migrate("domain", "gateway", "volume").Step("record").Inputs["value"])
			state := s.export()
			assert.Equal(t, engine.Map{"burst": 5000.0, "zone": "north"}, state.Outputs())
			assertHolds(t, engine.Map{"zone": "north", "location": "north"}, state.Resource("volume").Outputs, "volume")
			s.assertSettled()

			s.install(bare)
			s.write(old.program(acme.New))
			assertStateOnly(t, s.run("preview"))
		})
	}
	parallel(t, "create, update and refresh", func(t *testing.T) {
		s := empty.open(t, keeping)
		s.write(unchanged)
		assert.Equal(t, "verify.shop.test", s.up().Step("record").Inputs["value"])
		s.write(unchanged.WithInput("volume", "note", "weekly"))
		result := s.up()
		assert.Equal(t, updates("volume"), result.Changes())
		assert.Equal(t, []string{"update volume data"}, result.Writes())
		assertHolds(t, engine.Map{"note": "weekly", "comment": "weekly"}, result.Step("volume").Outputs, "volume")
		s.run("refresh", "--skip-preview", "--expect-no-changes")
		s.assertSettled()
	})
	parallel(t, "both names with different values", func(t *testing.T) {
		s := old.open(t, keeping)
		for _, p := range []engine.Program{
			unchanged.WithInput("volume", "location", "south"),
			unchanged.WithInput("volume", "location", "south").WithInput("volume", "zone", "east"),
		} {
			s.write(p)
			assert.Contains(t, s.fail("preview").Output, "zone and location are one property")
		}
	})
	parallel(t, "without keep", func(t *testing.T) {
		s := old.open(t, withRules)
		s.write(unchanged)
		assert.Contains(t, s.fail("preview").Output, "verification does not exist")
	})
}

func TestKeptNamesInTheSchema(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, spec schema.PackageSpec) {
		t.Helper()
		gateway := spec.Resources[string(acme.Token("gateway"))]
		for _, properties := range []map[string]schema.PropertySpec{gateway.InputProperties, gateway.Properties} {
			assert.Equal(t, "Use throttles instead.", properties["throttle"].DeprecationMessage)
			assert.Equal(t, properties["throttles"].Items.Ref, properties["throttle"].Ref)
		}
		domain := spec.Resources[string(acme.Token("custom_domain"))]
		assert.Equal(t, "Use verifications instead.", domain.Properties["verification"].DeprecationMessage)
		assert.NotContains(t, domain.InputProperties, "verification")
		_, problems, err := schema.BindSpec(spec, nil, schema.ValidationOptions{})
		require.NoError(t, err)
		assert.False(t, problems.HasErrors(), problems.Error())
	}
	parallel(t, "served", func(t *testing.T) {
		text, err := empty.open(t, keeping).Command("package", "get-schema", acme.Name+"@"+string(acme.New)).Output()
		require.NoError(t, err)
		var spec schema.PackageSpec
		require.NoError(t, json.Unmarshal(text, &spec))
		check(t, spec)
	})
	parallel(t, "generated", func(t *testing.T) {
		info := acme.Provider(acme.New, cloud.Cloud{})
		info.SchemaPostProcessor = func(spec *schema.PackageSpec) {
			require.NoError(t, provider.PostProcessSchema(spec, keeping.Options()...))
		}
		result, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
			ProviderInfo:    info,
			DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
			XInMemoryDocs:   true,
		})
		require.NoError(t, err)
		check(t, result.PackageSpec)
	})
}

// The engine marks additionalSecretOutputs by name and tells no provider, so a new resource stores the
// name that the option leaves out in plain text.
func TestSecretListedUnderOneOfTwoNames(t *testing.T) {
	t.Parallel()
	plugin := acme.Plugin{Release: acme.New, Shim: true, RuleFile: "version: 1\nresources:\n  acme:index/database:Database:\n" +
		"    rules: [rename: {from: dsn, to: connectionString, keep: true}]\n"}
	listing := func(names ...string) engine.Program {
		return programs.Database(acme.New).WithOption("additionalSecretOutputs", names)
	}
	for listed, other := range map[string]string{"dsn": "connectionString", "connectionString": "dsn"} {
		parallel(t, listed, func(t *testing.T) {
			s := empty.open(t, plugin)
			s.write(listing(listed))
			s.up()
			require.Equal(t, acme.SecretPrefix+"dsn-orders", s.export().Resource("db").Outputs[other])

			repair := s.up()
			assertStateOnly(t, repair, "db")
			assert.Contains(t, messages(repair, "db"), other+" is stored in plain text")
			assert.NotContains(t, repair.Output, acme.SecretPrefix)
			s.assertSettled()
			s.write(listing(listed).WithInput("db", "adminPassword", "another"))
			s.up("--refresh")
			for _, name := range []string{listed, other} {
				assert.Equal(t, engine.Secret(acme.SecretPrefix+"dsn-orders"), s.export().Resource("db").Outputs[name], name)
			}
		})
	}
	parallel(t, "both", func(t *testing.T) {
		s := empty.open(t, plugin)
		s.write(listing("dsn", "connectionString"))
		s.up()
		s.assertNothingInPlainText()
		dsn := engine.Secret(acme.SecretPrefix + "dsn-orders")
		assertHolds(t, engine.Map{"dsn": dsn, "connectionString": dsn}, s.export().Resource("db").Outputs, "db")
		s.assertSettled()
	})
}
