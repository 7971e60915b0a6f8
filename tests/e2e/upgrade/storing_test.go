package upgrade

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// atImport runs a script in place of the first import, once all of its input has come. $IMPORT carries it out.
func (s stack) atImport(script string) {
	s.t.Helper()
	input := filepath.Join(s.t.TempDir(), "input")
	s.beforePulumi(`if [ "$1 $2" = "stack import" ] && [ ! -e ` + input + ` ]; then cat >` + input + `
IMPORT="$REAL $* --file ` + input + `"
` + script + "\nexit; fi")
}

// atVerifying runs a script before the plain preview.
func (s stack) atVerifying(script string) {
	s.t.Helper()
	s.beforePulumi(`if [ "$1" = preview ] && [ -z "$STATESHIM_RUN" ]; then ` + script + "; fi")
}

// elsewhere is another checkout of the project, as a flag.
func (s stack) elsewhere(p engine.Program) string {
	s.t.Helper()
	other := s.MustClone(s.t)
	require.NoError(s.t, other.Write(p))
	return "--cwd " + other.Command().Dir
}

func TestStoring(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Principal, programs.Bucket)
	old := deploy(t, source(acme.Old)).write(source(acme.New))
	late := programs.Resource("bucket", engine.Map{"name": "late"})

	old.each("the backup is outside the project", func(t *testing.T, s stack) {
		assert.Equal(t, s.Backups(), filepath.Dir(s.upgrades().Backup))
		inProject, err := filepath.Glob(filepath.Join(s.Command().Dir, "*.json"))
		require.NoError(t, err)
		assert.Empty(t, inProject)
	})
	old.each("an update that slips in is named", func(t *testing.T, s stack) {
		s.atImport("$REAL up --yes --skip-preview " + s.elsewhere(source(acme.Old).With("late", late)) + " >&2; $IMPORT")
		result, err := s.Observe(s.Tool(stateshim, "upgrade", "--yes"))
		require.NoError(t, err)
		assert.True(t, result.Failed)
		assert.Contains(t, result.Output, "another update ended at")
		assert.Contains(t, result.Output, ".checkpoint.json of that time under .pulumi/history")
		assert.NotContains(t, result.Output, "To go back")
		history, err := s.StateFilesWith("bucket:Bucket::late")
		require.NoError(t, err)
		assert.Regexp(t, `\.checkpoint\.json`, history)
	})
	old.each("an update that has the lock gets no undo", func(t *testing.T, s stack) {
		s.atImport("$REAL state protect --all --yes >&2; echo 'the stack is currently locked' >&2; false")
		o := s.upgrade("--yes")
		assert.Equal(t, report.Failed, o.Status)
		assert.Empty(t, o.Undo)
		assert.True(t, s.state().Resource("bucket").Protect)
	})
	old.each("an import that is killed keeps its backup", func(t *testing.T, s stack) {
		s.atImport("kill -KILL $$")
		o := s.upgrade("--yes")
		assert.Contains(t, o.Error, "not known whether that wrote")
		assert.FileExists(t, o.Backup)
		assert.Contains(t, o.text, o.Backup)
	})
	old.each("a signal as the plan ends stops it", func(t *testing.T, s stack) {
		s.beforePulumi(`if [ "$1" = preview ]; then $REAL "$@"; trap '' TERM; kill -TERM $PPID; sleep 1; exit; fi`)
		assert.Contains(t, s.isStopped(report.Failed).Error, "interrupted")
	})
	old.each("a signal in the import lets it finish", func(t *testing.T, s stack) {
		s.atImport("kill -TERM $PPID; sleep 1; $IMPORT")
		assert.FileExists(t, s.upgrades().Backup)
	})

	edited := source(acme.New).WithInput("principal", "description", "edited")
	replacing := func(s stack) string {
		return `exec $REAL "$@" ` + s.elsewhere(edited) + " --replace '" + edited.URN("principal") + "'"
	}
	old.each("another step than the planned one puts the old state back", func(t *testing.T, s stack) {
		s.write(edited).atVerifying(replacing(s))
		before := s.state().Deployment.Resources
		o := s.upgrade("--yes")
		assert.Equal(t, report.Failed, o.Status)
		assert.Contains(t, o.Error, `replace ServicePrincipal "principal" (planned: update)`)
		assert.Contains(t, o.Error, "put back")
		assert.Equal(t, before, s.state().Deployment.Resources)
	})
	old.each("but not over the work of another", func(t *testing.T, s stack) {
		s.write(edited).atVerifying("$REAL state protect '" + edited.URN("bucket") + "' --yes >&2; " + replacing(s))
		o := s.upgrade("--yes")
		assert.Equal(t, report.Unverified, o.Status)
		assert.Empty(t, o.Undo)
		assert.FileExists(t, o.Backup)
		assert.True(t, s.state().Resource("bucket").Protect)
	})
}
