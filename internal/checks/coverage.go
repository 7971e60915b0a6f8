package checks

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// untestedTypes makes [Report.Untested].
func untestedTypes(k *Kit, trials []trial) map[tokens.Type][]string {
	ranRules := map[tokens.Type]bool{}
	ranUpgraders := map[tokens.Type]bool{}
	for _, t := range trials {
		if t.skipped[Migrates] == "" || len(t.findings.of(Migrates).failures()) > 0 {
			token := t.urn.Type()
			ranRules[token] = true
			ranUpgraders[token] = ranUpgraders[token] || t.isBehind()
		}
	}
	untested := map[tokens.Type][]string{}
	for name := range k.spec.Resources {
		token := tokens.Type(name)
		if k.schemaVersion(token) > 0 && !ranUpgraders[token] {
			untested[token] = append(untested[token], "upgraders")
		}
		if len(k.rules.Lookup(token).Rules) > 0 && !ranRules[token] {
			untested[token] = append(untested[token], "rules")
		}
	}
	return untested
}

// isAnswered is false if the provider fails on a state, for a cause other than the upgrade.
func isAnswered(t trial) bool {
	return !slices.ContainsFunc(t.findings.of(Migrates), func(f Finding) bool { return f.cause != byUpgrade })
}

// unansweredTypes makes [Report.Unanswered].
func unansweredTypes(trials []trial) (all []tokens.Type) {
	answered := map[tokens.Type]bool{}
	for _, t := range trials {
		answered[t.urn.Type()] = answered[t.urn.Type()] || isAnswered(t)
	}
	for _, token := range slices.Sorted(maps.Keys(answered)) {
		if !answered[token] {
			all = append(all, token)
		}
	}
	return all
}
