package harm

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// These tests have Deletes that the guard must let through.

// Diff sees no change when an optional computed input is left out, so inputs alone cannot tell the pairs apart.
func TestObjectInAnotherRegionIsDeletedDespiteAnEqualID(t *testing.T) {
	t.Parallel()
	program := engine.Program{Release: acme.New, Resources: engine.Resources{
		"deployEast": programs.Resource("key_pair", engine.Map{"name": "deploy"}),
		"deployWest": programs.Resource("key_pair", engine.Map{"name": "deploy", "region": "west"}),
		"backupEast": programs.Resource("key_pair", engine.Map{"name": "backup"}),
		"backupWest": programs.Resource("key_pair", engine.Map{"name": "backup", "region": "west"}),
	}}
	deploy(t, program).write(without(program, "deployWest", "backupEast")).in(everyMode, func(t *testing.T, s stack) {
		s.up()
		assert.Equal(t, []string{"key_pair east:deploy", "key_pair west:backup"}, s.objects())
	})
}

// A preview finds the network unchanged. That must not keep it alive once the preview is over.
func TestResourceIsLiveOnlyInTheOperationThatSawIt(t *testing.T) {
	t.Parallel()
	program := func(name string) engine.Program {
		return single(acme.New, "repository", engine.Map{"name": name}).
			With("network", programs.Resource("network", engine.Map{"name": "main", "region": "${repository.url}"})).
			WithOption("deleteBeforeReplace", true, "network")
	}
	deployed := deploy(t, program("site")).withRules("network", "{identity: {paths: [name]}}")

	deployed.subtest("a replacement that the preview did not show", func(s stack) {
		s.in([]mode{bare, underRun}, func(t *testing.T, s stack) {
			up := s.write(program("shop")).try("up")
			assert.False(t, up.Failed)
			assert.Equal(t, deletedFirst, up.Changes()["network"])
			assert.Subset(t, up.Writes(), []string{"delete network main", "create network main"})
		})
	})
	deployed.subtest("a destroy after a preview", func(s stack) {
		s.in([]mode{bare, underRun}, func(t *testing.T, s stack) {
			s.Wrapper = append(s.Wrapper, "sh", "-c", `"$0" preview && "$0" "$@"`)
			s.run("destroy", "--skip-preview")
			assert.Empty(t, s.objects())
		})
	})
}

func pool(name, zone string, size int) engine.Resource {
	return programs.Resource("pool", engine.Map{"name": name, "zone": zone, "size": size})
}

// Stack prod is destroyed while an update of stack dev, held up by a pool's Delete, has a live network.
func TestResourceIsLiveOnlyInItsOwnStack(t *testing.T) {
	t.Parallel()
	network := func(name string) engine.Program {
		return single(acme.New, "network", engine.Map{"name": name, "region": "east"})
	}
	deployed := deploy(t, network("dev").With("gate", pool("gate", "east", 1)).
		WithInput("gate", "deleteAfter", "delete network prod"))
	output, err := deployed.Command("stack", "init", "prod").CombinedOutput()
	require.NoError(t, err, "%s", output)
	deployed.write(network("prod")).up("--stack", "prod")

	const script = `"$0" "$@" &
		until grep -q '"read"' "$FAKE_CLOUD/calls.log"; do kill -0 $! || exit; sleep 0.05; done
		"$0" destroy --stack prod --skip-preview --yes; destroyed=$?
		wait $! && exit $destroyed`
	deployed.write(network("dev")).withRules("network", "{identity: {paths: [region]}}").
		in([]mode{bare, underRun}, func(t *testing.T, s stack) {
			s.Wrapper = append(s.Wrapper, "sh", "-c", script)
			s.up()
			assert.Equal(t, []string{"network dev"}, s.objects())
		})
}

// The small pool is deleted once the big one's Delete has begun, and that Delete waits for the small one's Create.
func TestUnrelatedReplacementsOverlapUndisturbed(t *testing.T) {
	t.Parallel()
	const smallCreated, bigDeleted = "create pool west:small", "delete pool east:big"
	program := func(zone string) engine.Program {
		return engine.Program{Release: acme.New}.
			With("big", pool("big", zone, 100)).WithInput("big", "deleteAfter", smallCreated).
			With("small", pool("small", zone, 1)).WithInput("small", "deleteAfter", "read pool east:big").
			WithOption("deleteBeforeReplace", true)
	}
	deploy(t, program("east")).write(program("west")).in(everyMode, func(t *testing.T, s stack) {
		up := s.up("--parallel=8")
		require.Equal(t, []string{"pool west:big", "pool west:small"}, s.objects())
		assert.Less(t, slices.Index(up.Writes(), smallCreated), slices.Index(up.Writes(), bigDeleted),
			"the Create waited for a Delete that does not concern it")
		assert.Empty(t, up.Messages["big"])
		assert.Empty(t, up.Messages["small"])

		plans, err := acme.Plans(s.Cloud).Since(0)
		require.NoError(t, err)
		require.NotEmpty(t, plans)
		for _, plan := range plans {
			assert.Equal(t, plan.From, plan.To, "the provider was asked to turn one pool into another")
		}
	})
}

// Diff fails from the big pool to the small one. The other direction shows that they are two objects.
func TestDiffThatFailsOneWayBlocksNoDelete(t *testing.T) {
	t.Parallel()
	program := engine.Program{Release: acme.New}.
		With("big", pool("cache", "east", 100)).With("small", pool("cache", "west", 1))
	deploy(t, program).write(without(program, "big")).in(everyMode, func(t *testing.T, s stack) {
		up := s.up()
		assert.Equal(t, []string{"pool west:cache"}, s.objects())
		assert.NotContains(t, up.Output, "error", "the guard's own question is no failure of the run")
	})
}

func TestPlaceholderIDMatchesNothing(t *testing.T) {
	t.Parallel()
	password := programs.Resource("random_password", engine.Map{"length": 16})
	program := engine.Program{Release: acme.New}.
		With("kept", password).With("removed", password).With("rotated", password)
	deploy(t, program).write(without(program, "removed")).in(everyMode, func(t *testing.T, s stack) {
		up := s.up("--replace", program.URN("rotated"))
		assert.Equal(t, changes{"removed": "delete", "rotated": replaced}, up.Changes())
		assert.Len(t, s.objects(), 2)
		for name := range program.Resources {
			assert.Empty(t, up.Messages[name], name)
		}
	})
}
