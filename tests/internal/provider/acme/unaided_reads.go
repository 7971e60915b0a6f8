package acme

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// tempting lists types that invite a wrong guess. The SDK's Read echoes each attribute that an object lacks.
func tempting() []history {
	return []history{
		member(), listener(), blobStore("blob_store", false), blobStore("blob_vault", true), backedDisk(),
		tenant("tenant", nil), tenant("strict_tenant", principalID(PrincipalPrefix)),
		signingKey(), hook(), function(), credential(), trail(),
	}
}

// member does not change. Its team has a default from the provider's config, and its verifyTls has a fixed one.
func member() history {
	release := func(configKey string) *spec {
		return &spec{
			attributes: named(attributes{"team": {}, "verify_tls": {Kind: adapter.Boolean, Default: true}}),
			bridge: func(r *info.Resource) {
				r.Fields = map[string]*info.Schema{"team": {Default: &info.Default{Config: configKey}}}
			},
		}
	}
	return history{name: "member", old: release("token"), new: release("apiToken")}
}

// tenant gains a replacing account, whose default is the provider's token.
func tenant(name string, validate func(string) error) history {
	h := gaining(name, spec{attributes: named(nil)}, attributes{"account": {ForceNew: true, Validate: validate}})
	h.new.bridge = func(r *info.Resource) {
		r.Fields = map[string]*info.Schema{"account": {Default: &info.Default{Config: "apiToken"}}}
	}
	return h
}

// listener gains minTls, whose default no old object has.
func listener() history {
	h := gaining("listener", spec{attributes: named(nil)}, attributes{"min_tls": {Default: "1.2"}})
	h.new.load = func(object cloud.Object) {
		if object["min_tls"] == nil {
			object["min_tls"] = ""
		}
	}
	return h
}

// blobStore has a flag that is off by default. Its heir has another name and is on, and no read gives it.
func blobStore(name string, replaces bool) history {
	return history{
		name: name,
		old:  &spec{attributes: named(attributes{"allow_blob_public": {Kind: adapter.Boolean, Default: false}})},
		new: &spec{attributes: named(attributes{
			"nested_items_open": {Kind: adapter.Boolean, Default: true, ForceNew: replaces}, "note": {},
		})},
	}
}

// backedDisk renames encryption to storageEncryption, and gains backupEncryption.
func backedDisk() history {
	flag := attribute{Kind: adapter.Boolean}
	return history{name: "backed_disk", old: &spec{attributes: named(attributes{"encryption": flag})}, new: &spec{
		attributes: named(attributes{"storage_encryption": flag, "backup_encryption": flag}),
		load: func(object cloud.Object) {
			move(object, "encryption", "storage_encryption")
			object["backup_encryption"] = object["backup_encryption"] == true
		},
	}}
}

// signingKey has two outputs that only Create gives. One is renamed and the other leaves the schema, while a third
// changes its shape, so that there is something to store.
func signingKey() history {
	secret := attribute{Computed: true, Sensitive: true}
	label := func(maxItems int) attribute {
		return attribute{Kind: adapter.Blocks, MaxItems: maxItems, Block: attributes{"text": {}}}
	}
	return history{name: "signing_key", old: &spec{
		attributes: named(attributes{"private_key": secret, "recovery_code": secret, "label": label(1)}),
		compute: func(object cloud.Object, key string) {
			object["private_key"], object["recovery_code"] = SecretPrefix+"key-"+key, SecretPrefix+"code-"+key
		},
	}, new: &spec{attributes: named(attributes{"private_key_pem": secret, "label": label(0)})}}
}

// hook renames an input that takes an asset.
func hook() history {
	release := func(name string) *spec {
		return &spec{attributes: named(attributes{name: {}}), bridge: func(r *info.Resource) {
			r.Fields = map[string]*info.Schema{name: {Asset: &info.AssetTranslation{Kind: info.FileAsset}}}
		}}
	}
	return history{name: "hook", old: release("source"), new: release("source_file")}
}

// function's upgrader erases the arn, which only a read gives again, and which Update needs.
func function() history {
	all := named(attributes{"arn": {Computed: true}, "memory": {}})
	old := spec{attributes: all, version: 1, compute: func(object cloud.Object, key string) { object["arn"] = "arn:" + key }}
	next := old
	next.version = 2
	next.upgraders = []upgrader{{from: 1, prior: all, upgrade: func(state cloud.Object) error {
		state["arn"] = nil
		return nil
	}}}
	next.settle = func(object cloud.Object) error {
		if object["arn"] == nil {
			return errors.New("the request has no arn")
		}
		return nil
	}
	return history{name: "function", old: &old, new: &next}
}

// credential has no schema version at first. Its upgrader changes the ID, and nothing else.
func credential() history {
	all := named(attributes{"comment": {}})
	return history{name: "credential", old: &spec{attributes: all}, new: &spec{
		attributes: all, version: 1, idPrefix: "password/",
		upgraders: []upgrader{{from: 0, prior: all, upgrade: func(state cloud.Object) error {
			state["id"] = fmt.Sprint("password/", state["id"])
			return nil
		}}},
	}}
}

// trail's upgrader needs a value that left the schema, and a flag that has become text.
func trail() history {
	old := named(attributes{"group": {ForceNew: true}, "strict": {Kind: adapter.Boolean}})
	return history{name: "trail", old: &spec{attributes: old}, new: &spec{
		attributes: named(attributes{"destination": {ForceNew: true}, "strict": {}}), version: 1,
		load: func(object cloud.Object) { delete(object, "strict") },
		upgraders: []upgrader{{from: 0, prior: old, upgrade: func(state cloud.Object) error {
			strict, isFlag := state["strict"].(bool)
			if !isFlag {
				return errors.New("strict is no flag")
			}
			state["strict"], state["destination"] = map[bool]string{true: "on", false: "off"}[strict], fmt.Sprint("log:", state["group"])
			return nil
		}}},
	}}
}
