package textfile

import (
	"fmt"
	"regexp"
	"strconv"
)

// WholePattern compiles a pattern that a person typed, to match whole strings. flags is like "(?s)".
func WholePattern(flags, pattern string) (*regexp.Regexp, error) {
	// It is compiled alone first, or `a)|(b` would escape the anchors.
	compiled, err := regexp.Compile(pattern)
	if err == nil {
		compiled, err = regexp.Compile(flags + `\A(?:` + pattern + `)\z`)
	}
	if err != nil {
		return nil, fmt.Errorf("bad pattern %q: %w; patterns use Go's syntax", pattern, err)
	}
	return compiled, nil
}

var groupReference = regexp.MustCompile(`\$(?:\$|\{([\pL\p{Nd}_]*)\}|([\pL\p{Nd}_]+))`)

// CheckGroups refuses a template that names a group which the pattern lacks. Go would put nothing there.
func CheckGroups(pattern *regexp.Regexp, template string) error {
	for _, m := range groupReference.FindAllStringSubmatch(template, -1) {
		name := m[1] + m[2]
		number, err := strconv.Atoi(name)
		isNumbered := err == nil && strconv.Itoa(number) == name && number <= pattern.NumSubexp()
		if m[0] != "$$" && !isNumbered && pattern.SubexpIndex(name) < 0 {
			return fmt.Errorf("%q uses %s, and the pattern has no such group; "+
				"write ${1} before a letter, digit or _, and $$ for a dollar sign", template, m[0])
		}
	}
	return nil
}
