package export

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/value"
)

// decode gives what [value.FromJSON] does, faster: the text is known to be valid, and strings share
// its memory. Numbers, escapes and special objects are left to FromJSON. Decoding is a large part of
// `migrate`; BenchmarkDecode compares the two.
func decode(v gjson.Result) (decoded resource.PropertyValue, err error) {
	switch {
	case v.Type == gjson.Null:
		return resource.NewNullProperty(), nil
	case v.IsBool():
		return resource.NewProperty(v.Bool()), nil
	case v.Type == gjson.String && len(v.Str) == len(v.Raw)-len(`""`):
		return resource.NewProperty(v.Str), nil
	case v.IsArray():
		items := []resource.PropertyValue{}
		v.ForEach(func(_, item gjson.Result) bool {
			decoded, err = decode(item)
			items = append(items, decoded)
			return err == nil
		})
		return resource.NewProperty(items), err
	case v.IsObject():
		fields, special := resource.PropertyMap{}, false
		v.ForEach(func(key, field gjson.Result) bool {
			special = key.Str == resource.SigKey
			if !special {
				fields[resource.PropertyKey(key.Str)], err = decode(field)
			}
			return err == nil && !special
		})
		if !special {
			return resource.NewProperty(fields), err
		}
	}
	return value.FromJSON([]byte(v.Raw))
}
