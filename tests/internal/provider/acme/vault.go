package acme

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// A Source is where a vault's upgrader finds the value that it works on. It is the input `source`.
type Source string

// The sources.
const (
	FromText       Source = "text"        // the input text
	FromEntryValue Source = "entry value" // the value of the only entry in the input entries
	FromEntryKey   Source = "entry key"   // the key of that entry
	FromCredential Source = "credential"  // the output that the cloud issued
)

// An Action is what a vault's upgrader does with that value. It is the input `action`.
type Action string

// The actions.
const (
	Copy     Action = "copy"   // the output derived is the value
	Embed    Action = "embed"  // derived is a longer string
	Base64   Action = "base64" // derived is the value, encoded
	Hex      Action = "hex"
	InURL    Action = "in URL"
	AsKey    Action = "as key"    // the value is a key of the output index
	UnderKey Action = "under key" // the value is in index, under [ReservedLookingKey]
	IntoID   Action = "into ID"   // the value is a part of the ID
	Refuse   Action = "refuse"    // the upgrader fails, and quotes the value
)

// Refusal is in the error of the action [Refuse].
const Refusal = "has no place in version 2"

// ReservedLookingKey is a user's map key that starts like the bridge's own.
const ReservedLookingKey = "__TOKEN"

// VaultRules renames the input that a vault's upgrader cannot see.
const VaultRules = `version: 1
provider: {name: acme, since: 2.0.0}
resources:
  acme:index/vault:Vault:
    rules:
      - rename: {from: phrase, to: passphrase}
`

// Credential is what the cloud issues for the vault with a name.
func Credential(name string) string { return SecretPrefix + UUID(name) }

// vault's upgrader moves the output issued to credential, and then does what the vault's inputs say.
// Nothing in its schema is sensitive.
func vault() history {
	release := func(version int, phrase, credential string) *spec {
		return &spec{
			version: version,
			attributes: named(attributes{
				"source": {}, "action": {}, "note": {}, "text": {}, "entries": {Kind: adapter.Map}, phrase: {},
				credential: {Computed: true}, "derived": {Computed: true}, "index": {Kind: adapter.Map, Computed: true},
			}),
			id: idFromName, key: idFromName,
			compute: func(object cloud.Object, key string) {
				object[credential], object["derived"], object["index"] = Credential(key), "nothing", cloud.Object{}
			},
			habits: habits{settle: failIfUnstable},
		}
	}
	old, next := release(1, "phrase", "issued"), release(2, "passphrase", "credential")
	next.load = func(object cloud.Object) {
		move(object, "phrase", "passphrase")
		deriveOutputs(object)
	}
	next.upgraders = []upgrader{{from: 1, prior: old.attributes.With(next.attributes), upgrade: upgradeVault}}
	return history{name: "vault", old: old, new: next}
}

func upgradeVault(state cloud.Object) error {
	deriveOutputs(state)
	switch Action(fmt.Sprint(state["action"])) {
	case IntoID:
		state["id"] = fmt.Sprint(state["id"], "/", sourceValue(state))
	case Refuse:
		return fmt.Errorf("the value %s %s", sourceValue(state), Refusal)
	}
	return nil
}

func deriveOutputs(object cloud.Object) {
	move(object, "issued", "credential")
	switch value := sourceValue(object); Action(fmt.Sprint(object["action"])) {
	case Copy:
		object["derived"] = value
	case Embed:
		object["derived"] = "https://admin:" + value + "@vault.test"
	case Base64:
		object["derived"] = base64.StdEncoding.EncodeToString([]byte(value))
	case Hex:
		object["derived"] = hex.EncodeToString([]byte(value))
	case InURL:
		object["derived"] = "https://vault.test/?key=" + url.QueryEscape(value)
	case AsKey:
		object["index"] = cloud.Object{value: "present"}
	case UnderKey:
		object["index"] = cloud.Object{ReservedLookingKey: value}
	}
}

func sourceValue(object cloud.Object) string {
	source := Source(fmt.Sprint(object["source"]))
	entries, _ := object["entries"].(cloud.Object)
	for key, value := range entries {
		switch source {
		case FromEntryKey:
			return key
		case FromEntryValue:
			return fmt.Sprint(value)
		}
	}
	return fmt.Sprint(object[string(source)])
}
