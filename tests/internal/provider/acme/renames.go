package acme

import (
	"fmt"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// These types rename something upstream, and have no upgrader.

// instance renames its replacing, auto-named input name to dbName.
func instance() history {
	release := func(upstream, name string) *spec {
		return &spec{
			attributes: attributes{upstream: {Required: true, ForceNew: true}},
			noUpdate:   true,
			key:        func(object cloud.Object) string { return fmt.Sprint(object[upstream]) },
			load:       func(object cloud.Object) { move(object, "name", upstream) },
			bridge: func(r *info.Resource) {
				r.Fields = map[string]*info.Schema{upstream: tfbridge.AutoName(name, 63, "-")}
			},
		}
	}
	return history{name: "instance", old: release("name", "name"), new: release("db_name", "dbName")}
}

// application renames the output applicationId to clientId.
func application() history {
	release := func(output string) *spec {
		return &spec{
			attributes: named(attributes{output: {Computed: true}}),
			noUpdate:   true,
			load:       func(object cloud.Object) { object[output] = "c1" },
		}
	}
	return history{name: "application", old: release("application_id"), new: release("client_id")}
}

// volume renames two optional inputs: the replacing zone to location, and note to comment.
func volume() history {
	release := func(place, remark string) *spec {
		return &spec{
			attributes: named(attributes{place: {ForceNew: true}, remark: {}}),
			load: func(object cloud.Object) {
				move(object, "zone", place)
				move(object, "note", remark)
			},
		}
	}
	return history{name: "volume", old: release("zone", "note"), new: release("location", "comment")}
}

// addressRecord was the type record, whose replacing input value is now content.
func addressRecord() history {
	release := func(input string) *spec {
		return &spec{
			attributes: named(attributes{input: {Required: true, ForceNew: true}}),
			noUpdate:   true,
			load:       func(object cloud.Object) { move(object, "value", input) },
		}
	}
	former, next := string(Token("record")), release("content")
	next.bridge = func(r *info.Resource) { r.Aliases = []info.Alias{{Type: &former}} }
	return history{name: "address_record", formerly: "record", old: release("value"), new: next}
}
