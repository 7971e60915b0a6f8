package shim

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// repointed records stale state under the new release, as a run of the bare provider leaves it.
// Otherwise the engine would send Delete and Read to the old plugin.
func repointed(state engine.State) {
	for _, r := range state.Deployment.Resources {
		if r.Type == acme.ProviderType {
			r.Inputs["version"], r.Outputs["version"] = acme.New, acme.New
		}
	}
}

func TestDestroyAndRefreshOnStaleState(t *testing.T) {
	t.Parallel()
	for name, v := range variants(shop.edited(repointed)) {
		parallel(t, "destroy, "+name, func(t *testing.T) {
			s := v.from.upgrade(t, v.plugin)
			existing := s.objects()
			result := s.run("destroy", "--skip-preview")
			assert.Len(t, result.Calls, len(existing))
			assert.NotEmpty(t, acmetest.Upgrades(result), "the new release did the deleting")
			assert.Empty(t, s.objects())
		})
		parallel(t, "refresh, "+name, func(t *testing.T) {
			s := v.from.upgrade(t, v.plugin)
			assert.Empty(t, s.run("refresh", "--skip-preview").Writes())
			assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
		})
	}
	parallel(t, "destroy before the new ID is refreshed", func(t *testing.T) {
		s := shop.upgrade(t, shimmed)
		s.up()
		assert.Empty(t, acmetest.Upgrades(s.run("destroy", "--skip-preview")))
		assert.Empty(t, s.objects())
	})
}
