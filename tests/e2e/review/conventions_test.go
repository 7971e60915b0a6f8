package review

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// fromElsewhere runs the command outside the project, to which -C leads by a relative path.
func (s stack) fromElsewhere(command string, args ...string) string {
	s.t.Helper()
	cmd := s.Tool(toolchain.Stateshim)
	cmd.Args = append(append(cmd.Args, strings.Fields(command)...), append([]string{"-C", filepath.Base(cmd.Dir)}, args...)...)
	cmd.Dir = filepath.Dir(cmd.Dir)
	result := s.MustObserve(s.t, cmd)
	require.False(s.t, result.Failed, result.Output)
	return result.Output
}

func TestPulumisConventions(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Certificate(acme.Old))
	require.NoError(t, s.Fork("prod"))
	renamed := engine.Program{Release: acme.New}.With("front", programs.Certificate(acme.New).Resources["web"])
	s.write(engine.Files{"moves.yaml": "{version: 1, moves: [{from: web, to: front}]}"})

	s.each("upgrade takes -C and -s", func(t *testing.T, s stack) {
		s.write(renamed).fromElsewhere("upgrade", "-s", "prod", "--moves", "moves.yaml", "--backup-dir", ".", "--yes")
		s.Succeeds(t, "preview", "--expect-no-changes", "--stack", "prod")
		assert.NotEmpty(t, s.MustExport(t).Resource("web").URN)
		backups, err := filepath.Glob(filepath.Join(s.Command().Dir, "stateshim-backup-shop-prod-*"))
		require.NoError(t, err)
		assert.Len(t, backups, 1)
	})
	s.each("mv takes the selected stack", func(t *testing.T, s stack) {
		s.fromElsewhere("mv", "--file", "moves.yaml", "--yes")
		assert.NotEmpty(t, s.MustExport(t).Resource("front").URN)
	})
	s.each("run takes -C", func(t *testing.T, s stack) {
		s.write(renamed).fromElsewhere("run", "--moves", "moves.yaml", "--", "pulumi", "up", "--yes", "--skip-preview")
		assert.NotEmpty(t, s.MustExport(t).Resource("front").URN)
	})
	s.each("completion offers stacks", func(t *testing.T, s stack) {
		for _, command := range []string{"upgrade", "mv"} {
			assert.Contains(t, s.fromElsewhere("__complete "+command, "--stack", ""), "dev\nprod\n")
		}
	})
	s.each("upgrade takes --config-file", func(t *testing.T, s stack) {
		settings, err := os.ReadFile(s.Settings("dev"))
		require.NoError(t, err)
		require.NoError(t, os.Remove(s.Settings("dev")))
		next := programs.Certificate(acme.New).WithInput("web", "name", "${site}")
		next.Config = object{"site": object{"type": "string"}}
		s.write(next).write(engine.Files{"settings/other.yaml": string(settings) + "config:\n  shop:site: web\n"})

		s.upgrade(report.Upgraded, "--config-file", "settings/other.yaml")

		assert.NoFileExists(t, s.Settings("dev"))
	})
	s.each("colour can be asked for", func(t *testing.T, s stack) {
		text, _ := s.write(renamed).stateshim("upgrade", "--dry-run", "--color", "always")
		assert.Regexp(t, "\x1b\\[[0-9;]+mBlocked", text)
	})
}
