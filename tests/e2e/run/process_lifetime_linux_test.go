package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// parentOf is 0 for a process that has ended.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	if len(fields) < 2 || fields[0] == "Z" {
		return 0
	}
	parent, _ := strconv.Atoi(fields[1])
	return parent
}

// descendantsOf lists parents before their children.
func descendantsOf(pid int) (found []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if child, err := strconv.Atoi(entry.Name()); err == nil && parentOf(child) == pid {
			found = append(append(found, child), descendantsOf(child)...)
		}
	}
	return found
}

// listenersOf gives the addresses on which a process listens, in the kernel's hexadecimal.
func listenersOf(pid int) (hosts []string) {
	sockets := map[string]bool{}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		sockets[target] = true
	}
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, table))
		for line := range strings.Lines(string(text)) {
			const local, state, inode, listening = 1, 3, 9, "0A"
			if fields := strings.Fields(line); fields[state] == listening && sockets["socket:["+fields[inode]+"]"] {
				host, _, _ := strings.Cut(fields[local], ":")
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

func TestRunListensOnLoopbackAndEndsWithAKilledCLI(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t, "NATIVE_CREATE=hang")
	// A provider resource gives the state something to move, and needs no Create.
	s.write(engine.Program{Release: native.Old}.With("east", engine.Resource{Type: acme.ProviderType})).succeeds("up", "--skip-preview")
	s.write(notes(native.Old, "note").WithProvider("west"))
	s.Env = []string{"TMPDIR=" + tempDirLeftEmpty(t)}
	// Moves put the language host behind a stub too, so every process and every kind of relay is the run's.
	cmd := s.moving("{from: east, to: west}").Command("up", "--yes", "--skip-preview", "--non-interactive")
	output := startDetached(t, cmd)
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(cmd.Dir, "hanging"))
		return err == nil
	}, 30*time.Second, 10*time.Millisecond, "%s", output)

	listeners := listenersOf(cmd.Process.Pid)
	require.GreaterOrEqual(t, len(listeners), 4, "for stubs, the provider, the language host and the aliases")
	for _, host := range listeners {
		require.Equal(t, "0100007F", host)
	}

	started := descendantsOf(cmd.Process.Pid)
	require.GreaterOrEqual(t, len(started), 5, "the CLI, and two plugins with their stubs")
	cli, err := os.FindProcess(started[0])
	require.NoError(t, err)
	require.NoError(t, cli.Kill())
	require.EqualError(t, cmd.Wait(), "exit status 137")
	for _, pid := range started {
		// A killed process takes a moment to go.
		require.Eventually(t, func() bool { return parentOf(pid) == 0 }, time.Second, 10*time.Millisecond, "process %d outlives the run", pid)
	}
}
