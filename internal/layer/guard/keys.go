package guard

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// keysOf is [Layer.keys] for state that is not decoded. Only a declared identity needs that.
func (l *Layer) keysOf(ctx context.Context, r operation.Resource, ids []string) []operation.Key {
	var state migrate.State
	if len(l.entry(r.URN).Identity.Paths) > 0 {
		var err error
		if state, _, err = l.migrator.Current(ctx, r); err != nil {
			state, _, _ = Unmigrated{}.Current(ctx, r)
		}
	}
	return l.keys(r.URN, state, ids)
}

// keys says which object a resource stands for: by its declared identity, or else by its IDs.
func (l *Layer) keys(urn resource.URN, state migrate.State, ids []string) []operation.Key {
	entry := l.entry(urn)
	if len(entry.Identity.Paths) > 0 {
		ids = []string{identityOf(entry.Identity, state)}
	}
	var keys []operation.Key
	for _, id := range ids {
		if !bridgestate.IsPlaceholder(id) {
			keys = append(keys, operation.Key{Stack: urn.Stack(), Project: urn.Project(), Type: entry.Type, Value: id})
		}
	}
	return keys
}

// identityOf is a digest of the values at the identity's paths; empty if one is absent or unknown.
func identityOf(identity migrate.Identity, state migrate.State) string {
	values := resource.PropertyMap{}
	for _, text := range identity.Paths {
		path, _ := rule.ParsePath(text) // the rules are valid
		v := value.Get(state.Outputs, path)
		if value.IsBlank(v) {
			v = value.Get(state.Inputs, path)
		}
		if value.IsNull(v) && text == bridgestate.IDKey && !bridgestate.IsPlaceholder(string(state.ID)) {
			v = resource.NewProperty(string(state.ID))
		}
		// SDKv2 stores "" for a string that was never set.
		if value.IsBlank(v) || v.ContainsUnknowns() {
			return ""
		}
		values[resource.PropertyKey(text)] = v
	}
	text, err := json.Marshal(value.Plain(values).Mappable())
	if err != nil {
		return ""
	}
	if identity.IgnoreCase {
		text = []byte(strings.ToLower(string(text)))
	}
	digest := sha256.Sum256(text)
	return string(digest[:])
}
