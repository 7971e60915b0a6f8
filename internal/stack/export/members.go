package export

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// A span is one JSON value, and its offset in the text that was parsed.
type span struct {
	text  string
	start int
}

func spanOf(v gjson.Result) span { return span{v.Raw, v.Index} }

func (s span) end() int { return s.start + len(s.text) }

// between is the part of s from one offset to another.
func (s span) between(from, to int) string { return s.text[from-s.start : to-s.start] }

// A member is a field of an object, or an item of a list.
type member struct {
	name       string
	key, value span
}

// appendMembers adds nothing unless s is an object or a list.
func (s span) appendMembers(members []member) []member {
	if s.text[0] == '{' || s.text[0] == '[' {
		gjson.Result{Type: gjson.JSON, Raw: s.text, Index: s.start}.ForEach(func(key, value gjson.Result) bool {
			members = append(members, member{key.Str, spanOf(key), spanOf(value)})
			return true
		})
	}
	return members
}

// fieldsOf refuses a repeated key, since readers disagree on which one counts.
func fieldsOf(object gjson.Result) (fields map[string]gjson.Result, err error) {
	if !object.IsObject() {
		return nil, errors.New("expected a JSON object")
	}
	fields = map[string]gjson.Result{}
	object.ForEach(func(key, value gjson.Result) bool {
		if _, repeated := fields[key.Str]; repeated {
			err = fmt.Errorf("the key %q appears twice", key.Str)
		}
		fields[key.Str] = value
		return err == nil
	})
	return fields, err
}
