//go:build node

package node_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/node"
)

// recorder is an SDK whose resources note their inputs.
const recorder = `const registered = {};
process.on("exit", () => console.log(JSON.stringify(registered)));
module.exports = new Proxy({}, { get: () => class { constructor(name, args) { registered[name] = args; } } });`

// Each way makes a value of the one in place of $V, with statements before the bar. $N is a fresh name.
var (
	anyValueWays = []string{
		"|$V",
		"|$V",
		"|($V)",
		"const $N = $V;|$N",
		"let $N; $N = $V;|$N",
		"function $N() { return $V; }|$N()",
		"const $N = (x) => x;|$N($V)",
		"const $N = () => ($V);|$N()",
		"|process.pid ? $V : undefined",
		"|null ?? ($V)",
		"const [$N] = [$V];|$N",
		"const { x: $N } = { x: $V };|$N",
		"const $N = { x: $V };|$N.x",
		"class $N { x = $V; }|new $N().x",
		"|[0].map(() => ($V))[0]",
		"|JSON.parse(JSON.stringify($V))",
		"|Object.values({ x: $V })[0]",
		"const $N = new Map([[1, $V]]);|$N.get(1)",
	}
	objectWays = []string{
		"|{ ...($V) }",
		"|Object.assign({}, $V)",
		"const $N = {}; Object.assign($N, $V);|$N",
		"const { ...$N } = $V;|$N",
		"|Object.fromEntries(Object.entries($V))",
	}
	// These add the field $K to the object $O.
	fieldWays = []string{
		"|{ $K: $V, ...($O) }",
		"|{ ...($O), '$K': $V }",
		"|{ ...($O), ['$K']: $V }",
		"|{ ...($O), ['$K'.trim()]: $V }",
		"const $N = $O; $N.$K = $V;|$N",
		"const $N = $O; $N['$K'] = $V;|$N",
		"const $N = $O; Reflect.set($N, '$K', $V);|$N",
		"const $N = $O; ((o) => { o.$K = $V; })($N);|$N",
	}
)

// A writer writes inputs as JavaScript, in random ways.
type writer struct {
	*rand.Rand
	statements []string
}

func (w *writer) use(ways []string, pairs ...string) string {
	name := fmt.Sprint("v", len(w.statements))
	statement, expression, _ := strings.Cut(ways[w.IntN(len(ways))], "|")
	fill := strings.NewReplacer(append(pairs, "$N", name)...)
	w.statements = append(w.statements, fill.Replace(statement))
	return fill.Replace(expression)
}

func (w *writer) write(value any) string {
	text := fmt.Sprintf("%q", value)
	switch value := value.(type) {
	case []any:
		text = "[" + w.write(value[0]) + "]"
	case map[string]any:
		text = w.object(value)
	}
	if w.IntN(2) == 0 {
		return text
	}
	return w.use(anyValueWays, "$V", text)
}

func (w *writer) object(fields map[string]any) string {
	names := slices.Sorted(maps.Keys(fields))
	plain := len(names) - w.IntN(2)
	var written []string
	for _, name := range names[:plain] {
		written = append(written, name+": "+w.write(fields[name]))
	}
	text := "{ " + strings.Join(written, ", ") + " }"
	for _, name := range names[plain:] {
		text = w.use(fieldWays, "$O", text, "$K", name, "$V", w.write(fields[name]))
	}
	if w.IntN(4) == 0 {
		return w.use(objectWays, "$V", text)
	}
	return text
}

// A version is the properties of an object in one version of a schema, and a value for them.
type version struct {
	properties map[string]schema.PropertySpec
	inputs     map[string]any
}

// A changer draws the changes to one resource type.
type changer struct {
	*rand.Rand
	upgrade fixtest.Upgrade
	token   string
	rules   []string
}

