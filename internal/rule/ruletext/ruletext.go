// Package ruletext writes rules as a rule file has them.
package ruletext

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

var plainWord = regexp.MustCompile(`^[A-Za-z]([\w./:-]*\w)?$`)

// Quote makes any text a YAML string on one line.
func Quote(text string) string {
	switch {
	case plainWord.MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)):
		return text
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return strconv.Quote(text) // YAML has all of Go's escapes
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Flow writes a rule as one line of YAML, in braces. The rule must be one that a file can hold, with no template.
func Flow(r rule.Rule) string { return "{" + Fields(r) + "}" }

// Item is [Flow], without the braces where an item of a list can do without them.
func Item(r rule.Rule) string {
	if len(r.When) == 0 && r.Only == "" {
		return Fields(r)
	}
	return Flow(r)
}

// Fields is what [Flow] has between its braces.
func Fields(r rule.Rule) string {
	fields := []string{string(r.Kind) + ": " + arguments(r)}
	if len(r.When) > 0 {
		fields = append(fields, "when: "+conditions(r.When))
	}
	if r.Only != "" {
		fields = append(fields, "only: "+string(r.Only))
	}
	return strings.Join(fields, ", ")
}

func arguments(r rule.Rule) string {
	withPath := func(more string) string { return fmt.Sprintf("{path: %s, %s}", path(r.Path), more) }
	switch r.Kind {
	case rule.Rename:
		keep := map[rule.Keep]string{rule.KeepInput: ", keep: input", rule.KeepBoth: ", keep: true"}[r.Keep]
		return fmt.Sprintf("{from: %s, to: %s%s}", path(r.Path), path(r.To), keep)
	case rule.KeyBy:
		return withPath("key: " + Quote(r.Key))
	case rule.Convert:
		return withPath("to: " + r.Type)
	case rule.Split:
		return withPath("separator: " + Quote(r.Separator))
	case rule.Enum:
		var values []string
		for _, v := range r.Values {
			values = append(values, Quote(v))
		}
		return withPath("values: [" + strings.Join(values, ", ") + "]")
	case rule.Rewrite:
		return withPath(fmt.Sprintf("match: %s, to: %s", Quote(r.Pattern), Quote(r.Replace)))
	case rule.Default, rule.Set:
		if r.Source.From != nil {
			return withPath("from: " + path(r.Source.From))
		}
		return withPath("value: " + Constant(r.Source.Value))
	case rule.SchemaVersion:
		return strconv.Itoa(r.Version)
	case rule.Refresh:
		return "true"
	default:
		return path(r.Path)
	}
}

// conditions gathers those of one kind under one key, as YAML requires.
func conditions(all []rule.Condition) string {
	byTest := map[rule.Test][]string{}
	for _, c := range all {
		test, text := c.Test, path(c.Path)
		switch c.Test {
		case rule.Is:
			text += ": " + c.Type
		case rule.Equals:
			text += ": " + Constant(c.Value)
		case rule.AtVersion:
			text = strconv.Itoa(c.Version)
		case rule.Newer:
			test, text = rule.AtVersion, "newer"
		default:
		}
		byTest[test] = append(byTest[test], text)
	}
	var fields []string
	for _, test := range []rule.Test{rule.AtVersion, rule.Has, rule.Missing, rule.Empty, rule.Is, rule.Equals} {
		text := strings.Join(byTest[test], ", ")
		switch {
		case text == "":
			continue
		case test == rule.Is || test == rule.Equals:
			text = "{" + text + "}"
		case len(byTest[test]) > 1:
			text = "[" + text + "]"
		}
		fields = append(fields, string(test)+": "+text)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func path(p rule.Path) string { return Quote(value.PathString(p)) }

// Constant writes a value that has no secret and no unknown.
func Constant(v resource.PropertyValue) string {
	text, _ := json.Marshal(value.ToJSON(v)) // it came from JSON or from the protocol
	return string(text)
}
