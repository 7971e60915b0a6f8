package shim

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// stable returns a state's resources by name, without what differs between any two runs: order,
// timestamps, source positions and the provider's random ID.
func stable(state engine.State) map[string]apitype.ResourceV3 {
	resources := map[string]apitype.ResourceV3{}
	for _, r := range state.Deployment.Resources {
		r.Created, r.Modified, r.SourcePosition, r.StackTrace = nil, nil, "", nil
		if r.Type == acme.ProviderType {
			r.ID = ""
		}
		r.Provider = r.Provider[:max(0, strings.LastIndex(r.Provider, "::"))]
		resources[r.URN.Name()] = r
	}
	return resources
}

func TestInvisibleWithNothingToMigrate(t *testing.T) {
	t.Parallel()
	secret := engine.Map{"fn::secret": acme.SecretPrefix + "note"}
	program := programs.Join(shop.program, programs.APIKey, programs.Database, programs.Shout)(acme.New).
		WithInput("bucket", "labels", engine.Map{"open": "a", "hidden": secret}).
		WithInput("bucket", "origins", []any{"a", secret}).
		WithInput("bucket", "website", engine.Map{"index": secret})
	edited := program.WithInput("bucket", "description", secret).WithInput("db", "adminPassword", secret)

	without, with := empty.open(t, bare), empty.open(t, withRules)
	for _, step := range []struct {
		program engine.Program
		command string
	}{{program, "up"}, {edited, "up"}, {edited, "refresh"}} {
		without.write(step.program)
		with.write(step.program)
		want, got := without.run(step.command, "--skip-preview"), with.run(step.command, "--skip-preview")
		assert.NotEmpty(t, want.Calls)
		assert.ElementsMatch(t, want.Calls, got.Calls)
		assert.Equal(t, want.Changes(), got.Changes())
		assert.Equal(t, want.Messages, got.Messages)
		assert.Equal(t, stable(without.export()), stable(with.export()))
	}
}

func TestOrdinaryRelease(t *testing.T) {
	t.Parallel()
	ordinary := deployed(programs.Bucket, programs.Queue)

	for name, from := range map[string]fixture{"delta": ordinary, "no delta": ordinary.edited(engine.State.StripDeltas)} {
		parallel(t, name, func(t *testing.T) {
			without, with := from.upgrade(t, bare), from.upgrade(t, shimmed)
			assertStateOnly(t, without.up())
			assertStateOnly(t, with.up())
			assert.Equal(t, stable(without.export()), stable(with.export()))
		})
	}
	parallel(t, "WithVersionUpdates", func(t *testing.T) {
		s := ordinary.upgrade(t, acme.Plugin{Release: acme.New, Shim: true, VersionUpdates: true})
		s.migrate("queue")
		assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
	})
}
