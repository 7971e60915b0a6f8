package adapter

import (
	"context"
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// ObjectOf converts an object or a map, leaving out what is null or unknown.
func ObjectOf(v tftypes.Value) Object {
	var fields map[string]tftypes.Value
	_ = v.As(&fields) // anything else has no fields
	object := Object{}
	for name, field := range fields {
		if field.IsKnown() && !field.IsNull() {
			object[name] = plain(field)
		}
	}
	return object
}

func plain(v tftypes.Value) any {
	var (
		str    string
		flag   bool
		number big.Float
		items  []tftypes.Value
	)
	switch {
	case v.IsNull():
		return nil
	case v.As(&str) == nil:
		return str
	case v.As(&flag) == nil:
		return flag
	case v.As(&number) == nil:
		f, _ := number.Float64()
		return f
	case v.As(&items) == nil:
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = plain(item)
		}
		return list
	}
	return ObjectOf(v)
}

// Store makes an object the state. It drops what the schema lacks.
func Store(ctx context.Context, into *tfsdk.State, object Object, diagnostics *diag.Diagnostics) {
	data, err := json.Marshal(object)
	if report(diagnostics, err) {
		return
	}
	lenient := tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}}
	value, err := tfprotov6.RawState{JSON: data}.UnmarshalWithOpts(into.Schema.Type().TerraformType(ctx), lenient)
	if !report(diagnostics, err) {
		into.Raw = value
	}
}
