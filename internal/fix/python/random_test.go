//go:build python

package python

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// A property is one input in both versions, with the value that a program gives it.
type property struct {
	name string
	// to is its new place, and is empty if it is dropped.
	to              []string
	wasList, isList bool
	// It is an object if it has fields, and otherwise a string.
	fields []property
	text   string
}

// An author draws schema changes, and ways to write a program.
type author struct {
	*rand.Rand
	drawn int
	// before has the statements that the program's last ones need.
	before []string
	// isObscure means that it has written something that the reader is not expected to follow.
	isObscure bool
}

func (a *author) name(prefix string) string {
	a.drawn++
	return fmt.Sprintf("%sOf%d", prefix, a.drawn)
}

func (a *author) properties(depth int) (all []property) {
	group := a.name("group")
	for i := range 2 + a.IntN(3) {
		p := property{name: a.name("old"), text: a.name("é"), wasList: a.IntN(3) == 0}
		p.isList = p.wasList
		if depth > 0 && a.IntN(2) == 0 {
			p.fields = a.properties(depth - 1)
		}
		switch change := a.IntN(6); {
		case change == 0 && i > 0:
		case change == 1:
			p.to = []string{a.name("new")}
		case change == 2:
			p.to = []string{a.name("new")}
			p.isList = !p.wasList
		case change == 3 && p.fields == nil:
			p.to = []string{group, a.name("new")}
		default:
			p.to = []string{p.name}
		}
		all = append(all, p)
	}
	return all
}

// declare adds the nested types to a schema, and returns the properties.
func declare(spec *schema.PackageSpec, all []property, isNew bool) map[string]schema.PropertySpec {
	declared := map[string]schema.PropertySpec{}
	object := func(name string, properties map[string]schema.PropertySpec) schema.TypeSpec {
		token := "shop:index:T" + name
		spec.Types[token] = schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "object", Properties: properties}}
		return schema.TypeSpec{Ref: "#/types/" + token}
	}
	grouped := map[string]schema.PropertySpec{}
	for _, p := range all {
		item := schema.TypeSpec{Type: "string"}
		if p.fields != nil {
			item = object(p.name, declare(spec, p.fields, isNew))
		}
		whole := schema.PropertySpec{TypeSpec: item}
		if isNew && p.isList || !isNew && p.wasList {
			whole.TypeSpec = schema.TypeSpec{Type: "array", Items: &item}
		}
		switch {
		case !isNew:
			declared[p.name] = whole
		case len(p.to) == 1:
			declared[p.to[0]] = whole
		case len(p.to) == 2:
			grouped[p.to[1]] = whole
			declared[p.to[0]] = schema.PropertySpec{TypeSpec: object(p.to[0], grouped)}
		}
	}
	return declared
}

// rulesFor changes what is inside a property before the property itself.
func rulesFor(prefix string, all []property) (rules []string) {
	for _, p := range all {
		from := prefix + p.name
		to := prefix + strings.Join(p.to, ".")
		if p.to == nil {
			rules = append(rules, fmt.Sprintf("{drop: %q}", from))
			continue
		}
		if p.wasList {
			rules = append(rules, rulesFor(from+"[*].", p.fields)...)
		} else {
			rules = append(rules, rulesFor(from+".", p.fields)...)
		}
		if from != to {
			rules = append(rules, fmt.Sprintf("{rename: {from: %q, to: %q}}", from, to))
		}
		if p.isList && !p.wasList {
			rules = append(rules, fmt.Sprintf("{wrap: %q}", to))
		} else if p.wasList && !p.isList {
			rules = append(rules, fmt.Sprintf("{unwrap: %q}", to))
		}
	}
	return rules
}

// migrated is what the new version must be given, as JSON.
func migrated(all []property) map[string]any {
	inputs := map[string]any{}
	grouped := map[string]any{}
	for _, p := range all {
		var value any = p.text
		if p.fields != nil {
			value = migrated(p.fields)
		}
		if p.isList {
			value = []any{value}
		}
		if len(p.to) == 1 {
			inputs[Spell(p.to[0])] = value
		} else if len(p.to) == 2 {
			grouped[Spell(p.to[1])] = value
			inputs[Spell(p.to[0])] = grouped
		}
	}
	return inputs
}

