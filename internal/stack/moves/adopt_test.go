package moves

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const adoptions = `version: 1
moves:
- {from: old, to: new}
- {adopt: 'stage-\d+', id: '{api}/{name}', regex: true, when: {type: 'a:b:Stage'}}
- {adopt: logs, id: 0123}
`

func TestAnAdoptionMatchesWholeNamesOfItsType(t *testing.T) {
	set, err := Parse("m.yaml", []byte(adoptions))
	require.NoError(t, err)
	for urn, id := range map[resource.URN]string{
		prefix + "a:b:Stage::stage-1":           "{api}/{name}",
		prefix + "a:b:Group$a:b:Stage::stage-2": "{api}/{name}",
		prefix + "a:b:Other::stage-1":           "",
		prefix + "a:b:Stage::stage-1x":          "",
		prefix + "a:b:Other::logs":              "0123",
		prefix + "a:b:Other::new":               "",
	} {
		entry, found := set.AdoptionOf(urn)
		assert.Equal(t, id, entry.ID, urn)
		assert.Equal(t, id != "", found, urn)
	}
}

func TestAdoptionsAreWrittenAsTheyAreRead(t *testing.T) {
	set, err := Parse("m.yaml", []byte(adoptions))
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, set.With(set).WriteYAML(&text))
	again, err := Parse("m.yaml", []byte(text.String()))
	require.NoError(t, err)
	assert.Equal(t, set.Adoptions, again.Adoptions)
	assert.Len(t, again.Moves, 1)
}

func TestAnIDDrawsOnlyOnPlainInputs(t *testing.T) {
	inputs := resource.NewPropertyMapFromMap(map[string]any{"port": 8080, "owner": map[string]any{"name": "{port}"}, "blank": ""})
	inputs["hidden"] = resource.MakeSecret(resource.NewProperty("word"))
	inputs["locked"] = resource.MakeSecret(inputs["owner"])
	inputs["later"] = resource.MakeComputed(resource.NewProperty(""))

	id, unusable := Adoption{ID: "{owner.name}:{port}"}.IDFor(inputs)
	assert.Equal(t, "{port}:8080", id)
	assert.Empty(t, unusable)
	for _, path := range []string{"absent", "blank", "owner", "hidden", "locked.name", "later"} {
		id, unusable := Adoption{ID: "x/{" + path + "}"}.IDFor(inputs)
		assert.Empty(t, id, path)
		assert.Equal(t, path, unusable)
	}
}
