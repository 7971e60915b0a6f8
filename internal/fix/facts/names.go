package facts

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Key is a name without what SDKs spell differently: letter case, and all but letters and digits.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func keyOfPath(path []string) string {
	var keys []string
	for _, name := range path {
		if name != "index" {
			keys = append(keys, Key(name))
		}
	}
	return strings.Join(keys, ".")
}

// A catalog finds a schema's tokens by the names that programs give them.
type catalog struct {
	moduleFormat *regexp.Regexp
	// packages has the modules that SDKs name otherwise.
	packages map[string]string
	// callable has the resource types and the functions.
	callable, types map[string]string
	modules         map[string]bool
}

func newCatalog(spec *schema.PackageSpec) *catalog {
	c := &catalog{callable: map[string]string{}, types: map[string]string{}, modules: map[string]bool{}}
	if spec.Meta != nil {
		c.moduleFormat, _ = regexp.Compile(spec.Meta.ModuleFormat) // without one, a module is as the token has it
	}
	var node struct{ ModuleToPackage map[string]string }
	_ = json.Unmarshal(spec.Language["nodejs"], &node) // most schemas have none
	c.packages = node.ModuleToPackage

	c.add(c.callable, slices.Sorted(maps.Keys(spec.Functions)))
	c.add(c.callable, slices.Sorted(maps.Keys(spec.Resources)))
	c.add(c.types, slices.Sorted(maps.Keys(spec.Types)))
	return c
}

func (c *catalog) add(into map[string]string, tokens []string) {
	for _, token := range tokens {
		module, member := split(token)
		into[keyOfPath(append(strings.Split(module, "/"), member))] = token
	}
	for _, token := range tokens {
		path := c.pathOf(token)
		into[keyOfPath(path)] = token
		for end := 1; end < len(path); end++ {
			c.modules[keyOfPath(path[:end])] = true
		}
	}
}

func split(token string) (module, member string) {
	_, rest, _ := strings.Cut(token, ":")
	module, member, _ = strings.Cut(rest, ":")
	return module, member
}

// pathOf is the modules and the member by which SDKs know a token.
func (c *catalog) pathOf(token string) []string {
	module, member := split(token)
	if c.moduleFormat != nil {
		if match := c.moduleFormat.FindStringSubmatch(module); len(match) > 1 {
			module = match[1]
		}
	} else if folder, file, isNested := strings.Cut(module, "/"); isNested && Key(file) == Key(member) {
		module = folder // a bridged provider's token ends in the member's file
	}
	modules := strings.Split(cmp.Or(c.packages[module], module), "/")
	return append(slices.DeleteFunc(modules, func(name string) bool { return name == "index" || name == "" }), member)
}

// suffixes are what SDKs add to a member's name for the types and functions that go with it.
var suffixes = []string{"", "Args", "State", "Output", "OutputArgs", "Result", "ArgsDict", "Dict"}

// lookUp returns an empty token if there is none.
func lookUp(among map[string]string, path []string) (token, suffix string) {
	key := keyOfPath(path)
	for _, suffix := range suffixes {
		if rest, has := strings.CutSuffix(key, Key(suffix)); has && among[rest] != "" {
			return among[rest], suffix
		}
	}
	return "", ""
}

// knows reports whether a path names anything.
func (c *catalog) knows(path []string) bool {
	callable, _ := lookUp(c.callable, path)
	nested, _ := lookUp(c.types, path)
	return callable != "" || nested != ""
}
