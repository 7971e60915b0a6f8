package shim

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func nativeBinary() (string, error) { return toolchain.Build("./cmd/pulumi-resource-native") }

// installNative installs both releases of the native provider; the new one adopts the shim as given.
func installNative(t *testing.T, s *engine.Stack, adoption string) {
	t.Helper()
	binary, err := nativeBinary()
	require.NoError(t, err)
	require.NoError(t, s.InstallBinary("acme", native.Old, binary, "NATIVE_VERSION="+native.Old))
	require.NoError(t, s.InstallBinary("acme", native.New, binary, "NATIVE_VERSION="+native.New, "NATIVE_SHIM="+adoption))
}

// upgradedNote deploys a note with the old release, and returns its stack with the program for the new one.
func upgradedNote(t *testing.T, adoption string) *engine.Stack {
	t.Helper()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	installNative(t, s, adoption)
	require.NoError(t, s.Write(engine.Program{Release: native.Old, Resources: engine.Resources{"note": {
		Type: native.Note, Properties: engine.Map{"name": "a", "tag": "red"}, Options: engine.Map{"additionalSecretOutputs": []string{"key"}},
	}}}))
	mustRun(t, s, "up", "--skip-preview")
	require.NoError(t, s.Write(engine.Program{
		Release:   native.New,
		Resources: engine.Resources{"note": {Type: native.Note, Properties: engine.Map{"name": "a", "labels": []string{"red"}}}},
		Outputs:   engine.Map{"token": "${note.token}"},
	}))
	return s
}

func mustRun(t *testing.T, s *engine.Stack, args ...string) engine.Result {
	return s.Succeeds(t, args...)
}

func TestNativeProvider(t *testing.T) {
	t.Parallel()
	t.Run("bare, it replaces the note", func(t *testing.T) {
		t.Parallel()
		require.Contains(t, mustRun(t, upgradedNote(t, ""), "preview").Changes()["note"], "replace")
	})
	for _, adoption := range []string{"wrap", "intercept"} {
		t.Run(adoption, func(t *testing.T) {
			t.Parallel()
			s := upgradedNote(t, adoption)
			up := mustRun(t, s, "up")
			require.Equal(t, map[string]string{"note": "update"}, up.Changes())
			require.Contains(t, strings.Join(up.Messages["note"], ""), "the cloud is untouched")
			require.Empty(t, up.Calls)

			state, err := s.Export()
			require.NoError(t, err)
			require.Equal(t, engine.Secret(native.Token("a")), state.Outputs()["token"])
			leaks, err := s.StateFilesWith(native.Token("a"))
			require.NoError(t, err)
			require.Empty(t, leaks)

			installNative(t, s, "")
			mustRun(t, s, "preview", "--expect-no-changes")
		})
	}
}
