package checks

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// Generator has the fields of conformance.Generator.
type Generator struct {
	Seed           uint64
	PerType        int
	SchemaVersions map[tokens.Type]int
	Adjust         func(tokens.Type, *migrate.State)
}

func (g Generator) validate(old *schema.PackageSpec, k *Kit) error {
	if g.PerType < 0 {
		return fmt.Errorf("the generator's PerType is %d; give the number of states for each type", g.PerType)
	}
	for _, token := range slices.Sorted(maps.Keys(g.SchemaVersions)) {
		_, isOld := old.Resources[string(token)]
		if _, isNew := k.spec.Resources[string(token)]; !isOld && !isNew {
			k.warn(fmt.Sprintf("SchemaVersions has %s, which neither schema has; use the Pulumi type token", token))
		}
	}
	return nil
}

// Generated makes up states for each type of the old schema that the new one still has.
func Generated(oldSchema []byte, options Generator) Source {
	return func(k *Kit) ([]Stack, error) {
		old, err := parseSchema("the old schema", oldSchema)
		if err != nil {
			return nil, err
		}
		if err := options.validate(old, k); err != nil {
			return nil, err
		}
		stack := Stack{Name: "generated"}
		for _, name := range slices.Sorted(maps.Keys(old.Resources)) {
			token := tokens.Type(name)
			res := old.Resources[name]
			if !res.IsComponent && !res.IsOverlay && k.typeNow(token) != "" {
				stack.Resources = append(stack.Resources, generateStates(k, options, token, typeSchema{old, res})...)
			}
		}
		return []Stack{stack}, nil
	}
}

// generateStates makes up those of one type.
func generateStates(k *Kit, options Generator, token tokens.Type, old typeSchema) (all []Stored) {
	version, given := options.SchemaVersions[token]
	if !given {
		version = k.schemaVersion(k.typeNow(token))
	}
	g := newGenerator(old.spec, options.Seed, string(token))
	g.flags = textFlags(k.rules.Lookup(k.typeNow(token)).Rules)
	for i := range cmp.Or(options.PerType, 3) {
		g.sparse = i > 0
		g.minimal = i == 1
		state := g.state(old.ResourceSpec, version)
		if k.settings.Upgrader == nil {
			delete(state.Outputs, bridgestate.MetaKey)
			delete(state.Outputs, bridgestate.IDKey)
		}
		made := &origin{schema: old, isComplete: i == 0, madeUp: value.Clone(state.Inputs)}
		if options.Adjust != nil {
			options.Adjust(token, &state)
		}
		urn := resource.NewURN("test", "generated", "", token, fmt.Sprintf("%s-%d", token.Name(), i+1))
		all = append(all, Stored{URN: urn, State: state, origin: made})
		made.allInputs = all[0].Inputs
	}
	return all
}

// textFlags lists the names under which the rules expect a string that says true or false.
func textFlags(rules rule.Chain) (names []string) {
	last := func(path rule.Path) string { return fmt.Sprint(path[len(path)-1]) }
	for _, r := range slices.Backward(rules) {
		if r.Kind == rule.Convert && r.Type == "bool" || r.Kind == rule.Rename && slices.Contains(names, last(r.To)) {
			names = append(names, last(r.Path))
		}
	}
	return names
}

// A generator makes values that fit a schema.
type generator struct {
	spec *schema.PackageSpec
	*rand.Rand
	// sparse leaves out some optional properties, and minimal all.
	sparse, minimal bool
	// current leaves out deprecated properties, which is what kept names are.
	current bool
	// flags is the result of textFlags.
	flags []string
}

// newGenerator mixes a name into the seed, so that adding a type changes no other type's states.
func newGenerator(spec *schema.PackageSpec, seed uint64, name string) *generator {
	h := fnv.New64a()
	h.Write([]byte(name))
	return &generator{spec: spec, Rand: rand.New(rand.NewPCG(seed, h.Sum64()))}
}

