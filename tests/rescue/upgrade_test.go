package rescue

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/engine"
	"github.com/stateshim/stateshim/tests/programs"
)

func TestUpgradersOfAReleasedBinary(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Domain, programs.Principal)
	s := deploy(t, source(acme.Old)).write(source(acme.New))
	require.True(t, s.clone().run("up").Failed)

	up := s.through().succeeds("up", "--skip-preview")
	require.Equal(t, map[string]string{"domain": "update", "principal": "update", "password": "update"}, up.Changes(), up.Output)
	require.Empty(t, up.Writes())
	require.Len(t, up.Calls, 2, "one read for each resource that the provider upgrades")
	require.Contains(t, up.Output, "reading this resource from the cloud")

	require.Empty(t, s.through().succeeds("preview", "--expect-no-changes").Calls, "current state is never read")
	s.through().succeeds("refresh")
	s.succeeds("preview", "--expect-no-changes")
}

func TestBulkRenameThroughMoves(t *testing.T) {
	t.Parallel()
	records := func(prefix string) engine.Program {
		return engine.Program{Release: acme.New, Resources: engine.Resources{
			prefix + "a": programs.Resource("dns_record", engine.Map{"name": "a", "value": "1"}),
			prefix + "b": programs.Resource("dns_record", engine.Map{"name": "b", "value": "2"}),
		}}
	}
	s := deploy(t, records("old-")).write(records("new-"))
	require.Len(t, s.succeeds("preview").Changes(), 4)
	before, err := s.Export()
	require.NoError(t, err)

	moving := s.through("--moves", file(t, "version: 1\nmoves:\n  - {from: 'old-(.*)', regex: true, to: 'new-$1'}\n"))
	preview := moving.succeeds("preview")
	require.Empty(t, preview.Changes(), preview.Output)
	after, err := s.Export()
	require.NoError(t, err)
	require.Equal(t, before, after)

	require.Empty(t, moving.succeeds("up").Calls)
	s.succeeds("preview", "--expect-no-changes")
}
