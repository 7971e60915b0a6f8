package shim

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/guard"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// placeholderID is what the bridge gives every resource that has no ID.
const placeholderID = "missing ID"

// keys says which object a resource stands for. m is its migration, if it had one.
func (c *call) keys(r guard.Resource, m *migration) []guard.Key {
	if len(c.entry.Identity.Paths) > 0 {
		return c.declaredKey(r, m)
	}
	ids := []string{r.ID}
	if m != nil && m.presentID != r.ID {
		ids = append(ids, m.presentID)
	}
	var keys []guard.Key
	for _, id := range ids {
		if id != "" && id != placeholderID {
			keys = append(keys, guard.Key{Type: c.entry.Type, Value: id})
		}
	}
	return keys
}

// declaredKey is a digest of the values at the identity's paths; none if one is absent or unknown.
func (c *call) declaredKey(r guard.Resource, m *migration) []guard.Key {
	inputs, _ := wire.Decode(r.Inputs) // what cannot be read is absent
	outputs, _ := wire.Decode(r.Outputs)
	if m != nil && m.outputs != nil {
		outputs = m.outputs
	}
	if c.migrating && len(c.entry.Rules) > 0 {
		if migrated, err := c.migrateInputs(r.Inputs, outputs); err == nil {
			inputs = migrated.Properties
		}
	}
	values := resource.PropertyMap{}
	for _, text := range c.entry.Identity.Paths {
		path, _ := rule.ParsePath(text) // the catalog is valid
		v := value.Get(outputs, path)
		if value.IsBlank(v) {
			v = value.Get(inputs, path)
		}
		if value.IsNull(v) && text == value.IDKey && r.ID != "" && r.ID != placeholderID {
			v = resource.NewProperty(r.ID)
		}
		// SDKv2 stores "" for a string that was never set.
		if value.IsBlank(v) || v.ContainsUnknowns() {
			return nil
		}
		values[resource.PropertyKey(text)] = v
	}
	text, err := json.Marshal(value.Plain(values).Mappable())
	if err != nil {
		return nil
	}
	if c.entry.Identity.IgnoreCase {
		text = []byte(strings.ToLower(string(text)))
	}
	digest := sha256.Sum256(text)
	return []guard.Key{{Type: c.entry.Type, Value: string(digest[:])}}
}

// survivors finds this process's live resources that doomed may be the same object as.
func (c *call) survivors(doomed guard.Resource) ([]guard.Survivor, error) {
	var m *migration
	if c.migrating {
		var err error
		if m, err = c.migrate(storedState{doomed.ID, doomed.Inputs, doomed.Outputs}); err != nil {
			return nil, err
		}
	}
	// An engine never deletes what it has just found unchanged, so there such a Delete is for the copy
	// that a run left behind when it died in a replacement. Anyone else means the resource itself.
	survivors := slices.DeleteFunc(c.member.Find(c.keys(doomed, m)), func(s guard.Survivor) bool {
		return s.URN == doomed.URN && !s.Created && !c.engine.known() && proto.Equal(s.Outputs, doomed.Outputs)
	})
	// The likeliest first, since not all are asked about.
	rank := func(s guard.Survivor) int {
		switch {
		case proto.Equal(s.Inputs, doomed.Inputs):
			return 0
		case s.Created:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(survivors, func(a, b guard.Survivor) int { return rank(a) - rank(b) })
	for i := range survivors {
		s := &survivors[i]
		if provider := c.providerResource.Load(); provider != nil {
			s.Provider = *provider
		}
		if paths := c.entry.Identity.Paths; len(paths) > 0 {
			s.Same, s.Why = true, "the same "+strings.Join(paths, " and ")
			return survivors[i : i+1], nil
		}
		inputs, _ := wire.Decode(doomed.Inputs) // only for their secrets
		outputs, _ := wire.Decode(doomed.Outputs)
		others, _ := wire.Decode(s.Inputs)
		secrets := value.SecretsOf(inputs, outputs, others)
		s.Why = fmt.Sprintf("the same ID, %q", secrets.Redact(doomed.ID))
		var err error
		if s.Same, err = c.becomes(doomed, s.Resource); err != nil {
			return nil, fmt.Errorf("cannot tell whether %s is the same object as %s, so it was not deleted: %s. "+
				"To delete it regardless, set STATESHIM_DISABLE=guard", describe(c.urn), c.other(*s), secrets.Redact(status.Convert(err).Message()))
		}
		if s.Same {
			return survivors[i : i+1], nil
		}
		// An ID that this many objects share says nothing, and each question costs a Diff.
		const mostAsked = 16
		if i == mostAsked {
			break
		}
	}
	return survivors, nil
}

// becomes reports whether the provider could update the one resource into the other.
func (c *call) becomes(from, to guard.Resource) (bool, error) {
	req := &pulumirpc.DiffRequest{
		Id: from.ID, Urn: string(c.urn), Name: c.urn.Name(), Type: string(c.urn.Type()),
		Olds: from.Outputs, OldInputs: from.Inputs, News: to.Inputs,
	}
	if c.migrating {
		p, err := c.planWith(req, notes{checked: true, migratedByRead: true})
		if err != nil {
			return false, err
		}
		req = p.req
	}
	diff, err := c.next.diff(req)
	return len(wire.ReplacingKeys(diff)) == 0, err
}

// judge answers for this process while another call, or another process, waits.
type judge struct {
	shim   *shim
	server pulumirpc.ResourceProviderServer
}

func (c *call) judge() guard.Judge { return judge{c.shim, c.next.server} }

func (j judge) about(ctx context.Context, urn resource.URN) *call {
	next := downstream{shim: j.shim, ctx: ctx, server: j.server}
	return &call{shim: j.shim, ctx: ctx, next: next, urn: urn, entry: j.shim.catalog.Lookup(urn.Type())}
}

func (j judge) Survivors(ctx context.Context, doomed guard.Resource) ([]guard.Survivor, error) {
	return j.about(ctx, doomed.URN).survivors(doomed)
}

func (j judge) MayAdopt(ctx context.Context, creating, doomed guard.Resource) bool {
	c := j.about(ctx, doomed.URN)
	if j.shim.catalog.Lookup(creating.URN.Type()).Type != c.entry.Type {
		return false
	}
	if len(c.entry.Identity.Paths) > 0 {
		planned, existing := c.declaredKey(creating, nil), c.declaredKey(doomed, nil)
		return planned == nil || existing == nil || planned[0] == existing[0]
	}
	same, err := c.becomes(doomed, creating)
	return same || err != nil
}
