package repair

import (
	"cmp"
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/migrate"
)

const testSchema = `{
  "resources": {"a:index:R": {"properties": {
    "subject": {"$ref": "#/types/a:index:Named"},
    "policies": {"type": "array", "items": {"$ref": "#/types/a:index:Ref"}},
    "headers": {"type": "object", "additionalProperties": {"$ref": "#/types/a:index:Header"}},
    "replication": {"$ref": "#/types/a:index:Replication"},
    "specs": {"type": "array", "items": {"$ref": "#/types/a:index:Spec"}},
    "account": {"$ref": "#/types/a:index:Ref"},
    "members": {"type": "array", "items": {"type": "string"}},
    "autoScalingEnabled": {"type": "boolean"}, "retentionDays": {"type": "number"},
    "period": {"type": "string"}, "comment": {"type": "string"}
  }}},
  "types": {
    "a:index:Named": {"type": "object", "properties": {"commonName": {"type": "string"}}},
    "a:index:Ref": {"type": "object", "properties": {"arn": {"type": "string"}, "id": {"type": "string"}}},
    "a:index:Header": {"type": "object", "properties": {"value": {"type": "string"}}},
    "a:index:Replication": {"type": "object", "properties": {"auto": {"$ref": "#/types/a:index:Named"}}},
    "a:index:Spec": {"type": "object", "properties": {"region": {"type": "string"}}}
  }
}`

func properties(t *testing.T, text string) resource.PropertyMap {
	t.Helper()
	var m map[string]any
	require.NoError(t, json.Unmarshal([]byte(text), &m))
	return resource.NewPropertyMapFromMap(m)
}

func TestMoves(t *testing.T) {
	spec, err := pschema.Parse([]byte(testSchema))
	require.NoError(t, err)
	const asProgram, asStored = "program", "stored"
	for name, c := range map[string]struct{ stored, program, want string }{
		"a list becomes its element":      {`{"subjects":[{"commonName":"a"}]}`, `{"subject":{"commonName":"a"}}`, asProgram},
		"and was changed too":             {`{"subjects":[{"commonName":"a"}]}`, `{"subject":{"commonName":"b"}}`, `{"subject":{"commonName":"a"}}`},
		"a list of two has no element":    {`{"subjects":[{"commonName":"a"},{}]}`, `{"subject":{"commonName":"a"}}`, asStored},
		"strings become objects":          {`{"policies":["p","q"]}`, `{"policies":[{"id":"q"},{"id":"p"}]}`, `{"policies":[{"id":"p"},{"id":"q"}]}`},
		"a list becomes a map":            {`{"headers":[{"name":"X","value":"1"}]}`, `{"headers":{"X":{"value":"1"}}}`, asProgram},
		"a map becomes its keys":          {`{"members":{"u":{}}}`, `{"members":["u"]}`, asProgram},
		"a string is split":               {`{"members":"u,v"}`, `{"members":["u","v"]}`, asProgram},
		"a flag becomes a block":          {`{"replication":{"automatic":true}}`, `{"replication":{"auto":{}}}`, asProgram},
		"but not one that was off":        {`{"replication":{"automatic":false}}`, `{"replication":{"auto":{}}}`, asStored},
		"into a list of blocks":           {`{"region":"north"}`, `{"specs":[{"region":"north"}]}`, asProgram},
		"into a block":                    {`{"accountId":"1"}`, `{"account":{"id":"1"}}`, asProgram},
		"out of a block":                  {`{"retention":{"days":7}}`, `{"retentionDays":7}`, `{"retentionDays":7}`},
		"words in another order":          {`{"enableAutoScaling":true}`, `{"autoScalingEnabled":true}`, asProgram},
		"renamed and changed":             {`{"enableAutoScaling":true}`, `{"autoScalingEnabled":false}`, asStored},
		"renamed and cleared":             {`{"enableAutoScaling":true}`, `{}`, asStored},
		"a number becomes a string":       {`{"period":60}`, `{"period":"60"}`, asProgram},
		"in a way that no rule has":       {`{"period":60}`, `{"period":"1m"}`, asStored},
		"equality alone is not evidence":  {`{"owner":"ann"}`, `{"comment":"ann"}`, asStored},
		"a place that has a value is not": {`{"accountId":"1","account":{"id":"2"}}`, `{"account":{"id":"1"}}`, asStored},
	} {
		t.Run(name, func(t *testing.T) {
			stored, known := properties(t, c.stored), shapeOf(spec, "a:index:R")
			known.resource.InputProperties = known.resource.Properties
			trial := &migrator.Trial{Ruled: migrate.State{Inputs: stored, Outputs: stored}, Program: properties(t, c.program)}
			s := &search{Subject: Subject{Old: func() Release { return Release{} }}, shape: known, best: &attempt{Trial: trial}}
			s.stored = s.best
			chain := Rules(s.findMoves(true))
			moved, err := chain.Apply(rule.Outputs, stored, rule.Context{})
			require.NoError(t, err)
			want := cmp.Or(map[string]string{asProgram: c.program, asStored: c.stored}[c.want], c.want)
			assert.Equal(t, properties(t, want), moved.Properties)
		})
	}
}
