package openstack

import (
	"io"
	"log"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value/testprops"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}

const (
	block      = `{'type': 'versions', 'location': 'archive'}`
	oldProgram = `{'name': 'photos', 'versioning': ` + block + `}`
	newProgram = `{'name': 'photos', 'versioningLegacy': ` + block + `}`
)

var props = testprops.Parse

// eachOldContainer runs a test on version 0 state, with and without a delta.
func eachOldContainer(t *testing.T, test func(t *testing.T, swift *Swift, old direct.State)) {
	for _, name := range []string{"delta", "no-delta"} {
		t.Run(name, func(t *testing.T) {
			swift := NewSwift(t)
			swift.Put("photos", http.Header{"X-Versions-Location": {"archive"}})
			old := direct.Bare(t, OldProvider(), nil).Create(Container, props(oldProgram))
			require.True(t, old.Outputs.HasValue(bridgestate.DeltaKey))
			if name == "no-delta" {
				// With no label either, the bridge would take it for current.
				old = old.WithoutDelta()
				old.Outputs[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(0)
			}
			test(t, swift, old)
		})
	}
}

func requireUpgraded(t *testing.T, s direct.State) {
	t.Helper()
	require.Equal(t, "photos", s.ID)
	require.Equal(t, false, s.Outputs["versioning"].V)
	require.Equal(t, props(block), s.Outputs["versioningLegacy"].V)
	version, err := bridgestate.Version(s.Outputs)
	require.NoError(t, err)
	require.Equal(t, 1, version)
}

func TestBareProviderFailsOrLeavesTheProgramWithOldOutputs(t *testing.T) {
	eachOldContainer(t, func(t *testing.T, swift *Swift, old direct.State) {
		bare := direct.Bare(t, Provider(), swift.Config())
		if !old.Outputs.HasValue(bridgestate.DeltaKey) {
			// The bridge encodes by the new schema, so the upgrader moves an object where a list belongs.
			_, err := bare.Diff(old, props(newProgram))
			require.ErrorContains(t, err, "[versioning_legacy] missing expected [")
			return
		}
		result, step := bare.Up(old, props(newProgram))
		require.Equal(t, direct.Same, step)
		require.True(t, result.Outputs["versioning"].IsObject(), "the schema promises a bool")
		require.True(t, result.Outputs["versioningLegacy"].IsNull())
	})
}

func TestContainerMigratesOnceWithoutARequest(t *testing.T) {
	eachOldContainer(t, func(t *testing.T, swift *Swift, old direct.State) {
		shimmed := direct.Shimmed(t, Provider(), swift.Config())
		result, step := shimmed.Up(old, props(newProgram))
		require.Equal(t, direct.StateOnly, step)
		requireUpgraded(t, result)
		require.Len(t, shimmed.Log(), 1)
		require.Contains(t, shimmed.Log()[0], "versioningLegacy")

		for _, next := range []*direct.Provider{direct.Shimmed(t, Provider(), swift.Config()), direct.Bare(t, Provider(), swift.Config())} {
			_, step = next.Up(result, props(newProgram))
			require.Equal(t, direct.Same, step)
		}
		require.Empty(t, swift.Requests())
	})
}

func TestEditOfOldContainerKeepsItsVersioning(t *testing.T) {
	eachOldContainer(t, func(t *testing.T, swift *Swift, old direct.State) {
		program := props(newProgram)
		program["containerRead"] = props(`{'acl': '.r:*'}`)["acl"]
		result, step := direct.Shimmed(t, Provider(), swift.Config()).Up(old, program)
		require.Equal(t, direct.Update, step)
		requireUpgraded(t, result)
		require.Equal(t, ".r:*", swift.Container("photos").Get("X-Container-Read"))
		require.Equal(t, "archive", swift.Container("photos").Get("X-Versions-Location"))
	})
}

func TestOldContainerIsReadAndDeleted(t *testing.T) {
	eachOldContainer(t, func(t *testing.T, swift *Swift, old direct.State) {
		result, err := direct.Shimmed(t, Provider(), swift.Config()).Read(old)
		require.NoError(t, err)
		requireUpgraded(t, result)
		require.NoError(t, direct.Shimmed(t, Provider(), swift.Config()).Delete(old))
		require.Nil(t, swift.Container("photos"))
	})
}

// Version 0 state from before deltas has no __meta at all. The provider's setting says what that means.
func TestUnlabelledContainerFollowsTheProvidersSetting(t *testing.T) {
	swift := NewSwift(t)
	old := direct.Bare(t, OldProvider(), nil).Create(Container, props(oldProgram)).WithoutDelta()
	require.False(t, old.Outputs.HasValue(bridgestate.MetaKey))

	provider := Provider()
	_, err := direct.Shimmed(t, provider, swift.Config()).Diff(old, props(newProgram))
	require.ErrorContains(t, err, "[versioning]")

	provider.EnableZeroDefaultSchemaVersion = true
	result, step := direct.Shimmed(t, provider, swift.Config()).Up(old, props(newProgram))
	require.Equal(t, direct.StateOnly, step)
	requireUpgraded(t, result)
}

func TestSchemasShowTheChange(t *testing.T) {
	for versioning, text := range map[string]func() ([]byte, error){
		"":        func() ([]byte, error) { return Schema(OldProvider()) }, // a reference to an object type
		"boolean": func() ([]byte, error) { return Schema(Provider()) },
	} {
		generated, err := text()
		require.NoError(t, err)
		spec, err := pschema.Parse(generated)
		require.NoError(t, err)
		require.Contains(t, spec.Resources[string(Container)].Properties, "versioning")
		require.Equal(t, versioning, spec.Resources[string(Container)].Properties["versioning"].Type)
	}
}
