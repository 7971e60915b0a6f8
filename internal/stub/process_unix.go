//go:build unix

package stub

import (
	"os"
	"syscall"
)

// ExitCode follows the shell for a process that a signal ended.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// endGroup kills this process and whatever its plugin started, if the engine gave them a group of their own.
func endGroup() {
	if syscall.Getpgrp() == os.Getpid() {
		_ = syscall.Kill(0, syscall.SIGKILL)
	}
}
