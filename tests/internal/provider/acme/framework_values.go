package acme

import (
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// frameworkGet converts an object or a map, leaving out what is null or unknown.
func frameworkGet(v tftypes.Value) cloud.Object {
	var fields map[string]tftypes.Value
	_ = v.As(&fields) // anything else has no fields
	object := cloud.Object{}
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
	return frameworkGet(v)
}

// frameworkValue is the reverse of frameworkGet. It drops what the type lacks.
func frameworkValue(object cloud.Object, t tftypes.Type) (tftypes.Value, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return tftypes.Value{}, err
	}
	return tfprotov6.RawState{JSON: data}.UnmarshalWithOpts(t, tfprotov6.UnmarshalOpts{
		ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
	})
}
