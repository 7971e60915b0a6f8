package stub

import (
	"os"
	"os/exec"
	"os/signal"
)

// ExitCode is that of a process that has ended.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }

// become runs the command to its end. The console interrupts it directly.
func become(cmd *exec.Cmd) (int, error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return ExitCode(cmd.ProcessState), nil
}

// endGroup has nothing to do: Windows has no process groups to signal.
func endGroup() {}
