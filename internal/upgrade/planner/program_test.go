package planner

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

func TestAPositionIsInTheProgram(t *testing.T) {
	for uri, want := range map[string]plan.Position{
		"file:///shop/infra/my%20site.ts":                 {File: "my site.ts", Line: 41, Column: 3},
		"file:///shop/parts/site.ts":                      {File: "../parts/site.ts", Line: 41, Column: 3},
		"file:///build/pulumi-yaml/pkg/pulumiyaml/run.go": {},
		"": {},
	} {
		assert.Equal(t, want, positionOf(&pulumirpc.SourcePosition{Uri: uri, Line: 41, Column: 3}, "/shop/infra"), uri)
	}
}
