package stub

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A process is one start of a plugin.
type process struct {
	cmd *exec.Cmd
	// serving is closed once the plugin's port has been announced, and ended once it has exited.
	serving, ended chan struct{}
	err            error // of waiting for it

	mu    sync.Mutex
	crash strings.Builder
}

// An announcer gets a plugin's port, and returns what the engine reads in its place. False kills the plugin.
type announcer func(port int) (line string, ok bool)

// startProcess starts a plugin with the stub's own directory, environment and streams.
func startProcess(path string, args []string, holdsPanics bool, announce announcer) (*process, error) {
	p := &process{cmd: exec.Command(path, args...), serving: make(chan struct{}), ended: make(chan struct{})}
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = os.Stdin, input, os.Stderr
	var copying sync.WaitGroup
	if holdsPanics {
		messages, stderr, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer stderr.Close()
		p.cmd.Stderr = stderr
		copying.Go(func() { p.copyMessages(messages) })
	}
	if err := errors.Join(p.cmd.Start(), input.Close()); err != nil {
		return nil, err
	}
	copying.Go(func() { p.copyOutput(output, announce) })
	copied := make(chan struct{})
	go func() {
		copying.Wait()
		close(copied)
	}()
	go func() {
		defer close(p.ended)
		p.err = p.cmd.Wait()
		select {
		case <-copied:
		case <-time.After(time.Second): // something that the plugin started holds its output open
		}
	}()
	return p, nil
}

func (p *process) copyOutput(output io.ReadCloser, announce announcer) {
	defer output.Close()
	lines := bufio.NewReader(output)
	first, _ := lines.ReadString('\n')
	if port, err := strconv.Atoi(strings.TrimSpace(first)); err == nil {
		var ok bool
		if first, ok = announce(port); !ok {
			_ = p.cmd.Process.Kill()
			return
		}
		close(p.serving)
	}
	_, _ = io.Copy(os.Stdout, io.MultiReader(strings.NewReader(first), lines)) // ends with the engine or the plugin
}

// copyMessages passes stderr on, except for a panic of a plugin that serves: that may quote secrets.
func (p *process) copyMessages(messages io.ReadCloser) {
	defer messages.Close()
	const longestCrash = 1 << 20
	for lines := bufio.NewReader(messages); ; {
		line, err := lines.ReadString('\n')
		begins := strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
		p.mu.Lock()
		held := p.crash.Len() > 0 || begins && isClosed(p.serving)
		if held && p.crash.Len() < longestCrash {
			p.crash.WriteString(line)
		}
		p.mu.Unlock()
		if !held {
			_, _ = os.Stderr.WriteString(line)
		}
		if err != nil {
			return
		}
	}
}

// cause says why a process has ended: a panic's whole message, so that a secret of many lines can be found in it.
func (p *process) cause() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.crash.Len() == 0 {
		return p.cmd.ProcessState.String()
	}
	message, _, _ := strings.Cut(p.crash.String(), "\n\ngoroutine ")
	return strings.ReplaceAll(message, "\n\t", "\n") // Go indents the later lines
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
