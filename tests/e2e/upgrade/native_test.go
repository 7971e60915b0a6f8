package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func nativeBinary() (string, error) { return toolchain.Build("./cmd/pulumi-resource-native") }

func (s stack) installNative(name, version string, variables ...string) {
	s.t.Helper()
	binary, err := nativeBinary()
	require.NoError(s.t, err)
	require.NoError(s.t, s.InstallBinary(name, version, binary, append(variables, "NATIVE_VERSION="+version)...))
}

func TestNativeProvider(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Current, acme.Plugin{})
	s.installNative(acme.Name, native.Old)
	s.installNative(acme.Name, native.New)
	note := func(release acme.Release, inputs engine.Map) engine.Program {
		return engine.Program{Release: release, Resources: engine.Resources{"note": {Type: native.Note, Properties: inputs}}}
	}
	s.up(note(native.Old, engine.Map{"name": "a", "tag": "red"})).write(note(native.New, engine.Map{"name": "a", "labels": []string{"red"}}))
	require.Contains(t, s.succeeds("preview").Changes()["note"], "replace")

	o := s.upgrade("--yes", "--rules", file(t, native.Rules))
	require.False(t, o.Failed)
	assert.Equal(t, native.Token("a"), s.state().Resource("note").Outputs["token"])
	s.assertSettled()
}

// The parameterized package takes a bridged provider's changed ID into an input, which it is happy to replace.
func TestTwoProvidersOneParameterized(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Current, acme.Plugin{})
	s.installNative(native.Base, "0.1.0")
	become := func(release acme.Release, inputs engine.Map) stack {
		sdk := filepath.Join(s.Command().Dir, "sdks", "notes", "notes.yaml")
		require.NoError(t, os.MkdirAll(filepath.Dir(sdk), 0o700))
		require.NoError(t, os.WriteFile(sdk, fmt.Appendf(nil, "packageDeclarationVersion: 1\nname: %s\nversion: 0.1.0\n"+
			"parameterization: {name: notes, version: %s, value: eA==}\n", native.Base, release), 0o600))
		note := engine.Resource{Type: "notes:index:Note", Properties: inputs, Options: engine.Map{"version": ""}}
		return s.write(programs.Principal(release).With("note", note))
	}
	become(acme.Old, engine.Map{"name": "a", "tag": "red", "text": "${principal.id}"}).succeeds("up", "--skip-preview")
	rules := file(t, strings.ReplaceAll(native.Rules, "acme", "notes"))

	o := become(acme.New, engine.Map{"name": "a", "labels": []string{"red"}, "text": "${principal.id}"}).upgrade("--yes", "--rules", rules)
	assert.Contains(t, o.blocked()["note"], "would be updated: text is given the ID of")

	o = become(acme.New, engine.Map{"name": "a", "labels": []string{"red"}, "text": "${principal.objectId}"}).upgrade("--yes", "--rules", rules)
	require.False(t, o.Failed)
	assert.Len(t, o.Providers, 2)
	s.assertSettled()
}
