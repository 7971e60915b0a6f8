package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// mostLookalikes is how many tokens may share a name or outputs before that says nothing.
const mostLookalikes = 10

// An entry is what resource types and functions have in common.
type entry struct {
	aliases     []string
	deprecation string
	outputs     map[string]schema.PropertySpec
}

func resourceEntries(spec *schema.PackageSpec) map[string]entry {
	entries := map[string]entry{}
	for token, res := range spec.Resources {
		var aliases []string
		for _, alias := range res.Aliases {
			aliases = append(aliases, alias.Type)
		}
		entries[token] = entry{withoutRepeats(aliases), res.DeprecationMessage, res.Properties}
	}
	return entries
}

func functionEntries(spec *schema.PackageSpec) map[string]entry {
	entries := map[string]entry{}
	for token, function := range spec.Functions {
		entries[token] = entry{deprecation: function.DeprecationMessage, outputs: resultsOf(spec, function).properties}
	}
	return entries
}

// A catalog holds the resource types, or the functions, of both schemas. Its indexes list tokens of the new one.
type catalog struct {
	old, new  map[string]entry
	byAlias   map[string][]string
	byMention map[string][]string
	// These two have only the tokens that the old schema lacks.
	byName    map[string][]string
	byOutputs map[string][]string
}

func newCatalog(old, new map[string]entry) *catalog {
	c := &catalog{
		old:       old,
		new:       new,
		byAlias:   map[string][]string{},
		byMention: map[string][]string{},
		byName:    map[string][]string{},
		byOutputs: map[string][]string{},
	}
	for _, token := range slices.Sorted(maps.Keys(new)) {
		addTo := func(index map[string][]string, key string) { index[key] = append(index[key], token) }
		for _, alias := range new[token].aliases {
			if alias != token {
				addTo(c.byAlias, alias)
			}
		}
		for _, mention := range mentions(token) {
			addTo(c.byMention, mention)
		}
		if _, existed := old[token]; existed {
			continue
		}
		addTo(c.byName, nameKey(token))
		if len(new[token].outputs) > 1 {
			addTo(c.byOutputs, outputsKey(new[token]))
		}
	}
	return c
}

func nameKey(token string) string { return strings.ToLower(token[strings.LastIndex(token, ":")+1:]) }

func outputsKey(e entry) string { return fmt.Sprint(slices.Sorted(maps.Keys(e.outputs))) }

// lookalikes lists the new tokens with an old one's name, or else its outputs. A sign that gives one token wins.
func (c *catalog) lookalikes(token string) (Sign, []string) {
	named := c.byName[nameKey(token)]
	alike := c.byOutputs[outputsKey(c.old[token])]
	switch {
	case len(named) == 1:
		return SameName, named
	case len(alike) == 1:
		return SameOutputs, alike
	case len(named) > 0 && len(named) <= mostLookalikes:
		return SameName, named
	case len(alike) > 0 && len(alike) <= mostLookalikes:
		return SameOutputs, alike
	}
	return NoSign, nil
}

// codeName matches what is a name and not just a word: it is quoted, or has several parts.
var codeName = regexp.MustCompile("[`'\"]\\w+[`'\"]|[\\w-]+(?:[:./][\\w-]+)+|\\w+[_A-Z]\\w+")

// namedIn lists the new tokens that a deprecation notice names, other than its subject.
func (c *catalog) namedIn(notice, subject string) []string {
	var named []string
	for _, word := range codeName.FindAllString(notice, -1) {
		matches := c.byMention[squeezed(word)]
		if !slices.Contains(matches, subject) {
			named = append(named, matches...)
		}
	}
	return withoutRepeats(named)
}

// mentions lists the ways in which a notice names a token: in full, as a program does, as Terraform does, and bare.
func mentions(token string) []string {
	pkg, rest, _ := strings.Cut(token, ":")
	path, name, _ := strings.Cut(rest, ":")
	module, _, _ := strings.Cut(path, "/")
	if module == "index" {
		module = ""
	}
	return withoutRepeats([]string{
		squeezed(token),
		squeezed(pkg + module + name),
		squeezed(pkg + module + strings.TrimPrefix(name, "get")),
		squeezed(name),
	})
}

var punctuation = strings.NewReplacer(":", "", ".", "", "/", "", "_", "", "-", "", "`", "", "'", "", `"`, "")

// squeezed is a name without case and punctuation.
func squeezed(name string) string { return strings.ToLower(punctuation.Replace(name)) }
