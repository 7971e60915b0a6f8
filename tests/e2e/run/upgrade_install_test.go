package run

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestStacksThatLackOnePluginDownloadItOnce(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Bucket(acme.Old))
	require.NoError(t, s.Fork("eu", "us", "prod"))
	server := s.servePlugins()
	s.write(programs.Bucket(acme.New)).uninstall(acme.Old, acme.New)

	result := s.Stateshim(t, "upgrade", "--all", "--jobs=4", "--dry-run")
	require.False(t, result.Failed, result.Output)
	assert.ElementsMatch(t, []string{"default resource-acme-v1.0.0", "default resource-acme-v2.0.0"}, server.downloads())
}
