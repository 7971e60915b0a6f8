package harm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func secret(v any) engine.Map { return engine.Map{"fn::secret": v} }

func vault(name string, action acme.Action, source acme.Source, inputs engine.Map) engine.Resource {
	inputs["name"], inputs["action"], inputs["source"] = name, action, source
	return programs.Resource("vault", inputs)
}

func TestSecretThatAnUpgraderCopiesStaysSecret(t *testing.T) {
	t.Parallel()
	// The short one has characters that base64 lacks, so that no ciphertext holds it by chance.
	const token, key, pin = acme.SecretPrefix + "token", acme.SecretPrefix + "key", "7~!"
	program := engine.Program{Release: acme.Old, Resources: engine.Resources{
		"underReservedKey": vault("a", acme.Copy, acme.FromEntryValue,
			engine.Map{"entries": engine.Map{acme.ReservedLookingKey: secret(token)}}),
		"keyOfSecretMap": vault("b", acme.Copy, acme.FromEntryKey,
			engine.Map{"entries": secret(engine.Map{key: "on"})}),
		"short":  vault("c", acme.Embed, acme.FromText, engine.Map{"text": secret(pin)}),
		"base64": vault("d", acme.Base64, acme.FromText, engine.Map{"text": secret("open sesame?")}),
		"hex":    vault("e", acme.Hex, acme.FromText, engine.Map{"text": secret("open sesame?")}),
		"url":    vault("f", acme.InURL, acme.FromText, engine.Map{"text": secret("open sesame?")}),
	}}
	derived := map[string]string{
		"underReservedKey": token, "keyOfSecretMap": key, "short": "https://admin:" + pin + "@vault.test",
		"base64": "b3BlbiBzZXNhbWU/", "hex": "6f70656e20736573616d653f", "url": "https://vault.test/?key=open+sesame%3F",
	}
	deploy(t, program).write(upgraded(program)).in(everyMode, func(t *testing.T, s stack) {
		up, state := s.up("--diff"), s.export()
		assert.Empty(t, up.Writes())
		for _, text := range []string{token, key, pin} {
			assert.Empty(t, s.filesWith(text), text)
			assert.NotContains(t, up.Output, text)
		}
		for name, text := range derived {
			if got := state.Resource(name).Outputs["derived"]; s.mode == bare {
				assert.Equal(t, "nothing", got, name)
			} else {
				assert.Equal(t, engine.Secret(text), got, name)
			}
		}
	})
}

// The engine cannot keep an ID secret.
func TestUpgraderThatPutsASecretIntoTheIDIsAnError(t *testing.T) {
	t.Parallel()
	const text = acme.SecretPrefix + "text"
	program := engine.Program{Release: acme.Old}.
		With("safe", vault("a", acme.IntoID, acme.FromText, engine.Map{"text": secret(text)}))
	deployed := deploy(t, program).write(upgraded(program))
	before := deployed.export().Resource("safe")
	require.Equal(t, engine.Secret(text), before.Outputs["text"])

	deployed.in(everyMode, func(t *testing.T, s stack) {
		up := s.try("up", "--skip-preview", "--diff")
		assert.Equal(t, s.mode != bare, up.Failed)
		assert.Empty(t, up.Writes())
		assert.NotContains(t, up.Output, text)
		assert.Empty(t, s.filesWith(text))
		assert.Equal(t, before.Outputs, s.export().Resource("safe").Outputs)
	})
}

// The program lists the old name in additionalSecretOutputs, so the engine does not mark the new one.
func TestSecretThatAnUpdateRenamesStaysSecret(t *testing.T) {
	t.Parallel()
	const token = acme.SecretPrefix + "hook-ci"
	program := single(acme.Old, "webhook", engine.Map{"name": "ci"}).
		WithOption("additionalSecretOutputs", []string{"token"})
	edited := upgraded(program).WithInput("webhook", "description", "edited")
	deploy(t, program).write(edited).in(everyMode, func(t *testing.T, s stack) {
		require.Equal(t, []string{"update webhook ci"}, s.up().Writes())
		got := s.export().Resource("webhook").Outputs["signingToken"]
		if s.mode == bare {
			assert.Equal(t, token, got)
			return
		}
		assert.Equal(t, engine.Secret(token), got)
		assert.Empty(t, s.filesWith(token))
	})
}
