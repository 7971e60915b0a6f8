package migrate

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

// A Type is the type of a value.
type Type string

// The types.
const (
	String Type = "string"
	Number Type = "number"
	Bool   Type = "bool"
	List   Type = "list"
	Object Type = "object"
)

// A Condition narrows a rule; see [Rule.When]. Wildcards that its path shares with the rule's bind
// to the same element. Any other wildcard asks whether some element meets the condition.
type Condition rule.Handle[rule.Condition]

func condition(c rule.Condition, path string) Condition {
	if c.Err == nil {
		c.Path, c.Err = rule.ParsePath(path)
	}
	return Condition(rule.Hide(c))
}

// Has holds when there is a value that is not null.
func Has(path string) Condition { return condition(rule.Condition{Test: rule.Has}, path) }

// Missing holds when there is no value, or null.
func Missing(path string) Condition { return condition(rule.Condition{Test: rule.Missing}, path) }

// Empty holds when the value is "", [] or {}.
func Empty(path string) Condition { return condition(rule.Condition{Test: rule.Empty}, path) }

// Is holds when the value has a type.
func Is(path string, t Type) Condition {
	c := rule.Condition{Test: rule.Is, Type: string(t)}
	if !slices.Contains([]Type{String, Number, Bool, List, Object}, t) {
		c.Err = fmt.Errorf("%q is not a type; use string, number, bool, list or object", t)
	}
	return condition(c, path)
}

// Equals holds when the value equals v, secret marks aside.
func Equals(path string, v resource.PropertyValue) Condition {
	return condition(rule.Condition{Test: rule.Equals, Value: v}, path)
}

// AtSchemaVersion holds when the outputs are labelled with an upstream schema version. No label
// counts as 0.
func AtSchemaVersion(version int) Condition {
	return Condition(rule.Hide(rule.Condition{Test: rule.AtVersion, Version: version, Err: checkVersion(version)}))
}

// NewerSchemaVersion holds when the outputs are labelled with a version above the provider's.
func NewerSchemaVersion() Condition { return Condition(rule.Hide(rule.Condition{Test: rule.Newer})) }
