package heir

import (
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/rule"
)

func TestCompare(t *testing.T) {
	for want, pairs := range map[Likeness][][2]string{
		SameName: {{"policy", "policies"}, {"ipV4", "ipv4"}, {"zone_id", "zoneId"}},
		SameWords: {
			{"enableAutoScaling", "autoScalingEnabled"}, {"isPublic", "public"}, {"timeoutInSeconds", "timeoutSeconds"},
			{"policiesEnabled", "enablePolicy"}, {"disableLogs", "logsDisabled"},
		},
		Overlapping: {{"automatic", "auto"}, {"name", "dbName"}, {"projectId", "project"}, {"applicationId", "appId"}},
		Unrelated: {
			{"enableAutoScaling", "customCaTrustEnabled"}, {"appId", "clientId"}, {"verify", "skipVerify"},
			{"disableLogs", "logsEnabled"}, {"ttlSeconds", "ttlMinutes"}, {"key", "keyspace"}, {"", "name"},
		},
	} {
		for _, pair := range pairs {
			assert.Equal(t, want, Compare(pair[0], pair[1]), pair)
			assert.Equal(t, want, Compare(pair[1], pair[0]), pair)
		}
	}
}

func TestGuessesLookInsideAndPutTheLikeliestFirst(t *testing.T) {
	spec := &schema.PackageSpec{Types: map[string]schema.ComplexTypeSpec{"a:b:Spec": {
		ObjectTypeSpec: schema.ObjectTypeSpec{Properties: map[string]schema.PropertySpec{"region": {}, "size": {}}},
	}}}
	among := map[string]schema.PropertySpec{
		"homeRegion": {}, "regions": {}, "zone": {},
		"specs": {TypeSpec: schema.TypeSpec{Items: &schema.TypeSpec{Ref: "#/types/a:b:Spec"}}},
	}
	assert.Equal(t, []Guess{
		{rule.Path{"regions"}, SameName},
		{rule.Path{"specs", "region"}, SameWords},
		{rule.Path{"homeRegion"}, Overlapping},
	}, Guesses(spec, "region", among))
}

func TestTextNamesAnHeir(t *testing.T) {
	among := map[string]schema.PropertySpec{"clientId": {Description: "The  client.\n"}, "sites": {}, "field": {}}
	assert.Equal(t, []string{"clientId"}, Mentioned("This field is replaced by client_id.", among))
	assert.Equal(t, []string{"sites"}, Mentioned("Use `site`.", among))
	assert.Equal(t, []string{"clientId"}, Described("the client.", among))
	assert.Empty(t, Described("", among))
}
