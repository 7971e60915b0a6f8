package upgrade

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestRunNamesTheRuleForUnlabelledState(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Principal(acme.Old)).write(programs.Principal(acme.New))
	preview := func() string {
		result, err := s.Observe(s.Tool(stateshim, "run", "--", s.Command().Path, "preview"))
		require.NoError(t, err)
		return result.Output
	}
	assert.NotContains(t, preview(), "schemaVersion")
	s.edit(func(state *engine.State) {
		delete(state.Resource("principal").Outputs, bridgestate.MetaKey)
		delete(state.Resource("principal").Outputs, bridgestate.DeltaKey)
	})
	_, output, _ := strings.Cut(preview(), "Diagnostics:") // the progress lines above repeat each message
	assert.Equal(t, 1, strings.Count(output, "`schemaVersion: 0`"), output)
}
