package finding

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/value"
)

// concerns reports whether a stored resource has the value that changed, or lacks the one that is now asked for.
func (f Finding) concerns(fields resource.PropertyMap) bool {
	search := search{wanted: func(v resource.PropertyValue) bool { return !value.IsNull(v) }}
	switch f.Change.Kind {
	case compare.AddedRequired, compare.AddedReplacing, compare.MadeRequired:
		search.wanted = value.IsNull
	case compare.Removed:
		search.wanted = func(v resource.PropertyValue) bool { return !value.IsBlank(v) }
	case compare.MadeSecret:
		search.wanted = hasPlainText
		search.skipsSecrets = true
	}
	return f.Subject != Property || slices.ContainsFunc(f.Sides, func(side rule.Side) bool {
		stored, _ := value.Unwrap(fields[resource.PropertyKey(side)])
		properties, _ := stored.V.(resource.PropertyMap)
		if f.Type == Config && len(f.Change.Was) > 1 {
			properties = decodedAt(properties, rule.Root(f.Change.Was))
		}
		return search.mayFind(resource.NewProperty(properties), f.Change.Was)
	})
}

// decodedAt undoes the JSON text in which a list or an object of config is stored.
func decodedAt(config resource.PropertyMap, key resource.PropertyKey) resource.PropertyMap {
	stored, isSecret := value.Unwrap(config[key])
	text, _ := stored.V.(string)
	decoded, err := value.FromJSON([]byte(text))
	if err != nil {
		return config
	}
	if isSecret {
		decoded = resource.MakeSecret(decoded)
	}
	return resource.PropertyMap{key: decoded}
}

// A search looks for a value in an export.
type search struct {
	wanted       func(resource.PropertyValue) bool
	skipsSecrets bool
}

// mayFind reports whether a wanted value is at a path. What cannot be looked into may have it.
func (s search) mayFind(v resource.PropertyValue, path rule.Path) bool {
	if s.skipsSecrets && isSecret(v) {
		return false
	}
	v, _ = value.Unwrap(v)
	inRest := func(item resource.PropertyValue) bool { return s.mayFind(item, path[1:]) }
	switch {
	case len(path) == 0:
		return s.wanted(v)
	case v.IsArray():
		return slices.ContainsFunc(v.ArrayValue(), inRest)
	case !v.IsObject():
		return !value.IsBlank(v)
	case v.ObjectValue().HasValue(resource.SigKey):
		return true
	case path[0] != rule.Wildcard:
		return inRest(v.ObjectValue()[rule.Root(path)])
	}
	return slices.ContainsFunc(fieldsOf(v.ObjectValue()), inRest)
}

func fieldsOf(object resource.PropertyMap) (fields []resource.PropertyValue) {
	for key, field := range object {
		if !bridgestate.IsReserved(key) {
			fields = append(fields, field)
		}
	}
	return fields
}

// isSecret also matches one that is encrypted.
func isSecret(v resource.PropertyValue) bool {
	return v.IsSecret() || v.IsObject() && v.ObjectValue()[resource.SigKey].V == resource.SecretSig
}

func hasPlainText(v resource.PropertyValue) bool {
	switch {
	case isSecret(v):
		return false
	case v.IsArray():
		return slices.ContainsFunc(v.ArrayValue(), hasPlainText)
	case v.IsObject():
		return slices.ContainsFunc(fieldsOf(v.ObjectValue()), hasPlainText)
	}
	return !value.IsBlank(v)
}

// twinsOf lists the outputs that stay and that have the text of a removed one. Those with a like name rule out the rest.
func twinsOf(name resource.PropertyKey, outputs resource.PropertyMap, staying map[string]schema.PropertySpec) []string {
	if !outputs[name].IsString() {
		return nil
	}
	var all, related []string
	for _, other := range slices.Sorted(maps.Keys(staying)) {
		if !value.Equal(outputs[name], outputs[resource.PropertyKey(other)]) || other == string(name) {
			continue
		}
		all = append(all, other)
		if heir.Compare(string(name), other) > heir.Unrelated {
			related = append(related, other)
		}
	}
	if related != nil {
		return related
	}
	return all
}
