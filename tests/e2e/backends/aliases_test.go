package backends

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestAliasUnderAParentThatDoesNotExistYet(t *testing.T) {
	t.Parallel()
	s := newStack(t).outdated(programs.Principal)
	next := programs.Join(programs.Principal, programs.Bucket)(acme.New)
	s.MustWrite(t, next.WithOption("parent", "${bucket}", "principal").WithOption("aliases", []string{next.URN("principal")}, "principal"))
	require.Contains(t, s.Fails(t, "preview").Said("password"), "is not a service principal ID", "plain Pulumi")

	require.Equal(t, report.Upgraded, s.upgrade().Stacks[0].Status)
	assert.Equal(t, map[string]string{"bucket": "create"}, s.Up(t).Changes())
	state := s.MustExport(t)
	assert.Equal(t, state.Resource("bucket").URN, state.Resource("principal").Parent)
	assert.Contains(t, state.Resource("principal").ID, newID)
}
