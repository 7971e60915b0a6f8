package acme

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// unaided lists the types that [Plugin.Unaided] adds. This file has those that change shape with no upgrader.
func unaided() []history {
	all := []history{
		leafCertificate(), mount(), regional("topic"), regional("stream"), secretStore(), accessApp(), headerRule(),
		advancedCluster(), fuse(),
		account(), cache(), nonce(), hashedPassword(), login(),
	}
	all = append(all, tempting()...)
	all = append(all, splits()...)
	all = append(all, misleading()...)
	for _, v := range Variants() {
		all = append(all, v.history())
	}
	return all
}

// objectsIn returns the objects in a list attribute.
func objectsIn(object cloud.Object, name string) (objects []cloud.Object) {
	items, _ := object[name].([]any)
	for _, item := range items {
		if fields, isObject := item.(cloud.Object); isObject {
			objects = append(objects, fields)
		}
	}
	return objects
}

// leafCertificate moves to the Plugin Framework, which tells a blank from an absent value. Its list subjects becomes
// the object subject, and isCaCertificate gains a default. Every input replaces.
func leafCertificate() history {
	release := func(maxItems int, isCA any) *spec {
		return &spec{
			attributes: named(attributes{
				"subject": {Kind: adapter.Blocks, MaxItems: maxItems, ForceNew: true, Block: attributes{
					"common_name": {ForceNew: true}, "country": {ForceNew: true},
				}},
				"dns_names":         {Kind: adapter.List, ForceNew: true},
				"is_ca_certificate": {Kind: adapter.Boolean, ForceNew: true, Default: isCA},
				"cert_pem":          {Computed: true},
			}),
			noUpdate: true,
			compute:  func(object cloud.Object, key string) { object["cert_pem"] = "pem-of-" + key },
		}
	}
	old, next := release(0, nil), release(1, false)
	old.load = func(object cloud.Object) {
		if object["dns_names"] == nil {
			object["dns_names"] = []any{}
		}
	}
	next.ported, next.load = true, func(object cloud.Object) {
		for _, subject := range objectsIn(object, "subject") {
			maps.DeleteFunc(subject, func(_ string, value any) bool { return value == "" })
		}
		if names, _ := object["dns_names"].([]any); len(names) == 0 {
			delete(object, "dns_names")
		}
		object["is_ca_certificate"] = object["is_ca_certificate"] == true
	}
	return history{name: "leaf_certificate", old: old, new: next}
}

// succeeding returns a type that has another as its alias, and takes over its objects.
func succeeding(name, formerly string, old, next spec) history {
	former := string(Token(formerly))
	next.bridge = func(r *info.Resource) { r.Aliases = []info.Alias{{Type: &former}} }
	return history{name: name, formerly: formerly, old: &old, new: &next}
}

// mount was the type backend, whose objects all have the type pki. That is now a replacing input.
func mount() history {
	return succeeding("mount", "backend", spec{
		attributes: named(nil),
		noUpdate:   true,
	}, spec{
		attributes: named(attributes{"type": {Required: true, ForceNew: true}}),
		noUpdate:   true,
		load: func(object cloud.Object) {
			if object["type"] == nil {
				object["type"] = "pki"
			}
		},
	})
}

// HomeRegion is where the objects of a regional type are.
const HomeRegion = "north"

// regional returns a type that gains a region, which its plan fills in. The cloud refuses an update of nothing.
func regional(name string) history {
	h := gaining(name, spec{attributes: named(attributes{"description": {}})},
		attributes{"region": {Computed: true, Overridable: true}})
	h.new.load = func(object cloud.Object) { object["region"] = HomeRegion }
	h.new.sdk = func(r *schema.Resource) {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if d.GetRawConfig().GetAttr("region").IsNull() {
				return d.SetNew("region", HomeRegion)
			}
			return nil
		}
		update := r.UpdateContext
		r.UpdateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if !d.HasChangeExcept("region") {
				return diag.FromErr(errors.New("the request has nothing to update"))
			}
			return update(ctx, d, meta)
		}
	}
	return h
}

// secretStore is a keyring whose Read gives the new shape.
func secretStore() history {
	h := keyring()
	h.name, h.new.load = "secret_store", func(object cloud.Object) {
		for _, replication := range objectsIn(object, "replication") {
			if replication["automatic"] == true {
				replication["auto"] = []any{cloud.Object{}}
			}
			delete(replication, "automatic")
		}
	}
	return h
}

// accessApp moves to the Plugin Framework, and its policies go from strings to objects.
func accessApp() history {
	return history{name: "access_app", old: &spec{
		attributes: named(attributes{"policies": {Kind: adapter.List}}),
	}, new: &spec{
		attributes: named(attributes{"policies": {Kind: adapter.ObjectList, Block: attributes{
			"id": {}, "precedence": {Kind: adapter.Integer},
		}}}),
		ported: true,
		load: func(object cloud.Object) {
			policies, _ := object["policies"].([]any)
			for i, policy := range policies {
				if id, isText := policy.(string); isText {
					policies[i] = cloud.Object{"id": id}
				}
			}
		},
	}}
}

// headerRule moves to the Plugin Framework, and its list of headers becomes a map by name.
func headerRule() history {
	return history{name: "header_rule", old: &spec{
		attributes: named(attributes{"headers": {Kind: adapter.Blocks, Block: attributes{"name": {}, "value": {}}}}),
	}, new: &spec{
		attributes: named(attributes{"headers": {Kind: adapter.ObjectMap, Block: attributes{"value": {}}}}),
		ported:     true,
		load: func(object cloud.Object) {
			if _, isList := object["headers"].([]any); !isList {
				return
			}
			byName := cloud.Object{}
			for _, header := range objectsIn(object, "headers") {
				byName[fmt.Sprint(header["name"])] = cloud.Object{"value": header["value"]}
			}
			object["headers"] = byName
		},
	}}
}
