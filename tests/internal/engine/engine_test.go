package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
)

func TestACloneKeepsAnyProgramPluginAndPath(t *testing.T) {
	toolchain, err := engine.Prepare()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	s, err := toolchain.NewStack()
	require.NoError(t, err)

	// The engine can find this language only on PATH.
	s.Path = []string{t.TempDir()}
	require.NoError(t, os.Symlink(filepath.Join(toolchain.Bin, "pulumi-language-yaml"), filepath.Join(s.Path[0], "pulumi-language-own")))
	s.MustWrite(t, engine.Files{
		"Pulumi.yaml":   "{name: shop, runtime: own, outputs: {word: {'fn::readFile': ./data/word.txt}}}",
		"data/word.txt": "hello",
	})
	s.MustInstall(t, engine.Binary{Name: "any", Version: "1.0.0", Path: "printenv", Variables: []string{"WORD=it's"}})

	clone := s.MustClone(t)
	clone.Up(t)
	require.Equal(t, "hello", clone.MustExport(t).Outputs()["word"])
	require.Equal(t, "it's\n", clone.MustObserve(t, clone.PluginCommand("any", "1.0.0", "WORD")).Output)
}
