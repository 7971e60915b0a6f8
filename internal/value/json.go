package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// FromJSON reads a value as a stack export stores it, and loses nothing: a number that float64
// would write differently stays a [json.Number], ciphertext is a [Sealed] under a secret mark, and
// other special objects are [Verbatim].
func FromJSON(data []byte) (resource.PropertyValue, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return resource.PropertyValue{}, err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return resource.PropertyValue{}, errors.New("text follows the JSON value")
	}
	return fromTree(tree)
}

func fromTree(tree any) (v resource.PropertyValue, err error) {
	switch tree := tree.(type) {
	case json.Number:
		if f, err := tree.Float64(); err == nil && strconv.FormatFloat(f, 'f', -1, 64) == string(tree) && f < 1<<53 &&
			f > -(1<<53) {
			return resource.NewProperty(f), nil
		}
	case []any:
		items := make([]resource.PropertyValue, len(tree))
		for i, item := range tree {
			if items[i], err = fromTree(item); err != nil {
				return v, err
			}
		}
		return resource.NewProperty(items), nil
	case map[string]any:
		if _, special := tree[resource.SigKey]; special {
			return fromSpecial(tree)
		}
		fields := make(resource.PropertyMap, len(tree))
		for key, field := range tree {
			if fields[resource.PropertyKey(key)], err = fromTree(field); err != nil {
				return v, err
			}
		}
		return resource.NewProperty(fields), nil
	}
	return resource.PropertyValue{V: tree}, nil
}

func fromSpecial(object map[string]any) (resource.PropertyValue, error) {
	isSecret := object[resource.SigKey] == resource.SecretSig
	if plaintext, shown := object["plaintext"].(string); isSecret && shown {
		inner, err := FromJSON([]byte(plaintext))
		if err != nil {
			return inner, errors.New("the plaintext of a secret is not JSON")
		}
		return resource.MakeSecret(inner), nil
	}
	text, err := json.Marshal(object)
	if err != nil {
		return resource.PropertyValue{}, fmt.Errorf("reading a special value: %w", err)
	}
	if isSecret {
		return resource.MakeSecret(resource.PropertyValue{V: Sealed(text)}), nil
	}
	return resource.PropertyValue{V: Verbatim(text)}, nil
}

// ToJSON undoes [FromJSON], for [json.Marshal].
func ToJSON(v resource.PropertyValue) any {
	switch inner := v.V.(type) {
	case *resource.Secret:
		element, _ := Unwrap(v)
		if sealed, ok := element.V.(Sealed); ok {
			return json.RawMessage(sealed)
		}
		text, _ := json.Marshal(ToJSON(element)) // it came from JSON
		return map[string]string{resource.SigKey: resource.SecretSig, "plaintext": string(text)}
	case Sealed:
		return json.RawMessage(inner)
	case Verbatim:
		return json.RawMessage(inner)
	case []resource.PropertyValue:
		items := make([]any, len(inner))
		for i, item := range inner {
			items[i] = ToJSON(item)
		}
		return items
	case resource.PropertyMap:
		fields := make(map[string]any, len(inner))
		for key, field := range inner {
			fields[string(key)] = ToJSON(field)
		}
		return fields
	}
	return v.V
}

// Number returns v as a float64, also if [FromJSON] kept its digits.
func Number(v resource.PropertyValue) (float64, bool) {
	if digits, ok := v.V.(json.Number); ok {
		f, _ := digits.Float64() // out of range gives an infinity, which is as good
		return f, true
	}
	f, ok := v.V.(float64)
	return f, ok
}

// TypeOf names the type of v as rule files do; it is empty for null, unknowns and assets.
func TypeOf(v resource.PropertyValue) string {
	v, _ = Unwrap(v)
	switch v.V.(type) {
	case string:
		return "string"
	case float64, json.Number:
		return "number"
	case bool:
		return "bool"
	case []resource.PropertyValue:
		return "list"
	case resource.PropertyMap:
		return "object"
	}
	return ""
}
