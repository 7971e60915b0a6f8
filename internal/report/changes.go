package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// A wording is what changes in a resource's state.
type wording struct {
	// whole is about the resource itself, and properties about the values that its changes show too.
	whole, properties []string
}

// migrationWords says nothing of a new version alone, which is said once for its provider, nor of the stack's outputs.
func migrationWords(r *plan.Resource) (words wording) {
	old := r.StoredURN
	if old != "" && old != r.URN && r.WaitsAt == "" && (old.Type() != r.URN.Type() || r.Verdict != plan.Allowed) {
		words.whole = append(words.whole, describeMove(old, r.URN))
	}
	switch {
	case providers.IsProviderType(r.URN.Type()):
		words.whole = append(words.whole, providerWords(r)...)
	case r.URN.QualifiedType() != resource.RootStackType:
		own := propertyWords(r.Changes)
		words.whole = append(words.whole, own.whole...)
		words.properties = own.properties
	}
	return words
}

// keysOf lists the visible properties of the changes that match.
func keysOf(changes []plan.Change, matches func(plan.Change) bool) (keys []string) {
	for _, c := range changes {
		isProperty := c.Field == plan.Inputs || c.Field == plan.Outputs
		if isProperty && !bridgestate.IsReserved(c.Key) && matches(c) {
			keys = append(keys, string(c.Key))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func isLoss(c plan.Change) bool { return value.IsBlank(c.To) && !value.IsBlank(c.From) }

func changesVisibly(c plan.Change) bool { return !value.IsBlank(c.To) && !value.Equal(c.From, c.To) }

var sourceWords = []struct {
	source plan.Source
	format string
}{
	{plan.DeclaredRule, "apply the declared rules to %s"},
	{plan.Upgrader, "upgrade %s"},
	{plan.Reference, "follow the changed ID in %s"},
	{plan.Read, "read %s"},
	{plan.Hash, "store the value of %s in place of its hash"},
	{plan.Schema, "reshape %s"},
	{plan.Guess, "assume %s"},
	{plan.Consequence, "follow the migration in %s"},
}

func propertyWords(changes []plan.Change) (words wording) {
	say := func(parts *[]string, format string, matches func(plan.Change) bool) {
		if keys := keysOf(changes, matches); len(keys) > 0 {
			*parts = append(*parts, fmt.Sprintf(format, strings.Join(keys, ", ")))
		}
	}
	id := slices.IndexFunc(changes, func(c plan.Change) bool { return c.Field == plan.ID })
	if id >= 0 {
		words.whole = append(words.whole, describeID(changes[id].From.StringValue(), changes[id].To.StringValue()))
	}
	say(&words.whole, "make %s secret", func(c plan.Change) bool {
		return value.Equal(c.From, c.To) && c.To.ContainsSecrets() && !c.From.ContainsSecrets()
	})
	for _, w := range sourceWords {
		say(&words.properties, w.format, func(c plan.Change) bool {
			return changesVisibly(c) && c.Source == w.source && (c.Key != "id" || id < 0)
		})
	}
	say(&words.properties, "remove %s", isLoss)
	if len(words.whole)+len(words.properties) == 0 {
		words.whole = bookkeepingWords(changes)
	}
	return words
}

func bookkeepingWords(changes []plan.Change) []string {
	for _, c := range changes {
		from, _ := bridgestate.Version(resource.PropertyMap{c.Key: c.From}) // any other key has none
		to, _ := bridgestate.Version(resource.PropertyMap{c.Key: c.To})
		if c.Field == plan.Outputs && from != to {
			return []string{fmt.Sprintf("schema version %d to %d", from, to)}
		}
	}
	if slices.ContainsFunc(changes, func(c plan.Change) bool { return c.Field != plan.Provider }) {
		return []string{"store it as the new version does; no value changes"}
	}
	return nil
}

func providerWords(r *plan.Resource) (parts []string) {
	say := func(lead string, matches func(plan.Change) bool) {
		if keys := keysOf(r.Config, matches); len(keys) > 0 {
			parts = append(parts, lead+strings.Join(keys, ", "))
		}
	}
	say("migrate the config ", func(c plan.Change) bool { return !c.Removes && !c.From.IsNull() })
	say("gain the new config ", func(c plan.Change) bool { return !c.Removes && c.From.IsNull() })
	say("lose the old config ", func(c plan.Change) bool { return c.Removes })
	changes := func(key resource.PropertyKey) bool {
		return slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return c.Key == key })
	}
	versionIn := func(internal resource.PropertyValue) string {
		return observed.VersionIn(resource.PropertyMap{pulumicli.InternalKey: internal})
	}
	mendsPlugin := slices.ContainsFunc(r.Changes, func(c plan.Change) bool {
		return c.Key == pulumicli.InternalKey && versionIn(c.From) == versionIn(c.To)
	})
	if r.Presence == plan.Stays && mendsPlugin && !changes(observed.VersionKey) {
		parts = append(parts, "takes the plugin that the program uses")
	}
	return parts
}
