//go:build linux

// Package soak kills a process in the middle of a migration, and runs the command again.
package soak

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	sample = flag.Int("sample", 4, "how many points to try for each victim; 0 for all")
	seed   = flag.Uint64("seed", 1, "picks the sample")
)

// The principal's upgrader fails if it runs twice, the password would be rotated by a replacement, and
// the key and the database have secrets that an upgrader and a rule move.
var source = programs.Join(programs.Principal, programs.APIKey, programs.Database)

// A soak is a way to migrate a stack.
type soak struct {
	// plugin is the new release, and program is written for it.
	plugin  acme.Plugin
	program engine.Program
	// command returns the run to disturb.
	command func(*engine.Stack) *exec.Cmd
	// again runs the command undisturbed, and returns its output. want is the state that it must reach.
	again func(t *testing.T, s *engine.Stack, want engine.State) string
	// crucial is a point that the command must reach, and that every sample has.
	crucial string

	tripwire string
	stale    *engine.Stack // deployed with the old release, with the program and the plugin of the new
}

func (s *soak) deploy(t *testing.T, toolchain *acmetest.Toolchain) {
	t.Helper()
	var err error
	s.tripwire, err = toolchain.Build("./cmd/tripwire")
	require.NoError(t, err)
	s.stale, err = toolchain.NewStack()
	require.NoError(t, err)
	require.NoError(t, s.stale.Write(source(acme.Old)))
	succeeds(t, s.stale, "up", "--skip-preview")
	require.NoError(t, s.stale.Write(s.program))
	require.NoError(t, s.stale.Install(acmetest.Plugin(s.plugin)))
}

func (s soak) killAtEachPoint(t *testing.T) {
	undisturbed, points, _ := s.run(t, "", -1)
	require.Contains(t, points, "after-Update")
	require.Contains(t, points, s.crucial)
	want := undisturbed.MustExport(t)
	require.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), want.Resource("key").Outputs["accessToken"])
	require.Equal(t, engine.Secret(acme.SecretPrefix+"dsn-orders"), want.Resource("db").Outputs["connectionString"])
	require.Equal(t, engine.Secret(programs.DatabasePassword), want.Resource("db").Outputs["adminPassword"])
	t.Logf("an undisturbed run has %d points", len(points))

	random := rand.New(rand.NewPCG(*seed, 0))
	for _, victim := range []string{callee, everything} {
		chosen := random.Perm(len(points))
		if *sample > 0 {
			chosen = chosen[:min(*sample, len(chosen))]
		}
		if crucial := slices.Index(points, s.crucial); !slices.Contains(chosen, crucial) {
			chosen = append(chosen, crucial)
		}
		for _, point := range chosen {
			t.Run(fmt.Sprintf("%s/%d", victim, point), func(t *testing.T) {
				t.Parallel()
				stack, reached, output := s.run(t, victim, point)
				require.Greater(t, len(reached), point, "nothing was killed")
				t.Log("killed", reached[point])
				s.requireRecovery(t, stack, output, want)
			})
		}
	}
}

func succeeds(t *testing.T, s *engine.Stack, args ...string) engine.Result {
	return s.Succeeds(t, args...)
}

func (s soak) requireRecovery(t *testing.T, stack *engine.Stack, output string, want engine.State) {
	t.Helper()
	unlocking, err := stack.Command("cancel", "--yes").CombinedOutput() // a killed CLI leaves its lock
	require.NoError(t, err, "%s", unlocking)
	output += s.again(t, stack, want)
	preview := succeeds(t, stack, "preview", "--expect-no-changes")
	require.Empty(t, acmetest.Upgrades(preview), "the state is not labelled as upgraded")

	got := stack.MustExport(t)
	for name := range source(acme.New).Resources {
		require.Equal(t, want.Resource(name).ID, got.Resource(name).ID, name)
		require.Equal(t, want.Resource(name).Outputs, got.Resource(name).Outputs, name)
	}
	calls, err := stack.Cloud.Calls().Since(0)
	require.NoError(t, err)
	require.Len(t, calls, len(source(acme.Old).Resources), "the cloud has seen more than the first creates")
	upgrades, err := acme.Upgrades(stack.Cloud).Since(0)
	require.NoError(t, err)
	require.NotEmpty(t, upgrades)
	for _, upgrade := range upgrades {
		require.False(t, strings.HasPrefix(upgrade.ID, acme.PrincipalPrefix), "an upgrader ran on upgraded state")
	}
	requireNoLeak(t, stack, output)
}

// requireNoLeak looks at the output, the backend, the project, the backups, and the temporary files.
func requireNoLeak(t *testing.T, s *engine.Stack, output string) {
	t.Helper()
	require.NotContains(t, output, acme.SecretPrefix)
	leaks := s.Leaks(t, acme.SecretPrefix)
	require.Empty(t, leaks)
	cmd := s.Command()
	for _, dir := range []string{cmd.Dir, variable(cmd, "PULUMI_HOME"), variable(cmd, "TMPDIR")} {
		require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if entry != nil && entry.Name() == "plugins" { // the provider has the prefix in its code
				return fs.SkipDir
			}
			// The program is where the secret inputs come from.
			if err != nil || !entry.Type().IsRegular() || path == filepath.Join(cmd.Dir, "Pulumi.yaml") {
				return err
			}
			text, err := os.ReadFile(path)
			require.NotContains(t, string(text), acme.SecretPrefix, path)
			return err
		}))
	}
}

// variable is the value that a command will find in its environment.
func variable(cmd *exec.Cmd, name string) string {
	for _, entry := range slices.Backward(cmd.Env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
