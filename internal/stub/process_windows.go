package stub

import "os"

// ExitCode is that of a process that has ended.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }

// endGroup has nothing to do: Windows has no process groups to signal.
func endGroup() {}