// draw gives two versions of an object, at a path in the new version.
func (c *changer) draw(path string) (old, now version) {
	old = version{map[string]schema.PropertySpec{}, map[string]any{}}
	now = version{map[string]schema.PropertySpec{}, map[string]any{}}
	for _, name := range []string{"alpha", "beta"} {
		newName := name
		if c.IntN(2) == 0 {
			newName = name + "Two"
			c.rules = append(c.rules, fmt.Sprintf("{rename: {from: '%s', to: '%s'}}", path+name, path+newName))
		}
		oldType, newType := schema.TypeSpec{Type: "string"}, schema.TypeSpec{Type: "string"}
		var oldValue, newValue any = name, name
		reshaping := c.IntN(4)
		if path == "" && c.IntN(2) == 0 {
			oldInner, newInner := c.draw(newName + ".")
			oldType, oldValue = declare(c.upgrade.Old, c.token+name, oldInner), oldInner.inputs
			newType, newValue = declare(c.upgrade.New, c.token+name, newInner), newInner.inputs
			reshaping = -1
		}
		switch item := newType; reshaping {
		case 0:
			newType, newValue = schema.TypeSpec{Type: "array", Items: &item}, []any{newValue}
			c.rules = append(c.rules, fmt.Sprintf("{wrap: '%s'}", path+newName))
		case 1:
			oldType, oldValue = schema.TypeSpec{Type: "array", Items: &item}, []any{oldValue}
			c.rules = append(c.rules, fmt.Sprintf("{unwrap: '%s'}", path+newName))
		}
		old.properties[name], old.inputs[name] = schema.PropertySpec{TypeSpec: oldType}, oldValue
		now.properties[newName], now.inputs[newName] = schema.PropertySpec{TypeSpec: newType}, newValue
	}
	return old, now
}

func declare(spec *schema.PackageSpec, token string, v version) schema.TypeSpec {
	spec.Types[token] = schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "object", Properties: v.properties}}
	return schema.TypeSpec{Ref: "#/types/" + token}
}

func TestNodeRegistersTheMigratedInputsOrListsThePlace(t *testing.T) {
	t.Parallel()
	const seeds = 200
	const empty = `{"name": "acme", "resources": {}, "types": {}}`
	upgrade := fixtest.Upgrade{Old: fixtest.Schema(t, empty), New: fixtest.Schema(t, empty), Rules: "version: 1\nresources:\n"}
	files := map[string]string{"node_modules/@pulumi/acme/index.js": recorder}
	oldInputs, newInputs := map[string]any{}, map[string]any{}
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		name := fmt.Sprint("Thing", seed)
		c := changer{Rand: random, upgrade: upgrade, token: "acme:index:" + name}
		old, now := c.draw("")
		upgrade.Old.Resources[c.token] = schema.ResourceSpec{InputProperties: old.properties}
		upgrade.New.Resources[c.token] = schema.ResourceSpec{InputProperties: now.properties}
		upgrade.Rules += fmt.Sprintf("  %s: {rules: [%s]}\n", c.token, strings.Join(c.rules, ", "))
		oldInputs[name], newInputs[name] = old.inputs, now.inputs

		w := writer{Rand: random}
		args := w.write(old.inputs)
		files[name+".js"] = fmt.Sprintf("const acme = require('@pulumi/acme');\n%s\nnew acme.%s(%q, %s);\n", strings.Join(w.statements, "\n"), name, name, args)
		files["index.js"] += fmt.Sprintf("require('./%s');\n", name)
	}
	dir := newProject(t, files)
	require.Equal(t, oldInputs, register(t, dir))

	outcome := upgrade.Fix(t, node.Language{}, dir)
	unlisted := 0
	for name, inputs := range register(t, dir) {
		if !slices.ContainsFunc(outcome.Left, func(place string) bool { return strings.HasPrefix(place, name+".js:") }) {
			unlisted++
			assert.Equal(t, newInputs[name], inputs, "%s\nbecame\n%s", files[name+".js"], outcome.Edited[name+".js"])
		}
	}
	t.Logf("%d of %d programs need no person", unlisted, seeds)
	assert.Greater(t, unlisted, seeds/3, "listing every place would pass too")
	assert.Empty(t, upgrade.Fix(t, node.Language{}, dir).Edited, "a second run")
}

// register runs a program, and returns each resource's inputs.
func register(t *testing.T, dir string) (inputs map[string]any) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "node", dir).CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, json.Unmarshal(output, &inputs))
	return inputs
}
