package yaml_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

const ownLineComment = "# on its own line"

// A writer writes values in random styles.
type writer struct {
	*rand.Rand
	step int
}

// writeProgram gives a program with one resource, and an output for each path that it reads.
func writeProgram(random *rand.Rand, inputs, reads object) string {
	w := writer{random, 2 + random.IntN(3)}
	variables, outputs := object{}, object{}
	for path := range reads {
		outputs[path] = "${thing." + path + "}"
	}
	thing := object{"type": "acme:Thing", "properties": w.indirect(inputs, variables)}
	program := object{"variables": variables, "resources": object{"thing": thing}, "outputs": outputs}

	text := w.flow(program, "\n")
	if w.IntN(5) > 0 {
		text = w.block(program, "")
	}
	if text += "\n"; w.IntN(3) == 0 {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// indirect puts some values into variables and secrets.
func (w writer) indirect(value any, variables object) any {
	switch v := value.(type) {
	case []any:
		value = []any{w.indirect(v[0], variables)}
	case object:
		fields := object{}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			fields[name] = w.indirect(v[name], variables)
		}
		value = fields
	}
	switch w.IntN(12) {
	case 0:
		name := fmt.Sprint("v", len(variables))
		variables[name] = value
		return "${" + name + "}"
	case 1:
		return object{"fn::secret": value}
	}
	return value
}

// flow writes JSON or something like it, with `gap` between the parts.
func (w writer) flow(value any, gap string) string {
	inner := gap
	if strings.HasPrefix(gap, "\n") {
		inner += "  "
	}
	switch v := value.(type) {
	case []any:
		return "[" + inner + w.flow(v[0], inner) + gap + "]"
	case object:
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			pairs = append(pairs, inner+strconv.Quote(name)+": "+w.flow(v[name], inner))
		}
		return "{" + strings.Join(pairs, ",") + gap + "}"
	}
	return strconv.Quote(value.(string))
}

// block writes a mapping, without the indentation of its first line.
func (w writer) block(fields object, indent string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if len(lines) > 0 && w.IntN(5) == 0 {
			lines = append(lines, ownLineComment)
		}
		lines = append(lines, name+":"+w.afterKey(fields[name], indent))
	}
	return strings.Join(lines, "\n"+indent)
}

func (w writer) afterKey(value any, indent string) string {
	inner := indent + strings.Repeat(" ", w.step)
	comment := []string{"", "", " # after"}[w.IntN(3)]
	if w.IntN(5) == 0 {
		return " " + w.flow(value, []string{"", " ", "\n" + inner}[w.IntN(3)]) + comment
	}
	switch v := value.(type) {
	case []any:
		dash := []string{indent, inner}[w.IntN(2)]
		if fields, is := v[0].(object); is && w.IntN(3) > 0 {
			return comment + "\n" + dash + "- " + w.block(fields, dash+"  ")
		}
		return comment + "\n" + dash + "-" + w.afterKey(v[0], dash)
	case object:
		if len(v) == 0 {
			return " {}"
		}
		return comment + "\n" + inner + w.block(v, inner)
	}

	text := value.(string)
	switch {
	case strings.HasSuffix(text, "\n"):
		return " |" + comment + "\n" + inner + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+inner)
	case text == "" || text == "true" || strings.Contains(text, ": ") || strings.Contains(text, "#"):
		return " '" + strings.ReplaceAll(text, "'", "''") + "'" + comment
	}
	return " " + strings.Replace(text, " ", []string{" ", "\n" + inner}[w.IntN(2)], 1) + comment
}
