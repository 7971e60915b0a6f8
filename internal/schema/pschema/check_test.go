package pschema_test

import (
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/schema/pschema"
)

func TestAnEmptySchemaSuggestsNoName(t *testing.T) {
	for resources, want := range map[string]string{
		"{'a:b:C': {rules: [drop: x]}}":          "has no resource a:b:C. An old token",
		"{}\nconfig: [rename: {from: x, to: z}]": "it has no z.",
	} {
		rules, err := index(resources)
		require.NoError(t, err)
		require.ErrorContains(t, pschema.Check(&schema.PackageSpec{}, rules), want)
	}
}
