package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
)

func TestCreateHandlesKeptNames(t *testing.T) {
	bothWays(t, "a secret under the old name", func(t *testing.T, start starter) {
		f := &fake{}
		resp, err := start(t, f, rules(migrate.Rename("old", "new").Keep())).Create(t.Context(),
			&pulumirpc.CreateRequest{Urn: thingURN, Properties: props(`{'old':secret('x')}`)})
		require.NoError(t, err)
		requireProps(t, `{'new':'x'}`, last[*pulumirpc.CreateRequest](t, f).GetProperties())
		requireProps(t, `{'old':secret('x'),'new':secret('x')}`, resp.GetProperties())
	})
}