func (g *generator) state(res schema.ResourceSpec, version int) migrate.State {
	// An input with a required output may be one that Check fills in, such as an automatic name.
	inputs := g.object(res.InputProperties, slices.Concat(res.RequiredInputs, res.Required), 0)
	outputs := g.object(res.Properties, res.Required, 0)
	for name := range res.InputProperties {
		key := resource.PropertyKey(name)
		_, isOutput := res.Properties[name]
		given, has := inputs[key]
		fits := pschema.FirstMisfit(g.spec, res.Properties, resource.PropertyMap{key: given}, true) == nil
		if isOutput && has && fits {
			if outputs[key].IsSecret() && !given.IsSecret() {
				given = resource.MakeSecret(given)
			}
			outputs[key] = given
		} else if !slices.Contains(res.Required, name) {
			delete(outputs, key)
		}
	}
	id := g.uuid()
	outputs[bridgestate.IDKey] = resource.NewProperty(id)
	outputs[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(version)
	return migrate.State{ID: resource.ID(id), Inputs: inputs, Outputs: outputs}
}

var timeFormat = regexp.MustCompile(`RFC ?3339|ISO ?8601`)

func (g *generator) object(
	properties map[string]schema.PropertySpec, required []string, depth int,
) resource.PropertyMap {
	// Types can be recursive, and some nest so widely that all of them would not fit in memory.
	const deepestOptional, deepest = 4, 12
	m := resource.PropertyMap{}
	for i, name := range slices.Sorted(maps.Keys(properties)) {
		property := properties[name]
		optional := !slices.Contains(required, name)
		// Providers seldom store an empty block, and many fail on one.
		isLastChance := depth > 0 && len(m) == 0 && i == len(properties)-1
		isSkipped := !isLastChance && (g.minimal || g.sparse && g.IntN(2) == 0)
		isLeftOut := optional && (depth > deepestOptional || isSkipped)
		if depth > deepest || isLeftOut || g.current && property.DeprecationMessage != "" {
			continue
		}
		v := g.value(name, property.TypeSpec, depth)
		if v.IsString() && timeFormat.MatchString(property.Description) {
			v = resource.NewProperty(fmt.Sprintf("2099-01-%02dT00:00:00Z", 1+g.IntN(28)))
		}
		if property.Secret && !v.IsNull() {
			v = resource.MakeSecret(v)
		}
		if !v.IsNull() {
			m[resource.PropertyKey(name)] = v
		}
	}
	return m
}

func (g *generator) value(name string, t schema.TypeSpec, depth int) resource.PropertyValue {
	if len(t.OneOf) > 0 {
		return g.value(name, t.OneOf[0], depth)
	}
	if _, referenced, ok := pschema.Referenced(g.spec, t); ok && len(referenced.Enum) > 0 {
		return resource.NewPropertyValue(referenced.Enum[g.IntN(len(referenced.Enum))].Value)
	} else if ok {
		return resource.NewProperty(g.object(referenced.Properties, referenced.Required, depth+1))
	}
	switch {
	case strings.HasSuffix(t.Ref, "/Asset") || strings.HasSuffix(t.Ref, "/Archive"):
		return resource.NewNullProperty()
	case t.Type == "boolean":
		return resource.NewProperty(g.IntN(2) == 0)
	case t.Type == "integer" || t.Type == "number":
		return resource.NewProperty(float64(1 + g.IntN(100)))
	case t.Type == "array" && t.Items != nil:
		// One item: a Pulumi schema does not tell how many upstream allowed.
		return resource.NewProperty([]resource.PropertyValue{g.value(name, *t.Items, depth)})
	case t.Type == "object":
		element := cmp.Or(t.AdditionalProperties, &schema.TypeSpec{Type: "string"})
		return resource.NewProperty(resource.PropertyMap{"someKey": g.value(name, *element, depth)})
	case slices.Contains(g.flags, name):
		return resource.NewProperty(strconv.FormatBool(g.IntN(2) == 0))
	case strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "Ids"):
		return resource.NewProperty(g.uuid())
	}
	// Digits, so that a rule may convert it to a number.
	return resource.NewProperty(fmt.Sprint(10_000_000 + g.IntN(90_000_000)))
}

func (g *generator) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x",
		g.Uint32(), g.IntN(1<<16), g.IntN(1<<12), g.IntN(1<<12), g.Int64N(1<<48))
}
