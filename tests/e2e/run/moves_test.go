package run

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func records(release acme.Release, prefix string) engine.Program {
	return engine.Program{Release: release, Resources: engine.Resources{
		prefix + "a": programs.Resource("dns_record", engine.Map{"name": "a", "value": "1"}),
		prefix + "b": programs.Resource("dns_record", engine.Map{"name": "b", "value": "2"}),
	}}
}

// assertMoves checks that the moves turn the program's creates and deletes into nothing, and that
// only `up` writes them.
func (s stack) assertMoves(moves string) {
	s.t.Helper()
	require.Contains(s.t, s.succeeds("preview").Output, "to delete", "without the moves")
	before := s.state()

	moving := s.through("--moves", file(s.t, moves))
	preview := moving.succeeds("preview")
	require.Empty(s.t, preview.Changes(), preview.Output)
	assert.NotContains(s.t, preview.Output, "to delete")
	require.Equal(s.t, before, s.state())

	require.Empty(s.t, moving.succeeds("up").Calls)
	s.succeeds("preview", "--expect-no-changes")
	moving.succeeds("preview", "--expect-no-changes")
}

func TestBulkRenameAndRenamedProviderThroughMoves(t *testing.T) {
	t.Parallel()
	s := deploy(t, records(acme.New, "old-").WithProvider("east"))

	swap := s.through("--moves", file(t, `
version: 1
moves:
  - {from: old-a, to: old-b, when: {id: a}}
  - {from: old-b, to: old-a, when: {id: b}}
`)).run("up", "--skip-preview")
	assert.True(t, swap.Failed)
	assert.Contains(t, swap.Output, "which an alias cannot do; use `stateshim mv`")
	assert.Empty(t, swap.Calls)

	s.write(records(acme.New, "new-").WithProvider("west")).assertMoves(`
version: 1
moves:
  - {from: 'old-(.*)', regex: true, to: 'new-$1'}
  - {from: east, to: west}
`)
}

func TestResourcesMoveIntoAComponent(t *testing.T) {
	t.Parallel()
	flat := records(acme.New, "").WithOption("parent", "${a}", "b").
		With("page", programs.Resource("bucket", engine.Map{"name": "page"}))
	s := deploy(t, flat)
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, s.InstallBinary("web", string(acme.New), self, siteVariable+"=1"))

	// The program gives the component a child and a grandchild, and its provider registers the page.
	s.write(records(acme.New, "").WithOption("parent", "${a}", "b").WithOption("parent", "${site}", "a").
		With("site", engine.Resource{Type: siteType})).assertMoves(`
version: 1
components:
  - {name: site, type: 'web:index:Site'}
moves:
  - {from: 'a|page', regex: true, parent: site}
`)
}
