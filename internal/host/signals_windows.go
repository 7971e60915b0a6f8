package host

import (
	"os"
	"os/exec"
)

var passedSignals = []os.Signal{os.Interrupt}

// arrangeSignals has nothing to do: the console interrupts every process attached to it.
func arrangeSignals(*exec.Cmd, bool) (pass func(os.Signal)) { return func(os.Signal) {} }
