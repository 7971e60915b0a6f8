package acme

import (
	_ "embed"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/shim"
)

//go:embed rules.yaml
var ruleFile []byte

// Options returns what the plugin gives the shim.
func (p Plugin) Options() []provider.Option {
	var options []provider.Option
	if p.Rules {
		options = append(options, provider.WithRuleFile(ruleFile))
	}
	if p.GoRules {
		options = append(options, provider.WithRules(goRules()))
	}
	if p.RuleFile != "" {
		options = append(options, provider.WithRuleFile([]byte(p.RuleFile)))
	}
	if p.VersionUpdates {
		options = append(options, provider.WithVersionUpdates())
	}
	if p.OwnUpgrader {
		options = append(options, shim.WithUpgrader(unitUpgrader{}))
	}
	return options
}

func goRules() migrate.Set {
	renameDSN := func(state resource.PropertyMap) (resource.PropertyMap, error) {
		if dsn, ok := state["dsn"]; ok {
			delete(state, "dsn")
			state["connectionString"] = dsn
		}
		return state, nil
	}
	return migrate.Set{Resources: map[tokens.Type]migrate.Resource{
		Token("database"): {Rules: []migrate.Rule{
			migrate.Rename("password", "adminPassword"),
			migrate.Func("rename dsn", renameDSN),
		}},
		Token("protection"): {Identity: migrate.Identity{Paths: []string{"name"}}},
	}}
}
