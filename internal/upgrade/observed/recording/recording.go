// Package recording keeps what the previews of a test's stack have shown, as JSON. It holds secrets in plain text, and
// so is only for tests.
package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/value"
)

// A Recording is one stack, as the judge gets it.
type Recording struct {
	Export json.RawMessage
	Seen   observed.Stack
}

// Marshal writes a recording. It has no place for repairs, whose rules hold code.
func Marshal(r Recording) ([]byte, error) {
	for urn, o := range r.Seen.Preview.Outcomes {
		if len(o.Repairs) > 0 {
			return nil, fmt.Errorf("%s has repairs", urn)
		}
	}
	return json.MarshalIndent(encode(reflect.ValueOf(r)), "", " ")
}

// Unmarshal reads one.
func Unmarshal(text []byte) (r Recording, err error) {
	err = decode(text, reflect.ValueOf(&r).Elem())
	return r, err
}

var (
	propertyValue = reflect.TypeFor[resource.PropertyValue]()
	marshaler     = reflect.TypeFor[json.Marshaler]()
	unknown       = resource.NewProperty("<unknown>")
)

// encode is what encoding/json does, but for property values, and without what is zero.
func encode(v reflect.Value) any {
	fields := map[string]any{}
	switch {
	case v.Type() == propertyValue:
		return value.ToJSON(replace(v.Interface().(resource.PropertyValue), value.IsUnknown, unknown))
	case v.Type().Implements(marshaler):
		return v.Interface()
	case v.Kind() == reflect.Pointer:
		return encode(v.Elem())
	case v.Kind() == reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = encode(v.Index(i))
		}
		return items
	case v.Kind() == reflect.Map:
		for key, field := range v.Seq2() {
			fields[key.String()] = encode(field)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if !v.Field(i).IsZero() {
				fields[v.Type().Field(i).Name] = encode(v.Field(i))
			}
		}
	default:
		return v.Interface()
	}
	return fields
}

func replace(in resource.PropertyValue, matches func(resource.PropertyValue) bool, by resource.PropertyValue) resource.PropertyValue {
	return value.Map(in, func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		if matches(v) {
			return by
		}
		return v
	})
}

func decode(text json.RawMessage, into reflect.Value) (err error) {
	switch kind := into.Kind(); {
	case into.Type() == propertyValue:
		v, err := value.FromJSON(text)
		into.Set(reflect.ValueOf(replace(v, unknown.DeepEquals, resource.MakeComputed(resource.NewProperty("")))))
		return err
	case into.Type().Implements(marshaler):
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(text, into.Elem())
	case kind == reflect.Slice:
		return decodeItems(text, into)
	case kind == reflect.Map || kind == reflect.Struct:
		return decodeFields(text, into)
	}
	return json.Unmarshal(text, into.Addr().Interface())
}

func decodeItems(text json.RawMessage, into reflect.Value) error {
	var items []json.RawMessage
	err := json.Unmarshal(text, &items)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		err = errors.Join(err, decode(item, into.Index(i)))
	}
	return err
}

func decodeFields(text json.RawMessage, into reflect.Value) error {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(text, &fields)
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for name, field := range fields {
		if into.Kind() == reflect.Map {
			element := reflect.New(into.Type().Elem()).Elem()
			err = errors.Join(err, decode(field, element))
			into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), element)
		} else if place := into.FieldByName(name); place.IsValid() {
			err = errors.Join(err, decode(field, place))
		} else {
			return fmt.Errorf("%s has no field %s; record it again", into.Type(), name)
		}
	}
	return err
}
