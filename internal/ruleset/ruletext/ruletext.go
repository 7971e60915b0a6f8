// Package ruletext writes rules as a rule file has them.
package ruletext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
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

// Rename is a rename rule.
func Rename(from, to string) string {
	return fmt.Sprintf("rename: {from: %s, to: %s}", Quote(from), Quote(to))
}

// Reshape is the rule that makes a value of one type into one of another; empty if there is none.
func Reshape(path, have, want string) string {
	switch {
	case have == want || have == "" || want == "":
	case want == "list":
		return "wrap: " + Quote(path)
	case have == "list":
		return "unwrap: " + Quote(path)
	case have != "object" && want != "object":
		return fmt.Sprintf("convert: {path: %s, to: %s}", Quote(path), want)
	}
	return ""
}
