package value

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// Equal reports whether a program would see the same in a and b. Secret marks and bookkeeping do
// not count, and null equals absent.
func Equal(a, b resource.PropertyValue) bool {
	a, _ = Unwrap(a)
	b, _ = Unwrap(b)
	switch {
	case a.IsArray() && b.IsArray():
		return slices.EqualFunc(a.ArrayValue(), b.ArrayValue(), Equal)
	case a.IsObject() && b.IsObject():
		return len(ChangedKeys(a.ObjectValue(), b.ObjectValue())) == 0
	}
	return a.DeepEquals(b)
}

// ChangedKeys lists, sorted, the keys under which a and b are not [Equal].
func ChangedKeys(a, b resource.PropertyMap) []resource.PropertyKey {
	var keys []resource.PropertyKey
	for key, v := range a {
		if !bridgestate.IsReserved(key) && !Equal(v, b[key]) {
			keys = append(keys, key)
		}
	}
	for key, v := range b {
		if _, inBoth := a[key]; !inBoth && !bridgestate.IsReserved(key) && !IsNull(v) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// VisiblyChangedKeys lists, sorted, the keys whose value has changed in a way that a program can see. It is more lenient than
// [ChangedKeys], as Terraform is: null, absent and empty are alike, and an attribute that left the schema does not
// count.
func VisiblyChangedKeys(before, after resource.PropertyMap) []resource.PropertyKey {
	var keys []resource.PropertyKey
	for key, v := range after {
		if !bridgestate.IsReserved(key) && changesVisibly(before[key], v) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func changesVisibly(before, after resource.PropertyValue) bool {
	before, _ = Unwrap(before)
	after, _ = Unwrap(after)
	switch {
	case before.IsNull() || after.IsNull():
		// An empty list where an object is now expected would still break a typed program, but
		// only a rule can tell that from Terraform's own normalizing.
		return !IsBlank(before) || !IsBlank(after)
	case before.IsArray() && after.IsArray():
		return !slices.EqualFunc(before.ArrayValue(), after.ArrayValue(),
			func(b, a resource.PropertyValue) bool { return !changesVisibly(b, a) })
	case before.IsObject() && after.IsObject():
		return len(VisiblyChangedKeys(before.ObjectValue(), after.ObjectValue())) > 0
	}
	return !before.DeepEquals(after)
}

// SameConfig is [Equal] for provider config, in which any value but a string may be JSON inside one.
func SameConfig(a, b resource.PropertyValue) bool {
	decoded := func(v resource.PropertyValue) resource.PropertyValue {
		if v, _ = Unwrap(v); v.IsString() {
			if inner, err := FromJSON([]byte(v.StringValue())); err == nil {
				return inner
			}
		}
		return v
	}
	return Equal(a, b) || Equal(decoded(a), decoded(b))
}

// Pairs copies b deeply beside a, through objects and through lists of one length. What remains it passes through
// leaf, with the value that a has there. What is secret in either is so in the result.
func Pairs(
	a, b resource.PropertyValue, leaf func(path resource.PropertyPath, a, b resource.PropertyValue) resource.PropertyValue,
) resource.PropertyValue {
	var walk func(resource.PropertyPath, resource.PropertyValue, resource.PropertyValue) resource.PropertyValue
	walk = func(path resource.PropertyPath, a, b resource.PropertyValue) (result resource.PropertyValue) {
		x, aIsSecret := Unwrap(a)
		y, bIsSecret := Unwrap(b)
		switch {
		case x.IsObject() && y.IsObject():
			fields := y.ObjectValue().Copy()
			for key, field := range fields {
				if !bridgestate.IsReserved(key) {
					fields[key] = walk(append(slices.Clip(path), string(key)), x.ObjectValue()[key], field)
				}
			}
			result = resource.NewProperty(fields)
		case x.IsArray() && y.IsArray() && len(x.ArrayValue()) == len(y.ArrayValue()):
			items := slices.Clone(y.ArrayValue())
			for i, item := range items {
				items[i] = walk(append(slices.Clip(path), i), x.ArrayValue()[i], item)
			}
			result = resource.NewProperty(items)
		default:
			result = leaf(path, x, y)
		}
		if (aIsSecret || bIsSecret) && !result.IsSecret() {
			return resource.MakeSecret(result)
		}
		return result
	}
	return walk(nil, a, b)
}
