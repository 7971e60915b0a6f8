//go:build linux

// Package soak kills the provider, or the CLI, in the middle of a migrating `pulumi up`, and runs it again.
package soak

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/engine"
	"github.com/stateshim/stateshim/tests/programs"
)

var (
	sample = flag.Int("sample", 4, "how many points to try for each victim; 0 for all")
	seed   = flag.Uint64("seed", 1, "picks the sample")
)

// The principal's upgrader fails if it runs twice, the password would be rotated by a replacement, and
// the key and the database have secrets that an upgrader and a rule move.
var source = programs.Join(programs.Principal, programs.APIKey, programs.Database)

type soak struct {
	tripwire string
	upgraded *engine.Stack // deployed with the old release, with the program and the plugin of the new
}

func TestKilledAtEachCall(t *testing.T) {
	toolchain, err := engine.Prepare()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	var s soak
	s.tripwire, err = toolchain.Build("./cmd/tripwire")
	require.NoError(t, err)
	s.upgraded, err = toolchain.NewStack()
	require.NoError(t, err)
	require.NoError(t, s.upgraded.Write(source(acme.Old)))
	succeeds(t, s.upgraded, "up", "--skip-preview")
	require.NoError(t, s.upgraded.Write(source(acme.New)))
	require.NoError(t, s.upgraded.Install(acme.Plugin{Release: acme.New, Shim: true, Rules: true}))

	undisturbed, points, _ := s.up(t, "", -1)
	require.Contains(t, points, "after-Update")
	want, err := undisturbed.Export()
	require.NoError(t, err)
	require.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), want.Resource("key").Outputs["accessToken"])
	require.Equal(t, engine.Secret(acme.SecretPrefix+"dsn-orders"), want.Resource("db").Outputs["connectionString"])
	require.Equal(t, engine.Secret(programs.DatabasePassword), want.Resource("db").Outputs["adminPassword"])
	t.Logf("an undisturbed run has %d points", len(points))

	random := rand.New(rand.NewPCG(*seed, 0))
	for _, victim := range []string{"provider", "CLI"} {
		chosen := random.Perm(len(points))
		if *sample > 0 {
			chosen = chosen[:min(*sample, len(chosen))]
		}
		for _, point := range chosen {
			t.Run(fmt.Sprintf("%s/%d", victim, point), func(t *testing.T) {
				t.Parallel()
				stack, reached, output := s.up(t, victim, point)
				require.Greater(t, len(reached), point, "nothing was killed")
				t.Log("killed", reached[point])
				requireRecovery(t, stack, output, want)
			})
		}
	}
}

// up migrates a copy of the stack, and kills the victim at a point. It returns the points that were reached.
func (s soak) up(t *testing.T, victim string, fatal int) (stack *engine.Stack, points []string, output string) {
	t.Helper()
	stack, err := s.upgraded.Clone()
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, stack.InstallBinary(acme.Name, string(acme.New), s.tripwire,
		"TRIPWIRE_PLUGIN="+s.upgraded.PluginCommand(acme.New).Path, "TRIPWIRE_TEST="+listener.Addr().String()))

	var printed bytes.Buffer
	cli := stack.Command("up", "--yes", "--skip-preview", "--non-interactive", "--diff", "--debug")
	cli.Stdout, cli.Stderr, cli.SysProcAttr = &printed, &printed, &syscall.SysProcAttr{Setsid: true}
	require.NoError(t, cli.Start())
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
			} else if victim == "CLI" {
				_ = cli.Process.Kill()
				killDescendants(cli.Process.Pid)
			}
			_ = conn.Close()
		}
	}()
	err = cli.Wait()
	require.NoError(t, listener.Close())
	<-served
	killDescendants(cli.Process.Pid)
	require.True(t, err == nil || fatal >= 0, &printed)
	require.NoError(t, stack.Install(acme.Plugin{Release: acme.New, Shim: true, Rules: true}))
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

func succeeds(t *testing.T, s *engine.Stack, args ...string) engine.Result {
	t.Helper()
	result, err := s.Run(args...)
	require.NoError(t, err)
	require.False(t, result.Failed, result.Output)
	return result
}

func requireRecovery(t *testing.T, s *engine.Stack, output string, want engine.State) {
	t.Helper()
	unlocking, err := s.Command("cancel", "--yes").CombinedOutput() // a killed CLI leaves its lock
	require.NoError(t, err, "%s", unlocking)
	again := succeeds(t, s, "up", "--skip-preview", "--diff")
	for name, operations := range again.Changes() {
		require.Equal(t, "update", operations, name)
	}
	require.Empty(t, succeeds(t, s, "preview", "--expect-no-changes").Upgrades, "the state is not labelled as upgraded")

	got, err := s.Export()
	require.NoError(t, err)
	for name := range source(acme.New).Resources {
		require.Equal(t, want.Resource(name).ID, got.Resource(name).ID, name)
		require.Equal(t, want.Resource(name).Outputs, got.Resource(name).Outputs, name)
	}
	calls, err := s.Cloud.Calls().Since(0)
	require.NoError(t, err)
	require.Len(t, calls, len(source(acme.Old).Resources), "the cloud has seen more than the first creates")
	upgrades, err := acme.Upgrades(s.Cloud).Since(0)
	require.NoError(t, err)
	require.NotEmpty(t, upgrades)
	for _, upgrade := range upgrades {
		require.False(t, strings.HasPrefix(upgrade.ID, acme.PrincipalPrefix), "an upgrader ran on upgraded state")
	}
	leaks, err := s.StateFilesWith(acme.SecretPrefix)
	require.NoError(t, err)
	require.Empty(t, leaks)
	require.NotContains(t, output+again.Output, acme.SecretPrefix)
}
