//go:build linux

package soak

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// The victims.
const (
	// callee is the process behind the tripwire: the provider, or the CLI that imports.
	callee = "callee"
	// everything is the command with all its descendants.
	everything = "everything"
)

// run migrates a copy of the stack, and kills the victim at a point. It returns the points that were reached.
func (s soak) run(t *testing.T, victim string, fatal int) (stack *engine.Stack, points []string, output string) {
	t.Helper()
	stack, err := s.stale.Clone()
	require.NoError(t, err)
	stack.Env = append(stack.Env, "TMPDIR="+t.TempDir())
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := "TRIPWIRE_TEST=" + listener.Addr().String()
	require.NoError(t, stack.InstallBinary(acme.Name, string(acme.New), s.tripwire,
		"TRIPWIRE_PLUGIN="+s.stale.PluginCommand(acme.Name, acme.New).Path, address))

	var printed bytes.Buffer
	cmd := s.command(stack)
	cmd.Env = append(cmd.Env, address)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &printed, &printed, &syscall.SysProcAttr{Setsid: true}
	require.NoError(t, cmd.Start())
	served := make(chan struct{})
	go func() {
		defer close(served)
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			var point string
			_, _ = fmt.Fscanln(conn, &point) // empty if the plugin is being stopped
			if points = append(points, point); len(points)-1 != fatal {
				_, _ = fmt.Fprint(conn, "go on")
			} else if victim == everything {
				_ = cmd.Process.Kill()
				killDescendants(cmd.Process.Pid)
			}
			_ = conn.Close()
		}
	}()
	err = cmd.Wait()
	require.NoError(t, listener.Close())
	<-served
	killDescendants(cmd.Process.Pid)
	require.True(t, err == nil || fatal >= 0, &printed)
	require.NoError(t, stack.Install(acmetest.Plugin(s.plugin)))
	return stack, points, printed.String()
}

// killDescendants kills what a command started with Setsid has left behind, and nothing else.
func killDescendants(leader int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if id, err := unix.Getsid(pid); err == nil && id == leader {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}
