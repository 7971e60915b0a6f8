package review

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// converse runs the command on a terminal, and gives the answers in turn. It returns the screen.
func (s stack) converse(answers []string, args ...string) (screen string, failed bool) {
	t := s.t
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	defer keyboard.Close()
	var number int32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keyboard.Fd(), request, uintptr(unsafe.Pointer(&number)))
		require.Zero(t, errno)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)

	cmd := s.Tool(toolchain.Stateshim, args...)
	// Pulumi's SDK asks any other terminal for its colours, and waits five seconds for an answer.
	cmd.Env = append(cmd.Env, "TERM=dumb")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Start())
	require.NoError(t, terminal.Close())
	defer time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	for answered := 0; ; {
		piece, err := io.ReadAll(io.LimitReader(keyboard, 1))
		if screen += string(piece); err != nil || len(piece) == 0 { // the command has closed the terminal
			t.Log(screen)
			assert.Len(t, answers, answered, "it has asked another number of questions")
			return screen, cmd.Wait() != nil
		}
		if strings.HasSuffix(screen, "[y/N] ") {
			answer := "n"
			if answered < len(answers) {
				answer = answers[answered]
			}
			answered++
			_, err = fmt.Fprintln(keyboard, answer)
			require.NoError(t, err)
		}
	}
}

func TestOffersOnATerminal(t *testing.T) {
	t.Parallel()
	old := engine.Program{Release: acme.Old}.With("logs", unsplit().Resources["logs"]).And(programs.Certificate(acme.Old))
	s := deploy(t, old).write(engine.Program{Release: acme.New, Resources: engine.Resources{
		"logs": split().Resources["logs"], "versioning": split().Resources["versioning"],
		"front": programs.Certificate(acme.New).Resources["web"],
	}})
	before := s.MustExport(t).Deployment.Resources

	s.each("accepted", func(t *testing.T, s stack) {
		screen, failed := s.converse([]string{"y", "y", "y"}, "upgrade")
		assert.False(t, failed)
		assert.Contains(t, screen, `Is Certificate "front" the same object as Certificate "web"?`)
		assert.Contains(t, screen, `Adopt the object "logs-dev" as ShelfVersioning "versioning"?`)
		assert.Regexp(t, "\x1b\\[[0-9;]+mBlocked", screen)
		assert.Empty(t, s.pending())
	})
	s.each("one is declined", func(t *testing.T, s stack) {
		screen, failed := s.converse([]string{"y", "n"}, "upgrade", "--color", "never")
		assert.True(t, failed)
		assert.NotContains(t, screen, "mBlocked")
		assert.Equal(t, before, s.MustExport(t).Deployment.Resources)
	})
	s.each("not interactive", func(t *testing.T, s stack) {
		_, failed := s.converse(nil, "upgrade", "--non-interactive")
		assert.True(t, failed)
	})
}
