// Package names_test compares the names that `stateshim fix` writes with those of Pulumi's generators of SDKs.
package names_test

import (
	"math/rand/v2"
	"testing"

	generator "github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/python"
)

func TestSpellsAsThePythonGenerator(t *testing.T) {
	names := []string{"openXJsonSerDe", "GetPublicIPs", "GetUptimeCheckIPs", "podCIDRs", "SHA256Hash", "ipv6CidrBlock"}
	for keyword := range generator.Keywords {
		names = append(names, keyword)
	}
	random := rand.New(rand.NewPCG(1, 1))
	letters := []rune("abssABCS12_-.$éÉ")
	for range 20000 {
		name := make([]rune, 1+random.IntN(8))
		for i := range name {
			name[i] = letters[random.IntN(len(letters))]
		}
		names = append(names, string(name))
	}
	for _, name := range names {
		require.Equal(t, generator.PyName(name), python.Spell(name), name)
	}
}
