package backends

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// launcher does as the `pulumi` of npm: it starts a CLI under PULUMI_HOME, with that one's folder first on PATH.
const launcher = `bin=$PULUMI_HOME/versions/3.277.0/bin
PATH=$bin:$PATH "$bin/pulumi" "$@"`

// behindLauncher leaves no other CLI or language host on PATH. It returns the CLI's folder.
func (s stack) behindLauncher() string {
	s.t.Helper()
	bin := filepath.Join(s.Backups(), "..", "..", "versions", "3.277.0", "bin")
	require.NoError(s.t, os.MkdirAll(bin, 0o700))
	for _, name := range []string{"pulumi", "pulumi-language-yaml"} {
		require.NoError(s.t, os.Symlink(filepath.Join(toolchain.Bin, name), filepath.Join(bin, name)))
	}
	s.Env = append(s.Env, "PATH="+script(s.t, "pulumi", launcher)+":"+os.Getenv("PATH"))
	return bin
}

func TestUpgradeBehindALauncher(t *testing.T) {
	t.Parallel()
	s := newStack(t).outdated(programs.Principal)
	bin := s.behindLauncher()

	s.upgrades()
	host, err := os.Readlink(filepath.Join(bin, "pulumi-language-yaml"))
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(toolchain.Bin, "pulumi-language-yaml"), host, "the installation is as it was")
}

func TestRunBehindALauncher(t *testing.T) {
	t.Parallel()
	s := newStack(t).outdated(programs.Bucket)
	s.behindLauncher()
	renamed := programs.Bucket(acme.Old)
	renamed.Resources = engine.Resources{"assets": renamed.Resources["bucket"]}
	s.MustWrite(t, renamed)
	moves := engine.TempFile(t, "moves.yaml", "version: 1\nmoves: [{from: bucket, to: assets}]")

	moved := s.stateshim("run", "--moves", moves, "--", "pulumi", "up", "--yes", "--skip-preview")
	require.False(t, moved.Failed)
	assert.Empty(t, moved.Writes())
	assert.NotEmpty(t, s.MustExport(t).Resource("assets").ID)
}

// Only the language host can tell that the engine is about to drop a resource with deletedWith from state.
func TestProtectBehindALauncher(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.MustWrite(t, programs.Join(programs.Bucket, programs.Queue)(acme.Old).WithOption("deletedWith", "${bucket}", "queue"))
	s.Up(t)
	s.behindLauncher()
	s.MustWrite(t, engine.Program{})

	refused := s.stateshim("run", "--protect", "--", "pulumi", "up", "--yes", "--skip-preview")
	assert.True(t, refused.Failed)
	assert.Contains(t, refused.Output, `"bucket" would be deleted`)
	assert.Empty(t, refused.Writes())
	assert.NotEmpty(t, s.MustExport(t).Resource("queue").ID)
}
