package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// masked is what a preview shows for a secret.
const masked = "[secret]"

// configOf is the config to store for a provider: its own, or else that of the providers whose resources it takes.
// The program's may hold edits and placeholders, so it counts only for a package that the stack has no config for.
func (j *judge) configOf(p *subject, seen *observed.Provider, movers []*subject) (resource.PropertyMap, plan.Cause) {
	sources := map[resource.URN]bool{}
	for _, s := range movers {
		if p.stored.URN == "" && j.staysInPackage(s) {
			sources[observed.ProviderOf(s.stored.ResourceV3)] = true
		}
	}
	if p.stored.URN != "" {
		sources[p.stored.URN] = true
	}
	if len(sources) == 0 && providers.IsDefaultProvider(p.urn) { // it serves only what is adopted
		for urn := range seen.From {
			if providers.IsDefaultProvider(urn) {
				sources[urn] = true
			}
		}
	}
	var config resource.PropertyMap
	for _, urn := range slices.Sorted(maps.Keys(sources)) {
		migrated, orphans := migrateConfig(seen.From[urn], seen)
		switch {
		case len(orphans) > 0:
			return nil, plan.OrphanedConfig{Keys: orphans}
		case config != nil && len(pendingConfig(config, migrated)) > 0:
			return nil, plan.NewProvider{}
		}
		config = migrated
		p.part.Config = differences(plan.Inputs, observed.ConfigIn(j.entries[urn].Values.Inputs), migrated, byVersion)
	}
	if config == nil {
		config = resource.PropertyMap{}
		for key := range seen.Checked {
			config[key] = markedConfig(seen, key)
		}
	}
	return config, nil
}

// migrateConfig also returns the keys that left the schema, and whose values the program gives nowhere.
func migrateConfig(stored observed.Config, seen *observed.Provider) (_ resource.PropertyMap, orphans []resource.PropertyKey) {
	config := stored.Ruled.Copy()
	for _, key := range stored.Added {
		config[key] = markedConfig(seen, key)
	}
	newKeys := slices.DeleteFunc(seen.Checked.StableKeys(), stored.Ruled.HasValue)
	for _, key := range slices.Concat(stored.Gone, stored.Deprecated) {
		leaves := leavesOf(config[key])
		i := slices.IndexFunc(newKeys, func(successor resource.PropertyKey) bool {
			return slices.Equal(leaves, leavesOf(seen.Checked[successor]))
		})
		switch {
		case (i < 0 || len(leaves) == 0) && slices.Contains(stored.Deprecated, key):
			continue
		case len(leaves) == 0:
		case i >= 0:
			successor := markedConfig(seen, newKeys[i])
			if config[key].ContainsSecrets() && !successor.IsSecret() {
				successor = resource.MakeSecret(successor)
			}
			config[newKeys[i]] = successor
			newKeys = slices.Delete(newKeys, i, i+1)
		case !slices.Contains(stored.Defaults, key):
			orphans = append(orphans, key)
		}
		delete(config, key)
	}
	return config, orphans
}

// markedConfig is the program's value for a key. It is secret if the engine would store it so.
func markedConfig(seen *observed.Provider, key resource.PropertyKey) resource.PropertyValue {
	v, shown := seen.Checked[key], seen.Inputs[key]
	if !v.ContainsSecrets() && (shown.ContainsSecrets() || strings.Contains(shown.String(), masked)) {
		return resource.MakeSecret(v)
	}
	return v
}

// leavesOf lists what a config value says, in whatever shape. Config that is no string may be JSON text.
func leavesOf(v resource.PropertyValue) (leaves []string) {
	v, _ = value.Unwrap(v)
	if text, isText := v.V.(string); isText {
		if decoded, err := value.FromJSON([]byte(text)); err == nil {
			v = decoded
		}
	}
	value.Map(v, func(path resource.PropertyPath, leaf resource.PropertyValue) resource.PropertyValue {
		isBookkeeping := slices.Contains(path, any(string(bridgestate.DefaultsKey)))
		if !isBookkeeping && (leaf.IsString() && leaf.V != "" || leaf.V == true || leaf.IsNumber() && leaf.V != 0.0) {
			leaves = append(leaves, fmt.Sprint(leaf.V))
		}
		return leaf
	})
	slices.Sort(leaves)
	return leaves
}

// pendingConfig lists the keys that two configs have otherwise.
func pendingConfig(stored, given resource.PropertyMap) []resource.PropertyKey {
	stored, given = observed.ConfigIn(stored), observed.ConfigIn(given)
	return slices.DeleteFunc(value.ChangedKeys(stored, given), func(key resource.PropertyKey) bool {
		return value.SameConfig(stored[key], given[key])
	})
}

func byVersion(resource.PropertyKey) plan.Source { return plan.NewVersion }
