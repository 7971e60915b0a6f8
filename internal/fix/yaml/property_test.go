package yaml_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	library "gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/yaml"
)

type object = map[string]any

// A drawing is a random upgrade, with the inputs before and after it.
type drawing struct {
	*rand.Rand
	old, now *schema.PackageSpec
	rules    []string
	// reads has the value of each output that stays, by its old path.
	reads object
	names int
}

// A side is an object in one version.
type side struct {
	properties map[string]schema.PropertySpec
	values     object
}

func newSide() side { return side{map[string]schema.PropertySpec{}, object{}} }

func (s side) set(name string, t schema.TypeSpec, value any, inList bool) {
	if inList {
		item := t
		t = schema.TypeSpec{Type: "array", Items: &item}
		value = []any{value}
	}
	s.properties[name] = schema.PropertySpec{TypeSpec: t}
	s.values[name] = value
}

func (s side) declare(spec *schema.PackageSpec, name string) schema.TypeSpec {
	token := "acme:index:" + name
	spec.Types[token] = schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "object", Properties: s.properties}}
	return schema.TypeSpec{Ref: "#/types/" + token}
}

func (d *drawing) name() string {
	d.names++
	return fmt.Sprint("p", d.names)
}

func (d *drawing) rule(format string, paths ...any) {
	d.rules = append(d.rules, fmt.Sprintf(format, paths...))
}

var texts = []string{"word", "a, b", "größe 日本", "it's \"x\" # y", "two\n  lines\n", "a: [b]", "true", ""}

// object draws the fields of an object, whose old path is `read` and whose new one is `at`.
func (d *drawing) object(read, at string, depth int) (old, now side) {
	old, now = newSide(), newSide()
	group, grouped := d.name(), newSide()
	for range 1 + d.IntN(4) {
		from := d.name()
		to, target, path := from, now, at+from
		wasList, isList, isDead := d.IntN(3) == 0, d.IntN(3) == 0, false
		switch d.IntN(6) {
		case 0, 1:
			to = d.name()
			path = at + to
		case 2:
			target, path = grouped, at+group+"."+to
		case 3:
			target, isList, isDead = newSide(), wasList, true
			d.rule("{drop: %q}", path)
		}
		if path != at+from {
			d.rule("{rename: {from: %q, to: %q}}", at+from, path)
		}
		oldPath := read + from
		if wasList {
			oldPath += "[0]"
		}
		if wasList && !isList {
			d.rule("{unwrap: %q}", path)
		} else if isList && !wasList {
			d.rule("{wrap: %q}", path)
		}
		if isList {
			path += "[*]"
		}

		if depth > 0 && !isDead && d.IntN(2) == 0 {
			oldInner, newInner := d.object(oldPath+".", path+".", depth-1)
			old.set(from, oldInner.declare(d.old, from), oldInner.values, wasList)
			target.set(to, newInner.declare(d.now, from), newInner.values, isList)
			continue
		}
		text := texts[d.IntN(len(texts))]
		old.set(from, schema.TypeSpec{Type: "string"}, text, wasList)
		target.set(to, schema.TypeSpec{Type: "string"}, text, isList)
		if !isDead {
			d.reads[oldPath] = text
		}
	}
	if len(grouped.values) > 0 {
		now.set(group, grouped.declare(d.now, group), grouped.values, false)
	}
	return old, now
}

func withThing(spec *schema.PackageSpec, s side) *schema.PackageSpec {
	spec.Resources = map[string]schema.ResourceSpec{
		"acme:index:Thing": {InputProperties: s.properties, ObjectTypeSpec: schema.ObjectTypeSpec{Properties: s.properties}},
	}
	return spec
}

// evaluate does with a parsed value what Pulumi does.
func evaluate(t *testing.T, value any, names object) any {
	switch v := value.(type) {
	case string:
		if inner, isReference := strings.CutPrefix(v, "${"); isReference {
			path, err := resource.ParsePropertyPath(strings.TrimSuffix(inner, "}"))
			require.NoError(t, err)
			root := resource.NewPropertyValue(evaluate(t, names[path[0].(string)], names))
			found, _ := path[1:].Get(root)
			return found.Mappable()
		}
	case []any:
		items := []any{}
		for _, item := range v {
			items = append(items, evaluate(t, item, names))
		}
		return items
	case object:
		if secret, is := v["fn::secret"]; is {
			return evaluate(t, secret, names)
		}
		fields := object{}
		for name, field := range v {
			fields[name] = evaluate(t, field, names)
		}
		return fields
	}
	return value
}

func TestEditedProgramsGiveTheMigratedInputs(t *testing.T) {
	const seeds = 400
	complete := 0
	for seed := range uint64(seeds) {
		d := &drawing{
			Rand: rand.New(rand.NewPCG(seed, 0)), reads: object{},
			old: &schema.PackageSpec{Name: "acme", Types: map[string]schema.ComplexTypeSpec{}},
			now: &schema.PackageSpec{Name: "acme", Types: map[string]schema.ComplexTypeSpec{}},
		}
		old, now := d.object("", "", 2)
		u := fixtest.Upgrade{Old: withThing(d.old, old), New: withThing(d.now, now)}
		if len(d.rules) > 0 {
			u.Rules = "{version: 1, resources: {acme:index:Thing: {rules: [" + strings.Join(d.rules, ", ") + "]}}}"
		}
		before := writeProgram(d.Rand, old.values, d.reads)
		dir := fixtest.Write(t, map[string]string{"Pulumi.yaml": project, "Main.yaml": before})

		first := u.Fix(t, yaml.Program{}, dir)
		after := cmp.Or(first.Edited["Main.yaml"], before)
		story := fmt.Sprintf("seed %d\n%s\n%s\n%s", seed, strings.Join(d.rules, "\n"), before, after)
		require.Empty(t, u.Fix(t, yaml.Program{}, dir).Edited, story)
		if len(first.Left) > 0 {
			continue
		}
		complete++

		var program struct {
			Variables, Outputs object
			Resources          map[string]struct{ Properties any }
		}
		require.NoError(t, library.Unmarshal([]byte(after), &program), story)
		program.Variables["thing"] = program.Resources["thing"].Properties
		require.Equal(t, now.values, evaluate(t, "${thing}", program.Variables), story)
		require.Equal(t, d.reads, evaluate(t, program.Outputs, program.Variables), story)
		require.Equal(t, strings.Count(before, ownLineComment), strings.Count(after, ownLineComment), story)
	}
	t.Logf("%d of %d have nothing left", complete, seeds)
	assert.Greater(t, complete, seeds*2/3, "most programs need no person")
}