// indirect may put an expression elsewhere, and returns one with the same value.
func (a *author) indirect(expression string) string {
	name := a.name("v")
	switch a.IntN(24) {
	case 0, 1:
		a.before = append(a.before, name+" = "+expression)
		return name
	case 2:
		a.before = append(a.before, "def "+name+"():\n\treturn "+expression)
		return name + "()"
	case 3:
		a.before = append(a.before, "class "+name+":\n\tdef __init__(self, x):\n\t\tself.x = x")
		return name + "(" + expression + ").x"
	case 4:
		return "(" + expression + ")"
	case 5:
		return "{'k': " + expression + "}['k']"
	case 6:
		return "[x for x in [" + expression + "]][0]"
	case 7:
		if a.IntN(3) == 0 {
			a.isObscure = true
			return "next(iter([" + expression + "]))"
		}
	}
	return expression
}

func (a *author) value(p property) string {
	text := fmt.Sprintf("%q", p.text)
	if p.fields != nil {
		text = a.object(p)
	}
	if p.wasList {
		text = "[" + a.list([]string{a.indirect(text)}) + "]"
	}
	return a.indirect(text)
}

func (a *author) list(items []string) string {
	if a.IntN(2) == 0 {
		return strings.Join(items, ", ")
	}
	end := []string{",\n", ",  # a, comment]\n"}[a.IntN(2)]
	return "\n    " + strings.Join(items, end+"    ") + []string{end, "\n"}[a.IntN(2)]
}

func (a *author) object(p property) string {
	switch a.IntN(4) {
	case 0:
		return "shop.T" + p.name + "Args(" + a.keywords(p.fields) + ")"
	case 1:
		return "dict(" + a.keywords(p.fields) + ")"
	case 2:
		return a.dict(p.fields, func(name string) string { return name })
	}
	return a.dict(p.fields, Spell)
}

func (a *author) dict(all []property, spell func(string) string) string {
	var items []string
	for _, p := range all {
		items = append(items, fmt.Sprintf("%q: %s", spell(p.name), a.value(p)))
	}
	return "{" + a.list(items) + "}"
}

func (a *author) keywords(all []property) string {
	var items []string
	for i, p := range all {
		if a.IntN(8) == 0 {
			items = append(items, "**"+a.indirect(a.dict(all[i:], Spell)))
			break
		}
		items = append(items, Spell(p.name)+"="+a.value(p))
	}
	return a.list(items)
}

// read leads to a string that the new version still has.
func (a *author) read(from string, all []property) (expression, text string) {
	p := all[a.IntN(len(all))]
	if p.to == nil {
		p = all[0]
	}
	step := fmt.Sprintf([]string{".%s", "[%q]"}[a.IntN(2)], Spell(p.name))
	if p.wasList {
		step += "[0]"
	}
	expression = from + step
	if a.IntN(3) == 0 {
		expression = from + ".apply(lambda it: it" + step + ")"
	}
	if p.fields == nil {
		return expression, p.text
	}
	return a.read(a.indirect(expression), p.fields)
}

// program registers one resource, and exports one of its outputs.
func (a *author) program(resource string, all []property) (text, exported string) {
	a.before = []string{"import pulumi", "import pulumi_shop as shop"}
	a.isObscure = false
	callee := "shop." + resource
	arguments := a.keywords(all)
	switch a.IntN(4) {
	case 0:
		a.before = append(a.before, "def make(name, **rest): return "+callee+"(name, **rest)")
		callee = "make"
	case 1:
		arguments = callee + "Args(" + arguments + ")"
	}
	a.before = append(a.before, "made = "+callee+"('a', "+arguments+")")
	read, exported := a.read("made", all)
	return strings.Join(a.before, "\n") + "\npulumi.export('read', " + read + ")\n", exported
}
