package real

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// A providerSchema is the part of `tofu providers schema` that has names.
type providerSchema struct {
	Provider  struct{ Block block }
	Resources map[string]struct{ Block block } `json:"resource_schemas"`
}

type block struct {
	Attributes map[string]struct{ Type any }
	Blocks     map[string]struct{ Block block } `json:"block_types"`
}

// A translator writes a Pulumi YAML program as Terraform's JSON.
type translator struct {
	t            *testing.T
	schema       providerSchema
	declarations map[string]declaration
}

func translate(t *testing.T, p project, schema providerSchema) object {
	t.Helper()
	tr := translator{t, schema, p.declarations()}
	providers := []object{tr.fields(p.config, schema.Provider.Block)}
	resources, outputs := object{}, object{}
	for name, d := range tr.declarations {
		if d.token == providerType {
			providers = append(providers, patched(tr.fields(d.properties, schema.Provider.Block), object{"alias": name}))
			continue
		}
		fields := tr.fields(d.properties, schema.Resources[d.upstreamType()].Block)
		fields["provider"] = d.upstreamProvider()
		resources = patched(resources, object{d.upstreamType(): object{name: fields}})
	}
	for name, expression := range p.program["outputs"].(object) {
		outputs[name] = object{"value": tr.value(expression, block{}), "sensitive": true}
	}
	return object{"provider": object{"aws": providers}, "resource": resources, "output": outputs}
}

func (d declaration) upstreamProvider() string {
	if explicit, has := d.options["provider"].(string); has {
		return "aws." + strings.Trim(explicit, "${}")
	}
	return "aws"
}

func (tr translator) fields(properties object, b block) object {
	fields := object{}
	for key, v := range properties {
		name := tr.name(key, b)
		fields[name] = tr.value(v, b.Blocks[name].Block)
	}
	return fields
}

func (tr translator) name(key string, b block) string {
	for _, form := range bridgestate.Forms(key) {
		name := bridgestate.Snake(form)
		_, isAttribute := b.Attributes[name]
		if _, isBlock := b.Blocks[name]; isAttribute || isBlock {
			return name
		}
	}
	require.FailNow(tr.t, "upstream has no attribute for "+key)
	return ""
}

var reference = regexp.MustCompile(`\$\{(\w+)\.(\w+)\}`)

// value translates what is in a block, or in an attribute if the block is empty.
func (tr translator) value(v any, b block) any {
	switch v := v.(type) {
	case string:
		return reference.ReplaceAllStringFunc(v, func(text string) string {
			parts := reference.FindStringSubmatch(text)
			upstream := tr.declarations[parts[1]].upstreamType()
			return "${" + upstream + "." + parts[1] + "." + tr.name(parts[2], tr.schema.Resources[upstream].Block) + "}"
		})
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = tr.value(item, b)
		}
		return items
	case object:
		if secret, isSecret := v["fn::secret"]; isSecret {
			return tr.value(secret, b)
		}
		if b.Attributes != nil || b.Blocks != nil {
			return tr.fields(v, b)
		}
		entries := object{}
		for key, entry := range v {
			entries[key] = tr.value(entry, b)
		}
		return entries
	}
	return v
}
