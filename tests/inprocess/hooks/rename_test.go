package hooks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// The bridge serves a legacy token under a Terraform name of its own making.
func TestLegacyTokenOfARenamedResourceMigrates(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		provider := f.bridge(f.current)
		provider.RenameResourceWithAlias(synthetic.TypeName, synthetic.Token, "synthetic:core/thing:Thing", "index", "core", nil)
		adapter.RecordDispatch(&provider)

		result, step := direct.Shimmed(f, provider, nil).Up(stale, props(`{'path': 'v1/docs'}`))
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, "v1/docs", result.Outputs["path"].V)
		require.Equal(f, []string{"docs"}, f.upgraded)
	})
}
