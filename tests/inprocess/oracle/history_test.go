package oracle

import (
	"maps"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

type attributes = synthetic.Attributes

func scalar(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Optional: true} }

func collection(t, element schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: &schema.Schema{Type: element}}
}

func blocks(t schema.ValueType, maxItems int, fields attributes) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{Schema: fields}}
}

func rules(port string) *schema.Schema {
	return blocks(schema.TypeSet, 0, attributes{
		port:      scalar(schema.TypeInt),
		"sources": collection(schema.TypeSet, schema.TypeString),
		"targets": blocks(schema.TypeList, 0, attributes{
			"host_name": scalar(schema.TypeString), "labels": collection(schema.TypeMap, schema.TypeString),
		}),
	})
}

func move[K comparable, V any](m map[K]V, from, to K) {
	if v, has := m[from]; has {
		m[to] = v
		delete(m, from)
	}
}

// history returns four schema versions. runs counts the upgrader that leaves each of the first three.
func history(runs *[3]int) []synthetic.Version {
	v0 := attributes{
		"title":    scalar(schema.TypeString),
		"size":     scalar(schema.TypeInt),
		"ratio":    scalar(schema.TypeFloat),
		"enabled":  scalar(schema.TypeBool),
		"password": {Type: schema.TypeString, Optional: true, Sensitive: true},
		"tags":     collection(schema.TypeMap, schema.TypeString),
		"weights":  collection(schema.TypeList, schema.TypeFloat),
		"zones":    collection(schema.TypeSet, schema.TypeString),
		"rules":    rules("port"),
		"network": blocks(schema.TypeList, 1, attributes{
			"subnet_id": scalar(schema.TypeString), "quotas": collection(schema.TypeMap, schema.TypeInt),
		}),
	}
	v1 := maps.Clone(v0)
	move(v1, "title", "display_name")
	move(v1, "password", "admin_password")
	move(v1, "tags", "user_labels")
	move(v1, "network", "uplink")
	v2 := maps.Clone(v1)
	v2["size"], v2["rules"] = scalar(schema.TypeString), rules("from_port")
	return []synthetic.Version{
		{Attributes: v0},
		{Attributes: v1, Upgrade: func(state map[string]any) {
			runs[0]++
			move(state, "title", "display_name")
			move(state, "password", "admin_password")
			move(state, "tags", "user_labels")
			move(state, "network", "uplink")
		}},
		{Attributes: v2, Upgrade: func(state map[string]any) {
			runs[1]++
			if size, ok := state["size"].(float64); ok {
				state["size"] = gigabytes(size)
			}
			items, _ := state["rules"].([]any)
			for _, item := range items {
				move(item.(map[string]any), "port", "from_port")
			}
		}},
		{Attributes: v2, Upgrade: func(state map[string]any) {
			runs[2]++
			state["id"] = "things/" + state["id"].(string)
		}},
	}
}

func gigabytes(size float64) string { return strconv.FormatFloat(size, 'f', -1, 64) + "GB" }

// programAt rewrites a program of version 0 for a later version, as its author would.
func programAt(version int, program map[string]any) resource.PropertyMap {
	m := resource.NewPropertyMapFromMap(program)
	if version >= 1 {
		for from, to := range map[resource.PropertyKey]resource.PropertyKey{
			"title": "displayName", "password": "adminPassword", "tags": "userLabels", "network": "uplink",
		} {
			move(m, from, to)
		}
	}
	if version >= 2 {
		if size := m["size"]; size.IsNumber() {
			m["size"] = resource.NewProperty(gigabytes(size.NumberValue()))
		}
		items, _ := m["rules"].V.([]resource.PropertyValue)
		for _, item := range items {
			move(item.ObjectValue(), "port", "fromPort")
		}
	}
	return m
}
