package secrets

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A hiding is one way for a program to hold a secret.
type hiding struct {
	name   string
	source acme.Source
	length int
	// inputs holds the secret text.
	inputs func(text string) map[string]any
}

func secret(v any) *resource.Secret { return &resource.Secret{Element: resource.NewPropertyValue(v)} }

func asText(text string) map[string]any { return map[string]any{"text": secret(text)} }

func underKey(key string) func(string) map[string]any {
	return func(text string) map[string]any { return map[string]any{"entries": map[string]any{key: secret(text)}} }
}

var hidings = []hiding{
	{"string", acme.FromText, 12, asText},
	{"short string", acme.FromText, 3, asText},
	{"map value", acme.FromEntryValue, 12, underKey("token")},
	{"value under a reserved-looking key", acme.FromEntryValue, 12, underKey(acme.ReservedLookingKey)},
	{"value of a secret map", acme.FromEntryValue, 12, func(text string) map[string]any {
		return map[string]any{"entries": secret(map[string]any{"token": text})}
	}},
	{"key of a secret map", acme.FromEntryKey, 12, func(text string) map[string]any {
		return map[string]any{"entries": secret(map[string]any{text: "enabled"})}
	}},
	{"output", acme.FromCredential, 12, asText},
}

var actions = []acme.Action{acme.Copy, acme.Embed, acme.AsKey, acme.UnderKey, acme.IntoID, acme.Refuse}

// A vault is one random resource. It has three secrets: its hiding's, a phrase that a rule renames, and
// a credential that the upgrader moves.
type vault struct {
	hiding
	action             acme.Action
	id                 string
	text, phrase, note string
	// updatesFirst orders the calls that follow its migration.
	updatesFirst bool
}

func newVault(random *rand.Rand, h hiding, action acme.Action) vault {
	return vault{
		hiding: h, action: action, id: fmt.Sprintf("v%016x", random.Uint64()),
		text: randomText(random, h.length), phrase: randomText(random, 4+random.IntN(20)),
		updatesFirst: random.IntN(2) == 0,
	}
}

// randomText starts with characters that no message has side by side, so that a match is always a leak.
func randomText(random *rand.Rand, length int) string {
	alphabets := []string{"JQXZ", "23456789", "BCDFGHKLMNPRSTVW"}
	var text strings.Builder
	for i := range length {
		alphabet := alphabets[min(i, len(alphabets)-1)]
		text.WriteByte(alphabet[random.IntN(len(alphabet))])
	}
	return text.String()
}

func (v vault) secrets() []string { return []string{v.text, v.phrase, acme.Credential(v.id)} }

// handled is the secret that the action works on.
func (v vault) handled() string {
	if v.source == acme.FromCredential {
		return acme.Credential(v.id)
	}
	return v.text
}

// migratable reports whether the upgrader's result can be stored.
func (v vault) migratable() bool { return v.action != acme.IntoID && v.action != acme.Refuse }

func (v vault) program(release acme.Release) resource.PropertyMap {
	inputs := v.inputs(v.text)
	inputs["name"], inputs["source"], inputs["action"] = v.id, string(v.source), string(v.action)
	if v.note != "" {
		inputs["note"] = v.note
	}
	if release == acme.Old {
		inputs["phrase"] = secret(v.phrase)
	} else {
		inputs["passphrase"] = secret(v.phrase)
	}
	return resource.NewPropertyMapFromMap(inputs)
}

// migratedOutputs says which secret each output must hold once the vault is migrated.
func (v vault) migratedOutputs() map[resource.PropertyKey]string {
	want := map[resource.PropertyKey]string{"passphrase": v.phrase, "credential": acme.Credential(v.id)}
	switch v.action {
	case acme.Copy, acme.Embed:
		want["derived"] = v.handled()
	case acme.AsKey, acme.UnderKey:
		want["index"] = v.handled()
	}
	return want
}
