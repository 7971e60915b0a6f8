package report

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
)

func urn(kind, name string) resource.URN {
	return resource.NewURN("dev", "shop", "", tokens.Type("acme:index:"+kind), name)
}

func TestLikeResourcesShareALine(t *testing.T) {
	report := Report{Stacks: []*Stack{{
		Status:    Blocked,
		Providers: []ProviderChange{{"acme", "1.0.0", "2.0.0"}},
		Migrates: []Finding{
			{URN: urn("Password", "ci"), Kind: KindMigrate, What: "follows"},
			{URN: urn("Principal", "a"), Kind: KindMigrate, What: "ID changes"}, {URN: urn("Principal", "b"), Kind: KindMigrate, What: "ID changes"},
		},
		Blocked: []*Finding{
			{URN: urn("Member", "ann"), What: "would fail", Fix: "Add `--allow ann`.", Dependents: []resource.URN{urn("Role", "r")}},
			{URN: urn("Member", "bob"), What: "would fail", Fix: "Add `--allow bob`."},
		},
	}}}
	assert.Equal(t, "acme 1.0.0 -> 2.0.0\n\n"+
		"Blocked\n"+
		"  Member \"ann\", \"bob\" would fail\n"+
		"    Add `--allow ann`.\n"+
		"    Blocked only because of it: Role \"r\"\n\n"+
		"Changes to state only\n"+
		"  2 Principal   ID changes (a, b)\n"+
		"  1 Password    follows (ci)\n\n"+
		"No value that a program can see changes.\n"+
		"Blocked. Nothing was written.\n", report.Plan()+report.Result())
	assert.False(t, report.Succeeded())
}

func TestAProvidersTextCannotDriveTheTerminal(t *testing.T) {
	assert.Equal(t, "one [2J\n      two", indent("one\x1b[2J\r\n\n  two\n"))
}
