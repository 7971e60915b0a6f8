package migrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

// A Rule is one step of a migration. Making one never fails: a mistake in it is reported when the
// [Set] that holds it is validated, which the shim does at start-up.
type Rule rule.Handle[rule.Rule]

func (r Rule) open() rule.Rule { return rule.Handle[rule.Rule](r).Open() }

func (r Rule) with(edit func(*rule.Rule)) Rule {
	inner := r.open()
	edit(&inner)
	return Rule(rule.Hide(inner))
}

// at makes a rule for a path. build fills in the rest.
func at(kind rule.Kind, path string, build func(*rule.Rule) error) Rule {
	r := rule.Rule{Kind: kind}
	if r.Path, r.Err = rule.ParsePath(path); r.Err == nil && build != nil {
		r.Err = build(&r)
	}
	return Rule(rule.Hide(r))
}

// String describes the rule.
func (r Rule) String() string {
	inner := r.open()
	return inner.String()
}

// Rename moves a value, also into or out of an object. Both paths must be the same up to their last
// wildcard. A value at to that is not empty wins, with a warning when the two differ.
func Rename(from, to string) Rule {
	return at(rule.Rename, from, func(r *rule.Rule) (err error) {
		r.To, err = rule.ParsePath(to)
		return err
	})
}

// Wrap makes a value that is not a list into a list of one. Null stays null.
func Wrap(path string) Rule { return at(rule.Wrap, path, nil) }

// Unwrap makes a list of one into its element, and removes an empty list. A longer list is an error.
func Unwrap(path string) Rule { return at(rule.Unwrap, path, nil) }

// KeyBy makes a list of objects into a map by their field key, which leaves each object. A missing or
// repeated key is an error. If any key is secret, the whole map is.
func KeyBy(path, key string) Rule {
	return at(rule.KeyBy, path, func(r *rule.Rule) error {
		r.Key = key
		if key == "" {
			return errors.New("the key is empty; name a field of the list's objects")
		}
		return nil
	})
}

// Keys makes a map into the sorted list of its keys. The values are dropped.
func Keys(path string) Rule { return at(rule.Keys, path, nil) }

// Drop removes a value.
func Drop(path string) Rule { return at(rule.Drop, path, nil) }

// Convert changes a value to a [String], [Number] or [Bool]; "" becomes null for the last two.
// A conversion that would lose something is an error, as is a number from 2^53 up.
func Convert(path string, to Type) Rule {
	return at(rule.Convert, path, func(r *rule.Rule) error {
		r.Type = string(to)
		if to != String && to != Number && to != Bool {
			return fmt.Errorf("cannot convert to %q; use string, number or bool", to)
		}
		return nil
	})
}

// Split makes a string into a list of strings; "" becomes an empty list.
func Split(path, separator string) Rule {
	return at(rule.Split, path, func(r *rule.Rule) error {
		r.Separator = separator
		if separator == "" {
			return errors.New(`the separator is empty; give one, such as ","`)
		}
		return nil
	})
}

// Enum makes a string that differs from one of the values only in letter case into that value.
func Enum(path string, values ...string) Rule {
	return at(rule.Enum, path, func(r *rule.Rule) error {
		r.Values = slices.Clone(values)
		if len(values) == 0 {
			return errors.New("there are no values; list the spellings that the provider accepts")
		}
		return nil
	})
}

// Rewrite replaces a string that matches a [regexp] whole; to may use $1 and ${name}. It applies to
// the program's new inputs too. The path "id" changes the resource's ID.
func Rewrite(path, match, to string) Rule {
	return at(rule.Rewrite, path, func(r *rule.Rule) (err error) {
		r.Pattern, r.Replace = match, to
		r.Match, err = rule.ParseRewrite(match, to)
		return err
	})
}

// Default fills an absent or null output whose parent exists.
func Default(path string, source Source) Rule { return at(rule.Default, path, source.into) }

// Overwrite is the rule file's `set`: it writes a value whose parent exists, in inputs and outputs.
// It needs [Rule.When].
func Overwrite(path string, source Source) Rule { return at(rule.Set, path, source.into) }

// SchemaVersion relabels the stored upstream schema version, which is then always persisted.
// It needs [Rule.When].
func SchemaVersion(version int) Rule {
	return Rule(rule.Hide(rule.Rule{Kind: rule.SchemaVersion, Version: version, Err: checkVersion(version)}))
}

func checkVersion(version int) error {
	if version < 0 {
		return fmt.Errorf("schema version %d is negative; versions count from 0", version)
	}
	return nil
}

// Refresh reads the resource once with the new provider, for a value that no rule can know.
// It needs [Rule.When].
func Refresh() Rule { return Rule(rule.Hide(rule.Rule{Kind: rule.Refresh})) }

// Func makes any function a rule; name stands for it in messages. The function is called for stored
// inputs and for outputs, with a copy that it may change and return. The copy has no secret marks:
// they are restored afterwards, by name and by value. It may hold unknowns. Like every rule, the
// function must leave migrated state alone.
func Func(name string, f func(resource.PropertyMap) (resource.PropertyMap, error)) Rule {
	r := rule.Rule{Kind: rule.Func, Name: name, Func: f}
	if f == nil {
		r.Err = errors.New("the function is nil")
	}
	return Rule(rule.Hide(r))
}

// When narrows the rule to where all the conditions hold, judged after the earlier rules.
func (r Rule) When(conditions ...Condition) Rule {
	return r.with(func(r *rule.Rule) {
		r.When = slices.Clone(r.When)
		for _, c := range conditions {
			r.When = append(r.When, rule.Handle[rule.Condition](c).Open())
		}
	})
}

// OnlyInputs narrows the rule to inputs.
func (r Rule) OnlyInputs() Rule { return r.with(func(r *rule.Rule) { r.Only = rule.Inputs }) }

// OnlyOutputs narrows the rule to outputs.
func (r Rule) OnlyOutputs() Rule { return r.with(func(r *rule.Rule) { r.Only = rule.Outputs }) }

// Keep lets the old name of a [Rename] go on working in its old shape, as an input and an output.
func (r Rule) Keep() Rule { return r.with(func(r *rule.Rule) { r.Keep = rule.KeepBoth }) }

// KeepInput lets the old name of a [Rename] go on working in its old shape, as an input.
func (r Rule) KeepInput() Rule { return r.with(func(r *rule.Rule) { r.Keep = rule.KeepInput }) }

// A Source is what [Default] and [Overwrite] write.
type Source struct {
	source rule.Source
	err    error
}

func (s Source) into(r *rule.Rule) error {
	r.Source = s.source
	return s.err
}

// Value is a constant.
func Value(v resource.PropertyValue) Source { return Source{source: rule.Source{Value: v}} }

// From copies the value at a path. If there is none, the rule does nothing.
func From(path string) Source {
	from, err := rule.ParsePath(path)
	return Source{rule.Source{From: from}, err}
}

// Template fills in paths, as in "/groups/{id:2}/servers/{name}", where :2 takes that `/` segment,
// counting from 0. If a path has no value, the rule does nothing.
func Template(text string) Source {
	parts, err := rule.ParseTemplate(text)
	return Source{rule.Source{Template: parts}, err}
}
