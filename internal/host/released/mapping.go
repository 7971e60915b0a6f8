package released

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
)

// A mapping is the part of the bridge's answer to GetMapping that tells a set from a list.
type mapping struct {
	Provider struct {
		Resources map[string]attributes
	}
	Resources map[string]struct{ Tok tokens.Type }
}

type attributes map[string]*attribute

type attribute struct {
	Type    int
	Element struct {
		Schema   *attribute
		Resource attributes
	}
}

// listType is the bridge's number for a list whose order counts.
const listType = 5

// MayBeSet is false only if the provider says that the list at path is ordered. The mapping of a large
// provider is many megabytes, so it is asked for only once some list has come back in another order.
func (u *Upgrader) MayBeSet(ctx context.Context, token tokens.Type, path rule.Path) bool {
	pkg, _, _ := strings.Cut(string(token), ":")
	u.mu.Lock()
	load := u.mappings[pkg]
	if load == nil {
		load = sync.OnceValue(func() *mapping {
			var m mapping
			resp, _ := u.provider.GetMapping(context.WithoutCancel(ctx), &pulumirpc.GetMappingRequest{Key: "terraform"})
			_ = json.Unmarshal(resp.GetData(), &m) // without a mapping, no list is known to be ordered
			return &m
		})
		u.mappings[pkg] = load
	}
	u.mu.Unlock()
	m := load()
	for name, info := range m.Resources {
		if info.Tok == token {
			found := m.Provider.Resources[name].at(path)
			return found == nil || found.Type != listType
		}
	}
	return true
}

// at finds the attribute behind a path of outputs; nil if it cannot.
func (all attributes) at(path rule.Path) *attribute {
	var current *attribute
	for _, step := range path {
		key, isKey := step.(string)
		if current != nil {
			if current.Element.Schema != nil {
				current = current.Element.Schema
				continue
			}
			all = current.Element.Resource
			if !isKey {
				continue
			}
		}
		current = nil
		for _, form := range bridgestate.Forms(key) {
			current = cmp.Or(current, all[bridgestate.Snake(form)])
		}
		if current == nil {
			return nil
		}
	}
	return current
}
