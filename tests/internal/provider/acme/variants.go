package acme

import (
	"fmt"
	"strconv"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// A Variant is a type that makes one change of schema with no upgrader, in one setting. [Plugin.Unaided] adds all.
type Variant struct {
	Change
	// Ported moves it to the Plugin Framework, Replacing makes its inputs replace it, and Nested puts them in a block.
	Ported, Replacing, Nested bool
}

// A Change is one way in which inputs get other names or shapes.
type Change struct {
	Name string
	// Old and New give a program's inputs for two strings of digits. Both have them in the same order, as JSON with
	// sorted keys, and so has the cloud.
	Old, New func(a, b string) cloud.Object
	// Implied is what the cloud holds for an input that the old release lacks.
	Implied string

	old, new      attributes
	load          func(cloud.Object)
	frameworkOnly bool
}

// Variants lists every change in every setting.
func Variants() (all []Variant) {
	for _, change := range changes() {
		for bits := range 8 {
			if v := (Variant{change, bits&1 != 0, bits&2 != 0, bits&4 != 0}); v.Ported || !v.frameworkOnly {
				all = append(all, v)
			}
		}
	}
	return all
}

// Kind is the type's upstream name, and the kind of its objects in the cloud.
func (v Variant) Kind() string {
	name := v.Name
	for i, has := range []bool{v.Ported, v.Replacing, v.Nested} {
		if has {
			name += []string{"_ported", "_replacing", "_nested"}[i]
		}
	}
	return name
}

// Place puts the inputs of a change where the type has them.
func (v Variant) Place(inputs cloud.Object) cloud.Object {
	if v.Nested {
		return cloud.Object{"detail": inputs}
	}
	return inputs
}

func (v Variant) history() history {
	release := func(all attributes, edit func(cloud.Object)) *spec {
		if v.Nested {
			all = attributes{"detail": {Kind: adapter.Blocks, MaxItems: 1, Block: all.With(attributes{"remark": {}})}}
		}
		return &spec{attributes: named(replacing(all, v.Replacing)), load: func(object cloud.Object) {
			if !v.Nested {
				edit(object)
			}
			for _, detail := range objectsIn(object, "detail") {
				edit(detail)
			}
		}}
	}
	old, next := release(v.old, func(cloud.Object) {}), release(v.new, v.load)
	if v.Implied != "" {
		old.compute = func(object cloud.Object, _ string) { object["implied"] = v.Implied }
		next.load = func(object cloud.Object) {
			if implied, has := object["implied"]; has && v.Nested {
				object["detail"] = []any{cloud.Object{"tier": implied, "remark": objectsIn(object, "detail")[0]["remark"]}}
			} else if has {
				object["tier"] = implied
			}
		}
	}
	next.ported = v.Ported
	return history{name: v.Kind(), old: old, new: next}
}

func replacing(all attributes, forceNew bool) attributes {
	marked := attributes{}
	for name, a := range all {
		a.ForceNew, a.Block = forceNew, replacing(a.Block, forceNew)
		marked[name] = a
	}
	return marked
}

func changes() []Change {
	type object = cloud.Object
	flat := func(name string) func(a, b string) object {
		return func(a, _ string) object { return object{name: a} }
	}
	inside := func(outer, inner string) func(a, b string) object {
		return func(a, _ string) object { return object{outer: object{inner: a}} }
	}
	block := func(maxItems int, field string) attribute {
		return attribute{Kind: adapter.Blocks, MaxItems: maxItems, Block: attributes{field: {}}}
	}
	// convert replaces an attribute that the object has, and same leaves an object as it is.
	convert := func(from, to string, f func(any) any) func(object) {
		return func(o object) {
			if value, has := o[from]; has {
				delete(o, from)
				o[to] = f(value)
			}
		}
	}
	same := func(object) {}
	oneRule := func(a, _ string) object { return object{"rules": []any{object{"port": a}}} }
	return []Change{{
		Name: "longer_name", Old: flat("zone"), New: flat("zoneName"),
		old: attributes{"zone": {}}, new: attributes{"zone_name": {}},
		load: func(o object) { move(o, "zone", "zone_name") },
	}, {
		Name: "other_name", Old: flat("owner"), New: flat("contact"),
		old: attributes{"owner": {}}, new: attributes{"contact": {}},
		load: func(o object) { move(o, "owner", "contact") },
	}, {
		Name: "into_object", Old: flat("accountId"), New: inside("account", "id"),
		old: attributes{"account_id": {}}, new: attributes{"account": block(1, "id")},
		load: convert("account_id", "account", func(id any) any { return []any{object{"id": id}} }),
	}, {
		Name: "out_of_object", Old: inside("billing", "tier"), New: flat("tier"),
		old: attributes{"billing": block(1, "tier")}, new: attributes{"tier": {}},
		load: func(o object) {
			for _, billing := range objectsIn(o, "billing") {
				o["tier"] = billing["tier"]
			}
			delete(o, "billing")
		},
	}, {
		Name: "list_to_object", Old: oneRule, New: inside("rule", "port"),
		old: attributes{"rule": block(0, "port")}, new: attributes{"rule": block(1, "port")}, load: same,
	}, {
		Name: "object_to_list", Old: inside("rule", "port"), New: oneRule,
		old: attributes{"rule": block(1, "port")}, new: attributes{"rule": block(0, "port")}, load: same,
	}, {
		Name: "text_to_list", Old: flat("range"), New: func(a, _ string) object { return object{"ranges": []any{a}} },
		old: attributes{"range": {}}, new: attributes{"ranges": {Kind: adapter.List}},
		load: convert("range", "ranges", func(text any) any { return []any{text} }),
	}, {
		Name: "number_to_text", New: flat("period"),
		Old: func(a, _ string) object {
			number, _ := strconv.Atoi(a)
			return object{"period": number}
		},
		old: attributes{"period": {Kind: adapter.Integer}}, new: attributes{"period": {}},
		load: convert("period", "period", func(number any) any { return fmt.Sprint(number) }),
	}, {
		Name: "texts_to_objects",
		Old:  func(a, b string) object { return object{"members": []any{a, b}} },
		New:  func(a, b string) object { return object{"members": []any{object{"id": a}, object{"id": b}}} },
		old:  attributes{"members": {Kind: adapter.List}}, new: attributes{"members": block(0, "id")},
		load: func(o object) {
			members, _ := o["members"].([]any)
			for i, member := range members {
				if id, isText := member.(string); isText {
					members[i] = object{"id": id}
				}
			}
		},
	}, {
		Name: "list_to_map", frameworkOnly: true,
		Old:  func(a, b string) object { return object{"headers": []any{object{"name": a, "value": b}}} },
		New:  func(a, b string) object { return object{"headers": object{a: object{"value": b}}} },
		old:  attributes{"headers": {Kind: adapter.Blocks, Block: attributes{"name": {}, "value": {}}}},
		new:  attributes{"headers": {Kind: adapter.ObjectMap, Block: attributes{"value": {}}}},
		load: headerRule().new.load,
	}, {
		Name: "new_input", Implied: "100000", New: flat("tier"),
		Old: func(string, string) object { return object{} },
		old: attributes{}, new: attributes{"tier": {}},
	}}
}
