//go:build linux

package soak

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// front takes the CLI's place on PATH, and puts the tripwire before an import.
const front = `#!/bin/sh
case " $* " in *" import "*) TRIPWIRE_CLI="$SOAK_CLI" exec "$SOAK_TRIPWIRE" "$@" ;; esac
exec "$SOAK_CLI" "$@"
`

func TestUpgradeKilledAtEachCall(t *testing.T) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	rules, err := filepath.Abs("../../internal/provider/acme/rules.yaml")
	require.NoError(t, err)
	frontDir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(frontDir, "pulumi"), []byte(front), 0o700))
	upgrade := func(stack *engine.Stack) *exec.Cmd {
		return stack.Tool(stateshim, "upgrade", "--yes", "--rules", rules)
	}

	s := soak{plugin: acme.Plugin{Release: acme.New}, crucial: "locked-import"}
	// The old names in this option would block the upgrade.
	s.program = source(acme.New).
		WithOption("additionalSecretOutputs", []string{"accessToken"}, "key").
		WithOption("additionalSecretOutputs", []string{"connectionString"}, "db")
	s.command = func(stack *engine.Stack) *exec.Cmd {
		cmd := upgrade(stack)
		cmd.Env = append(cmd.Env, fmt.Sprintf("PATH=%s:%s", frontDir, variable(cmd, "PATH")),
			"SOAK_CLI="+stack.Command().Path, "SOAK_TRIPWIRE="+s.tripwire)
		return cmd
	}
	s.again = func(t *testing.T, stack *engine.Stack, want engine.State) string {
		result, err := stack.Observe(upgrade(stack))
		require.NoError(t, err)
		require.False(t, result.Failed, result.Output)
		got, err := stack.Export()
		require.NoError(t, err)
		require.Empty(t, got.Deployment.PendingOperations)
		require.Equal(t, repeatable(t, want), repeatable(t, got))
		return result.Output
	}
	s.deploy(t, toolchain)
	s.killAtEachPoint(t)
}

// repeatable returns the resources without the providers' IDs, which are random.
func repeatable(t *testing.T, state engine.State) map[resource.URN]apitype.ResourceV3 {
	t.Helper()
	all := map[resource.URN]apitype.ResourceV3{}
	for _, r := range state.Deployment.Resources {
		if providers.IsProviderType(r.Type) {
			r.ID = ""
		}
		r.Provider = r.Provider[:max(0, strings.LastIndex(r.Provider, resource.URNNameDelimiter))]
		require.NotContains(t, all, r.URN)
		all[r.URN] = r
	}
	return all
}
