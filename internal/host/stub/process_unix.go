//go:build unix

package stub

import (
	"os"
	"os/exec"
	"syscall"
)

// ExitCode follows the shell for a process that a signal ended.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// become replaces this process, so that signals reach the command directly.
func become(cmd *exec.Cmd) (int, error) {
	return 0, syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
}

// endGroup kills this process and whatever its plugin started, if the engine gave them a group of their own.
func endGroup() {
	if syscall.Getpgrp() == os.Getpid() {
		_ = syscall.Kill(0, syscall.SIGKILL)
	}
}
