package run

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// A transcript is the output of a command that still runs.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *transcript) await(t *testing.T, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(s.String(), text) }, time.Minute, 10*time.Millisecond, "no %q in %s", text, s)
}

// startDetached starts a command with no terminal.
func startDetached(t *testing.T, cmd *exec.Cmd) *transcript {
	t.Helper()
	output := &transcript{}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = output, output, &syscall.SysProcAttr{Setsid: true}, time.Second
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return output
}

// startOnTerminal starts a command in the foreground of a new terminal.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) (keyboard *os.File, screen *transcript) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	var number int32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keyboard.Fd(), request, uintptr(unsafe.Pointer(&number)))
		require.Zero(t, errno)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	defer terminal.Close()
	// Pulumi's SDK asks any other terminal for its colours, and waits five seconds for an answer.
	cmd.Env = append(cmd.Env, "TERM=dumb")
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = terminal, terminal, terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	screen = &transcript{}
	go func() { _, _ = io.Copy(screen, keyboard) }()
	return keyboard, screen
}

func TestPromptOnATerminal(t *testing.T) {
	t.Parallel()
	cmd := scriptedRun(t, "--", "sh", "-ec", `test -t 0; test -t 1; printf 'proceed? '; read answer </dev/tty; echo "heard $answer"`)
	keyboard, screen := startOnTerminal(t, cmd)
	screen.await(t, "proceed? ")
	_, err := keyboard.WriteString("yes\n")
	require.NoError(t, err)
	screen.await(t, "heard yes")
	require.NoError(t, cmd.Wait())
}

func TestSignalsReachTheCommandOnce(t *testing.T) {
	t.Parallel()
	const script = `trap 'echo got interrupt' INT; trap 'echo got terminated' TERM; trap 'echo over; exit 0' HUP
		echo ready; for i in $(seq 3000); do sleep 0.02; done`
	for _, c := range []struct {
		to     string
		signal syscall.Signal
	}{
		{"process", syscall.SIGINT}, {"process", syscall.SIGTERM}, {"group", syscall.SIGINT}, {"group", syscall.SIGTERM},
		{"keyboard", syscall.SIGINT}, {"process on a terminal", syscall.SIGTERM},
	} {
		t.Run(fmt.Sprint(c.to, " ", c.signal), func(t *testing.T) {
			t.Parallel()
			cmd := scriptedRun(t, "--", "sh", "-c", script)
			var keyboard *os.File
			var output *transcript
			if c.to == "process" || c.to == "group" {
				output = startDetached(t, cmd)
			} else {
				keyboard, output = startOnTerminal(t, cmd)
			}
			output.await(t, "ready")
			// Holding stateshim back keeps a copy that it passes on from merging with one that came directly.
			require.NoError(t, cmd.Process.Signal(syscall.SIGSTOP))
			switch c.to {
			case "keyboard":
				_, err := keyboard.WriteString("\x03")
				require.NoError(t, err)
			case "group":
				require.NoError(t, syscall.Kill(-cmd.Process.Pid, c.signal))
			default:
				require.NoError(t, cmd.Process.Signal(c.signal))
			}
			time.Sleep(150 * time.Millisecond)
			require.NoError(t, cmd.Process.Signal(syscall.SIGCONT))
			output.await(t, "got "+c.signal.String())
			time.Sleep(150 * time.Millisecond)
			require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
			output.await(t, "over")
			require.NoError(t, cmd.Wait())
			require.Equal(t, 1, strings.Count(output.String(), "got "), output)
		})
	}
}

func TestHangupStaysIgnoredUnderNohup(t *testing.T) {
	t.Parallel()
	cmd := scriptedRun(t, "--", "sh", "-c", "kill -HUP $PPID $$; echo survived")
	nohup := exec.Command("nohup", cmd.Args...)
	nohup.Dir, nohup.Env = cmd.Dir, cmd.Env
	output, err := nohup.CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(output), "survived")
}
