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

// migrationWords says what changes in a resource's state. A new version alone is said once, for its provider, and the
// stack's outputs have a section of their own.
func migrationWords(r *plan.Resource) string {
	var parts []string
	if old := r.StoredURN; old != "" && old != r.URN && r.WaitsAt == "" && (old.Type() != r.URN.Type() || r.Verdict != plan.Allowed) {
		parts = append(parts, describeMove(old, r.URN))
	}
	switch {
	case providers.IsProviderType(r.URN.Type()):
		parts = append(parts, providerWords(r)...)
	case r.URN.QualifiedType() != resource.RootStackType:
		parts = append(parts, propertyWords(r.Changes)...)
	}
	return strings.Join(parts, "; ")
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
	sources []plan.Source
	format  string
}{
	{[]plan.Source{plan.DeclaredRule}, "apply the declared rules to %s"},
	{[]plan.Source{plan.Upgrader}, "upgrade %s"},
	{[]plan.Source{plan.Reference}, "follow the changed ID in %s"},
	{[]plan.Source{plan.Read}, "read %s"},
	{[]plan.Source{plan.Schema, plan.Guess}, "repair %s with the rules below"},
	{[]plan.Source{plan.Consequence}, "follow the migration in %s"},
}

func propertyWords(changes []plan.Change) (parts []string) {
	say := func(format string, keys []string) {
		if len(keys) > 0 {
			parts = append(parts, fmt.Sprintf(format, strings.Join(keys, ", ")))
		}
	}
	var oldID resource.PropertyValue
	if i := slices.IndexFunc(changes, func(c plan.Change) bool { return c.Field == plan.ID }); i >= 0 {
		oldID = changes[i].From
		parts = append(parts, describeID(oldID.StringValue(), changes[i].To.StringValue()))
	}
	for _, words := range sourceWords {
		say(words.format, keysOf(changes, func(c plan.Change) bool {
			return changesVisibly(c) && slices.Contains(words.sources, c.Source) && (c.Key != "id" || oldID.IsNull())
		}))
	}
	say("remove %s", keysOf(changes, isLoss))
	say("make %s secret", keysOf(changes, func(c plan.Change) bool {
		return value.Equal(c.From, c.To) && c.To.ContainsSecrets() && !c.From.ContainsSecrets()
	}))
	if len(parts) == 0 {
		return bookkeepingWords(changes)
	}
	return parts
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
	if r.Presence == plan.Stays && changes(pulumicli.InternalKey) && !changes(observed.VersionKey) {
		parts = append(parts, "takes the plugin that the program uses")
	}
	return parts
}
