//go:build linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// interloper takes the CLI's place on PATH. It lists each moment of a command, which is before and after each call
// of Pulumi, and has another update run at one of them. An import begins when its input is complete.
const interloper = `#!/bin/sh
moment() {
	while ! mkdir "$SOAK_DIR/turn" 2>/dev/null; do sleep 0.05; done
	name="$1 $(grep -c "^$1" "$SOAK_DIR/moments")"
	echo "$name" >>"$SOAK_DIR/moments"
	rmdir "$SOAK_DIR/turn"
	[ "$name" != "$SOAK_MOMENT" ] || env -u STATESHIM_RUN PULUMI_HOME="$SOAK_HOME" PATH="$SOAK_PATH" \
		"$SOAK_CLI" up --yes --skip-preview --cwd "$SOAK_OTHER" --target "$SOAK_URN" </dev/null >"$SOAK_DIR/log" 2>&1
}
call="$1-$2"
[ "$call" != stack-import ] || input=$(cat)
moment "before-$call"
printf %s "$input" | "$SOAK_CLI" "$@"
status=$?
moment "after-$call"
exit $status
`

// Another checkout adds a resource at each moment. It must stay in state, or the command must fail and say where it is.
func TestASecondWriterLosesNothing(t *testing.T) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	front := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(front, "pulumi"), []byte(interloper), 0o700))

	// The other update has a provider of its own, so that it works whatever has been stored.
	late := engine.Program{Release: acme.Old}.With("late", programs.Resource("bucket", engine.Map{"name": "late"})).WithProvider("own")
	deployed, err := toolchain.NewStack()
	require.NoError(t, err)
	own := engine.Program{}.With("own", late.Resources["own"]).WithOption("version", acme.Old)
	require.NoError(t, deployed.Write(programs.Principal(acme.Old).And(own)))
	succeeds(t, deployed, "up", "--skip-preview")
	require.NoError(t, deployed.Write(programs.Principal(acme.New).And(own)))
	other, err := deployed.Clone()
	require.NoError(t, err)
	require.NoError(t, other.Write(late))

	run := func(t *testing.T, args []string, moment string) (_ *engine.Stack, _ engine.Result, moments []string) {
		stack, err := deployed.Clone()
		require.NoError(t, err)
		dir, cmd := t.TempDir(), stack.Tool(stateshim, args...)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "moments"), nil, 0o600))
		cmd.Env = append(cmd.Env, "SOAK_PATH="+variable(cmd, "PATH"), fmt.Sprintf("PATH=%s:%s", front, variable(cmd, "PATH")),
			"SOAK_DIR="+dir, "SOAK_MOMENT="+moment, "SOAK_CLI="+stack.Command().Path, "SOAK_HOME="+variable(cmd, "PULUMI_HOME"),
			"SOAK_OTHER="+other.Command().Dir, "SOAK_URN="+late.URN("late"))
		result, err := stack.Observe(cmd)
		require.NoError(t, err)
		list, err := os.ReadFile(filepath.Join(dir, "moments"))
		require.NoError(t, err)
		if log, _ := os.ReadFile(filepath.Join(dir, "log")); moment != "" {
			require.Contains(t, result.Writes(), "create bucket late", "%s", log)
		}
		return stack, result, strings.Split(strings.TrimSpace(string(list)), "\n")
	}

	for _, args := range [][]string{{"upgrade", "--yes"}, {"mv", "reader", "viewer", "--stack=dev", "--yes"}} {
		_, undisturbed, moments := run(t, args, "")
		require.False(t, undisturbed.Failed, undisturbed.Output)
		const gap = "before-stack-import 0"
		require.Contains(t, moments, gap)
		if slices.Sort(moments); *sample > 0 {
			rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(moments), reflect.Swapper(moments))
			moments = slices.Compact(slices.Sorted(slices.Values(append(moments[:min(*sample/2, len(moments))], gap))))
		}
		for _, moment := range moments {
			t.Run(args[0]+"/"+moment, func(t *testing.T) {
				t.Parallel()
				stack, result, _ := run(t, args, moment)
				state, err := stack.Export()
				require.NoError(t, err)
				if state.Resource("late").URN != "" {
					require.False(t, result.Failed && strings.Contains(result.Output, "stack import --stack"), "it offers to erase that")
					return
				}
				require.True(t, result.Failed, "the other update is lost in silence")
				require.Contains(t, result.Output, ".pulumi/history")
				kept, err := stack.StateFilesWith(late.URN("late"))
				require.NoError(t, err)
				require.Regexp(t, `\.checkpoint\.json`, kept)
			})
		}
	}
}
