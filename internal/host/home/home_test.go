package home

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

	binary := filepath.Join("plugins", "resource-acme-v1.0.0", "pulumi-resource-acme")
	var homes []*Home
	for range 16 {
		h, err := New(Options{Real: real})
		require.NoError(t, err)
		require.NoError(t, os.Mkdir(filepath.Join(h.Dir(), filepath.Dir(binary)), 0o700))
		for _, path := range []string{binary, "credentials.json"} {
			require.NoError(t, os.WriteFile(filepath.Join(h.Dir(), path), []byte("content"), 0o700))
		}
		homes = append(homes, h)
	}
	var runs sync.WaitGroup
	for _, h := range homes {
		runs.Go(func() {
			_, err := h.AdoptPlugins()
			assert.NoError(t, err)
			assert.NoError(t, h.Close())
			assert.FileExists(t, filepath.Join(real, binary), "another run has removed it while in use")
		})
	}
	runs.Wait()
	require.FileExists(t, filepath.Join(real, "credentials.json"))
}

func TestTheLinksOfAPolicyPackAreCarriedOver(t *testing.T) {
	real := t.TempDir()
	h, err := New(Options{Real: real})
	require.NoError(t, err)
	pack := filepath.Join(h.Dir(), "policies", "pack")
	require.NoError(t, os.MkdirAll(pack, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(pack, "tool"), []byte("content"), 0o700))
	require.NoError(t, os.Symlink("tool", filepath.Join(pack, "relative")))
	require.NoError(t, os.Symlink(filepath.Join(pack, "tool"), filepath.Join(pack, "absolute")))
	require.NoError(t, h.Close())

	for _, link := range []string{"relative", "absolute"} {
		content, err := os.ReadFile(filepath.Join(real, "policies", "pack", link))
		require.NoError(t, err)
		assert.Equal(t, "content", string(content))
	}
}
