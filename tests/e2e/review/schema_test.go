package review

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
)

// Every report of this suite is held against the schema, but no YAML program has a position.
func TestSchemaHasPositionsAndRefusesOtherKinds(t *testing.T) {
	schema, err := reportSchema()
	require.NoError(t, err)
	validate := func(f report.Finding) error {
		stack := &report.Stack{Stack: "dev", Status: report.Blocked, Blocked: []*report.Finding{&f}}
		text, err := json.Marshal(report.Report{Version: report.Version, Stacks: []*report.Stack{stack}})
		require.NoError(t, err)
		var tree any
		require.NoError(t, json.Unmarshal(text, &tree))
		return schema.Validate(tree)
	}
	assert.NoError(t, validate(report.Finding{Kind: report.KindDelete, Position: report.Position{File: "index.ts", Line: 41, Column: 3}}))
	assert.Error(t, validate(report.Finding{Kind: "other"}))
}
