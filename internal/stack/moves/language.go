package moves

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A Language is how one Pulumi SDK spells an alias.
type Language struct {
	comment string
	// urn and parts are formats for the whole option.
	urn, parts                              string
	name, typ, project, noParent, separator string
	// onlyNoParent is the whole option, in a language that cannot join noParent to other parts.
	onlyNoParent string
	// interpolates is set where `${` and `$$` mean something inside a string.
	interpolates bool
}

var languages = map[string]Language{
	"typescript": {
		comment: "//", urn: "aliases: [%s]", parts: "aliases: [{ %s }]",
		name: "name: %s", typ: "type: %s", project: "project: %s",
		noParent: "parent: pulumi.rootStackResource", separator: ", ",
	},
	"python": {
		comment: "#", urn: "aliases=[%s]", parts: "aliases=[pulumi.Alias(%s)]",
		name: "name=%s", typ: "type_=%s", project: "project=%s",
		noParent: "parent=pulumi.ROOT_STACK_RESOURCE", separator: ", ",
	},
	"go": {
		comment:   "//",
		urn:       "pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN(%s)}})",
		parts:     "pulumi.Aliases([]pulumi.Alias{{%s}})",
		name:      "Name: pulumi.String(%s)",
		typ:       "Type: pulumi.String(%s)",
		project:   "Project: pulumi.String(%s)",
		noParent:  "NoParent: pulumi.Bool(true)",
		separator: ", ",
	},
	"csharp": {
		comment: "//", urn: "Aliases = { new Alias { Urn = %s } }", parts: "Aliases = { new Alias { %s } }",
		name: "Name = %s", typ: "Type = %s", project: "Project = %s", noParent: "NoParent = true", separator: ", ",
	},
	"java": {
		comment: "//", urn: ".aliases(Alias.withUrn(%s))", parts: ".aliases(Alias.builder()%s.build())",
		name: ".name(%s)", typ: ".type(%s)", project: ".project(%s)", onlyNoParent: ".aliases(Alias.noParent())",
	},
	"yaml": {
		comment: "#", urn: "aliases: [%s]", parts: "aliases: [{ %s }]", interpolates: true,
		name: `"name": %s`, typ: `"type": %s`, project: `"project": %s`, noParent: `"noParent": true`, separator: ", ",
	},
}

var otherNames = map[string]string{"c#": "csharp", "dotnet": "csharp", "nodejs": "typescript", "ts": "typescript"}

// LanguageNamed ignores letter case.
func LanguageNamed(name string) (Language, error) {
	key := strings.ToLower(name)
	if usual, found := otherNames[key]; found {
		key = usual
	}
	l, found := languages[key]
	if !found {
		return l, fmt.Errorf("unknown language %q; use one of %s",
			name, strings.Join(slices.Sorted(maps.Keys(languages)), ", "))
	}
	return l, nil
}

// Comment returns text as a comment of one line.
func (l Language) Comment(text string) string { return l.comment + " " + quote(text) }

func (l Language) literal(text string) string {
	if l.interpolates && (strings.Contains(text, "${") || strings.Contains(text, "$$")) {
		text = strings.ReplaceAll(text, "$", "$$")
	}
	return quote(text)
}

// quote uses only the escapes that all the languages share. Java reads \u000a as a line's end even
// in a string, so line ends have their short forms.
func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
