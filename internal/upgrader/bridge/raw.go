package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/pulumi/inflector"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// attributes is upstream's JSON state, by top-level attribute.
type attributes map[string]json.RawMessage

// rawState rebuilds what upstream stored, and lays over it what rules and hooks have changed since.
// written is the type of the schema version that wrote it, if upstream still has that. mayBeRead
// says whether an upgrader is to see the stored value of a key that has been removed.
func rawState(
	stored, state resource.PropertyMap, current *shape, written valueshim.Type,
	mayBeRead func(resource.PropertyKey) bool,
) (attributes, error) {
	var raw attributes
	var err error
	nameOf := func(key resource.PropertyKey) string { return attributeName(key, current, written) }
	storedName := nameOf
	if delta, has := stored[bridgestate.DeltaKey]; has {
		raw, storedName, err = recoverAttributes(delta, stored)
	} else {
		raw, err = encodeAttributes(stored, current, written)
	}
	if err != nil {
		return nil, err
	}
	changed := resource.PropertyMap{}
	for _, key := range value.ChangedKeys(stored, state) {
		// An upgrader may be about to read an attribute that a rule has moved away. Upstream drops it
		// afterwards, unless it is still in the schema.
		name := storedName(key)
		if !stored[key].IsNull() && (!mayBeRead(key) || current.fields().byName[name] != nil) {
			delete(raw, name)
		}
		if !state[key].IsNull() {
			changed[key] = state[key]
		}
	}
	overlay, err := encodeAttributes(changed, current, written)
	for name, text := range overlay {
		raw[name] = text
	}
	return raw, err
}

// dropForeign removes attributes that neither schema has, such as outputs that a hook added. The
// Plugin Framework refuses an upgrader's result that still holds them.
func (raw attributes) dropForeign(current *shape, written valueshim.Type) {
	if written == nil || !written.IsObjectType() {
		return
	}
	for name := range raw {
		if _, has := written.AttributeType(name); !has && current.fields().byName[name] == nil {
			delete(raw, name)
		}
	}
}

var errCorruptDelta = &rule.Error{
	Problem: bridgestate.DeltaKey + " does not fit the outputs beside it",
	Fix:     "If the state was edited by hand, remove that key from this resource.",
}

// recoverAttributes also returns the attribute that each stored key stood for.
func recoverAttributes(
	marshalled resource.PropertyValue, stored resource.PropertyMap,
) (raw attributes, nameOf func(resource.PropertyKey) string, err error) {
	defer func() {
		if recover() != nil { // the bridge asserts much about a delta
			raw, nameOf, err = nil, nil, errCorruptDelta
		}
	}()
	delta, err := tfbridge.UnmarshalRawStateDelta(marshalled)
	if err != nil {
		return nil, nil, errCorruptDelta
	}
	if resource.NewProperty(stored).ContainsUnknowns() {
		return nil, nil, errors.New("its stored outputs hold an unknown value")
	}
	text, err := delta.Recover(resource.NewProperty(stored))
	if err != nil || json.Unmarshal(text, &raw) != nil || raw == nil {
		return nil, nil, errCorruptDelta
	}
	return raw, func(key resource.PropertyKey) string {
		if delta.Obj != nil && delta.Obj.Renamed[key] != "" {
			return delta.Obj.Renamed[key]
		}
		return bridgestate.Snake(string(key))
	}, nil
}

// attributeName finds the Terraform attribute behind a key.
func attributeName(key resource.PropertyKey, current *shape, written valueshim.Type) string {
	snake := bridgestate.Snake(string(key))
	candidates := []string{snake, inflector.Singularize(snake)}
	if field := current.field(key); field != nil {
		candidates = []string{field.name, snake}
	}
	if written != nil && written.IsObjectType() {
		for _, name := range candidates {
			if _, has := written.AttributeType(name); has {
				return name
			}
		}
	}
	return candidates[0]
}

// encodeAttributes converts without a delta. Unlike the bridge it keeps what the current schema
// lacks, since an upgrader may be about to rename it, and it goes by the schema that wrote the state.
func encodeAttributes(m resource.PropertyMap, current *shape, written valueshim.Type) (attributes, error) {
	raw := attributes{}
	for _, key := range m.StableKeys() {
		if bridgestate.IsReserved(key) {
			continue
		}
		name := attributeName(key, current, written)
		field := current.field(key)
		if _, taken := raw[name]; taken &&
			(value.IsBlank(m[key]) || field != nil && field.key != key && !value.IsBlank(m[field.key])) {
			continue
		}
		var fieldType valueshim.Type
		if written != nil && written.IsObjectType() {
			fieldType, _ = written.AttributeType(name)
		}
		text, err := encode(m[key], field, fieldType)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		raw[name] = text
	}
	return raw, nil
}

