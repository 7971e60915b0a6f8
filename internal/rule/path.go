package rule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// Path is a Pulumi property path. In a rule it may hold wildcards.
type Path = resource.PropertyPath

// Wildcard is the step that stands for every element of a list or value of a map.
const Wildcard = "*"

// ParsePath parses a path of a rule.
func ParsePath(text string) (Path, error) {
	path, err := resource.ParsePropertyPathStrict(text)
	switch {
	case err != nil:
	case len(path) == 0:
		err = errors.New("it is empty")
	case len(path) > limit.Nesting:
		return nil, fmt.Errorf("a path has more than %d steps", limit.Nesting)
	case !isKey(path[0]) && path[0] != Wildcard:
		err = errors.New("it starts with an index")
	case strings.Contains(text, "..") && !strings.Contains(text, `"`):
		err = errors.New("a name is missing between two dots")
	case slices.ContainsFunc(path, func(step any) bool { i, ok := step.(int); return ok && i < 0 }):
		err = errors.New("an index is negative")
	case !strings.Contains(text, `"`) && strings.ContainsAny(text, " \t\n\u00a0"):
		err = errors.New("it holds a space")
	case Root(path) != "" && bridgestate.IsReserved(Root(path)):
		err = errors.New("__meta, __defaults and the raw state delta belong to the bridge")
	}
	if err != nil {
		return nil, fmt.Errorf(`bad path %q: %w; write it like a.b, a[0], a[*].b or a["x.y"]`, text, err)
	}
	return path, nil
}

// Root is the top-level property that a path is in.
func Root(path Path) resource.PropertyKey {
	if len(path) == 0 {
		return ""
	}
	key, _ := path[0].(string)
	return resource.PropertyKey(key)
}

func isKey(step any) bool {
	key, ok := step.(string)
	return ok && key != Wildcard
}

func wildcards(path Path) int {
	n := 0
	for _, step := range path {
		if step == Wildcard {
			n++
		}
	}
	return n
}

// wildPrefix is path up to and with its last wildcard.
func wildPrefix(path Path) Path {
	for i := len(path); i > 0; i-- {
		if path[i-1] == Wildcard {
			return path[:i]
		}
	}
	return nil
}

// bind fills the wildcards that pattern shares with the rule's path from the place being visited.
// It returns the bound steps, and the rest of pattern.
func bind(pattern, rulePath, at Path) (bound, rest Path) {
	shared := 0
	for shared < min(len(pattern), len(rulePath)) && pattern[shared] == rulePath[shared] {
		shared++
	}
	return at[:shared:shared], pattern[shared:]
}

// Overlap reports whether one path can lie inside the other. Both may hold wildcards.
func Overlap(a, b Path) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != Wildcard && b[i] != Wildcard {
			return false
		}
	}
	return true
}

// Within reports whether path can be outer or lie inside it.
func Within(path, outer Path) bool { return len(path) >= len(outer) && Overlap(path, outer) }

// A TemplatePart is literal text, or the value at Path, or one `/` segment of that value.
type TemplatePart struct {
	Text    string
	Path    Path
	Segment int // -1 for the whole value
}

var placeholder = regexp.MustCompile(`\{([^{}]*?)(?::(\d{1,4}))?\}`)

// ParseTemplate parses a template such as "/groups/{id:2}/servers/{name}".
func ParseTemplate(text string) ([]TemplatePart, error) {
	if strings.ContainsAny(placeholder.ReplaceAllString(text, ""), "{}") {
		return nil, fmt.Errorf("bad template %q: its braces do not pair; write {path} or {path:2}", text)
	}
	var parts []TemplatePart
	end := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		path, err := ParsePath(text[m[2]:m[3]])
		if err != nil {
			return nil, fmt.Errorf("in template %q: %w", text, err)
		}
		segment := -1
		if m[4] >= 0 {
			segment, _ = strconv.Atoi(text[m[4]:m[5]]) // at most four digits
		}
		parts = append(parts, TemplatePart{Text: text[end:m[0]]}, TemplatePart{Path: path, Segment: segment})
		end = m[1]
	}
	return append(parts, TemplatePart{Text: text[end:]}), nil
}

// ParseRewrite compiles a pattern for whole strings, and checks the groups that the replacement names.
func ParseRewrite(match, replace string) (*regexp.Regexp, error) {
	pattern, err := textfile.WholePattern("", match)
	if err != nil {
		return nil, err
	}
	return pattern, textfile.CheckGroups(pattern, replace)
}
