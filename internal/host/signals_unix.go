//go:build unix

package host

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

var passedSignals = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}

// arrangeSignals sees to it that the command gets each signal once: to Pulumi a second interrupt means
// "stop at once, whatever is lost". A command that shares our terminal shares our process group, and gets the
// keyboard's signals by itself. Any other has its own group, and gets every signal from us.
func arrangeSignals(cmd *exec.Cmd, sharesTerminal bool) (pass func(os.Signal)) {
	shared := sharesTerminal && inForeground()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !shared}
	return func(received os.Signal) {
		if !shared || received != syscall.SIGINT && received != syscall.SIGQUIT {
			_ = cmd.Process.Signal(received) // it may have exited
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}
