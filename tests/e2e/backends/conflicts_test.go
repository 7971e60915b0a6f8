package backends

import (
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/service"
)

// lateBucket is in the state that [stack.colleaguesUpdate] leaves.
const lateBucket = "bucket:Bucket::bucket"

// colleaguesUpdate adds a bucket from another checkout, which still has the old release.
func (s stack) colleaguesUpdate() *exec.Cmd {
	s.t.Helper()
	other := s.MustClone(s.t)
	other.MustWrite(s.t, programs.Join(programs.Principal, programs.Bucket)(acme.Old))
	return other.Command("up", "--yes", "--skip-preview")
}

func TestUpdateInProgressAtTheImport(t *testing.T) {
	t.Parallel()
	s, cloud := onService(t)
	update := s.outdated(programs.Principal).colleaguesUpdate()
	hasWritten, mayEnd := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(mayEnd) })
	defer release()
	ended := make(chan error, 1)
	cloud.Before(service.Import, func() {
		cloud.Before(service.Complete, func() {
			close(hasWritten)
			<-mayEnd
		})
		go func() { ended <- update.Run() }()
		select {
		case <-hasWritten:
		case err := <-ended:
			ended <- err
		}
	})

	outcome := s.upgrade().Stacks[0]
	require.Contains(t, outcome.Error, "Another update is currently in progress")
	release()
	require.NoError(t, <-ended)
	assert.Equal(t, report.Failed, outcome.Status)
	assert.Contains(t, outcome.Error, "nothing was written")
	assert.Empty(t, outcome.Backup+outcome.Undo)
	state := s.export()
	assert.Contains(t, state, lateBucket)
	assert.NotContains(t, state, newID)
}

func TestUpdateThatSlipsIn(t *testing.T) {
	t.Parallel()
	s, cloud := onService(t)
	update := s.outdated(programs.Principal).colleaguesUpdate()
	cloud.Before(service.Import, func() { assert.NoError(t, update.Run()) })

	outcome := s.upgrade().Stacks[0]
	assert.Equal(t, report.Failed, outcome.Status)
	assert.Empty(t, outcome.Undo)
	advice := regexp.MustCompile("`pulumi (stack export .*?)`").FindStringSubmatch(outcome.Error)
	require.NotNil(t, advice, outcome.Error)
	assert.Contains(t, s.pulumi(strings.Fields(advice[1])...), lateBucket)
}

func TestImportThatFinishesAfterPulumiGivesUp(t *testing.T) {
	t.Parallel()
	s, cloud := onService(t)
	before := s.outdated(programs.Principal).export()
	cloud.Fail(service.Poll)

	outcome := s.upgrade().Stacks[0]
	assert.Equal(t, report.Failed, outcome.Status)
	assert.Contains(t, outcome.Error, "not known whether that wrote")
	require.Equal(t, before, s.export())
	assert.Equal(t, before, read(t, outcome.Backup))

	cloud.FinishImports()
	assert.Contains(t, s.export(), newID)
	assert.Equal(t, report.Current, s.upgrade().Stacks[0].Status)
}
