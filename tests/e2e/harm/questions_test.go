package harm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// A provider is asked only about real state, and only in ways that it supports.

func note(inputs engine.Map) engine.Resource {
	return engine.Resource{Type: native.Note, Properties: inputs}
}

func oneNote(release acme.Release) engine.Program {
	return engine.Program{Release: release}.With("note", note(engine.Map{"name": "a"}))
}

// The state has the bridge's marks, as when a native provider takes over from a bridged one.
func TestPreviewSendsNoUpdateToAProviderThatCannotPreview(t *testing.T) {
	t.Parallel()
	deployed := deployNative(t, native.NoPreview, oneNote(native.New))
	state := deployed.export()
	state.Resource("note").Inputs["__defaults"] = []any{}
	state.Resource("note").Outputs[engine.DeltaKey] = engine.Map{"obj": engine.Map{}}
	deployed.restore(state)

	deployed.in(everyMode, func(t *testing.T, s stack) {
		preview := s.run("preview")
		assert.Empty(t, preview.Changes())
		assert.Empty(t, preview.Calls)
	})
}

// The engine previews for such a provider by handing the program its own inputs.
func TestPreviewHasMigratedOutputsThoughTheProviderCannotPreview(t *testing.T) {
	t.Parallel()
	edited := func(text string) engine.Resource { return note(engine.Map{"name": "b", "text": text}) }
	deployed := deployNative(t, native.NoPreview, oneNote(native.Old).With("edited", edited("before")))
	deployed.rules = native.Rules
	deployed.write(oneNote(native.New).With("edited", edited("after")).
		With("reader", note(engine.Map{"name": "c", "text": "${note.token}"})))

	deployed.in(everyMode, func(t *testing.T, s stack) {
		preview := s.run("preview")
		assert.Empty(t, preview.Calls, "neither the create nor the real update may reach the provider")
		assert.Subset(t, preview.Changes(), changes{"edited": "update", "reader": "create"})
		if got := preview.Step("reader").Inputs["text"]; s.mode == bare {
			assert.NotEqual(t, native.Token("a"), got)
		} else {
			assert.Equal(t, native.Token("a"), got)
		}
	})
}

// An output named id makes the state look bridged.
func TestNativeProviderIsAskedOnlyAboutRealResources(t *testing.T) {
	t.Parallel()
	deployNative(t, native.OwnID, oneNote(native.New)).in(everyMode, func(t *testing.T, s stack) {
		preview := s.try("preview")
		assert.False(t, preview.Failed)
		assert.NotContains(t, preview.Output, "panic")
		ids, err := native.DiffedIDs(s.Cloud).Since(0)
		require.NoError(t, err)
		require.NotEmpty(t, ids)
		assert.Subset(t, []string{"a"}, ids)
	})
}

// The relic's hook resets any schema version, so the bridge refuses no state before upstream sees it.
func TestUpgraderRunsOnlyOnRealState(t *testing.T) {
	t.Parallel()
	program := single(acme.Old, "relic", engine.Map{"name": "urn"})
	deploy(t, program).write(upgraded(program)).in(everyMode, func(t *testing.T, s stack) {
		preview := s.run("preview")
		require.NotEmpty(t, acmetest.Upgrades(preview))
		assert.Subset(t, []acme.Upgrade{{Kind: "relic", ID: "urn", From: 1}}, acmetest.Upgrades(preview))
	})
}