func encode(v resource.PropertyValue, current *shape, written valueshim.Type) (json.RawMessage, error) {
	expected, element := expectation(current, written)
	switch {
	case value.IsUnknown(v):
		return nil, errors.New("it is unknown")
	case v.IsNull() && expected == list &&
		(current != nil && current.flattened || element != nil && element.IsObjectType()):
		return json.RawMessage("[]"), nil
	case v.IsNull():
		return json.RawMessage("null"), nil
	case v.IsAsset() || v.IsArchive():
		return encodeAsset(v, current)
	case written != nil && written.IsDynamicType():
		return encodeDynamic(v)
	case expected == list && !v.IsArray():
		v = resource.NewProperty([]resource.PropertyValue{v})
	case expected == object && v.IsArray() && len(v.ArrayValue()) <= 1:
		return encode(append(slices.Clone(v.ArrayValue()), resource.NewNullProperty())[0], current, written)
	}
	inner := current
	if current != nil && current.kind == list {
		inner = current.item()
	}
	switch content := v.V.(type) {
	case []resource.PropertyValue:
		items := make([]json.RawMessage, len(content))
		for i, item := range content {
			var err error
			if items[i], err = encode(item, inner, element); err != nil {
				return nil, err
			}
		}
		return json.Marshal(items)
	case resource.PropertyMap:
		if expected != dictionary {
			fields, err := encodeAttributes(content, inner, written)
			if err != nil {
				return nil, err
			}
			return json.Marshal(fields)
		}
		fields := attributes{}
		for key, field := range content {
			var err error
			if fields[string(key)], err = encode(field, current.item(), element); err != nil {
				return nil, err
			}
		}
		return json.Marshal(fields)
	case string:
		if number := json.RawMessage(content); written != nil && written.IsNumberType() && json.Valid(number) {
			if _, err := strconv.ParseFloat(content, 64); err == nil {
				return number, nil
			}
		}
	case float64:
		if written != nil && written.IsStringType() {
			return json.Marshal(strconv.FormatFloat(content, 'f', -1, 64))
		}
	}
	return json.Marshal(v.V)
}

// expectation is the kind of value that upstream wrote, and the type of its elements.
func expectation(current *shape, written valueshim.Type) (expected kind, element valueshim.Type) {
	switch {
	case written == nil && current == nil:
		return anything, nil
	case written == nil:
		return current.kind, nil
	case written.IsListType(), written.IsSetType():
		expected = list
	case written.IsMapType():
		expected = dictionary
	case written.IsObjectType():
		return object, nil
	default:
		return scalar, nil
	}
	element, _ = written.ElementType()
	return expected, element
}

func encodeAsset(v resource.PropertyValue, current *shape) (json.RawMessage, error) {
	if current == nil || current.info == nil || current.info.Asset == nil {
		return nil, errors.New("it is an asset, and the provider no longer takes one there")
	}
	var translated any
	var err error
	if v.IsAsset() {
		translated, err = current.info.Asset.TranslateAsset(v.AssetValue())
	} else {
		translated, err = current.info.Asset.TranslateArchive(v.ArchiveValue())
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(fmt.Sprintf("%s", translated)) // a file name, or bytes
}

// encodeDynamic writes a value of a dynamic attribute, which carries its own type.
func encodeDynamic(v resource.PropertyValue) (json.RawMessage, error) {
	text, err := json.Marshal(value.ToJSON(v))
	if err != nil {
		return nil, err
	}
	implied, err := ctyjson.ImpliedType(text)
	if err != nil {
		return nil, err
	}
	typeText, err := ctyjson.MarshalType(implied)
	if err != nil {
		return nil, err
	}
	return json.Marshal(attributes{"type": typeText, "value": text})
}

// checkCounts refuses upgraded state that has several items where Pulumi now shows one. The bridge
// would panic on it.
func checkCounts(v valueshim.Value, current *shape, path resource.PropertyPath) error {
	if current == nil || current.kind == anything || current.kind == scalar || v.IsNull() {
		return nil
	}
	if t := v.Type(); t.IsListType() || t.IsSetType() {
		items := v.AsValueSlice()
		if current.flattened && len(items) > 1 {
			return rule.TooManyItems(value.PathString(path), len(items))
		}
		if !current.flattened {
			path = append(path, rule.Wildcard)
		}
		for _, item := range items {
			if err := checkCounts(item, current.item(), path); err != nil {
				return err
			}
		}
	} else if t.IsObjectType() || t.IsMapType() {
		for name, item := range v.AsValueMap() {
			field, step := current.item(), rule.Wildcard
			if current.kind == object {
				if field = current.fields().byName[name]; field != nil {
					step = string(field.key)
				}
			}
			if err := checkCounts(item, field, append(path, step)); err != nil {
				return err
			}
		}
	}
	return nil
}
