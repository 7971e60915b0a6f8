package host

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunsInOneProcessShareTheRealHome(t *testing.T) {
	real := t.TempDir()
	t.Setenv("PULUMI_HOME", real)
	binary := filepath.Join("plugins", "resource-acme-v1.0.0", "pulumi-resource-acme")
	var homes []*home
	for range 16 {
		h, err := newHome(homeOptions{})
		require.NoError(t, err)
		require.NoError(t, os.Mkdir(filepath.Join(h.dir(), filepath.Dir(binary)), 0o700))
		for _, path := range []string{binary, "credentials.json"} {
			require.NoError(t, os.WriteFile(filepath.Join(h.dir(), path), []byte("content"), 0o700))
		}
		homes = append(homes, h)
	}
	var runs sync.WaitGroup
	for _, h := range homes {
		runs.Go(func() {
			_, err := h.adoptPlugins()
			assert.NoError(t, err)
			assert.NoError(t, h.close())
			assert.FileExists(t, filepath.Join(real, binary), "another run has removed it while in use")
		})
	}
	runs.Wait()
	require.FileExists(t, filepath.Join(real, "credentials.json"))
}
