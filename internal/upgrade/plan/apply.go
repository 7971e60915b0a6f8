package plan

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// Apply returns an export with the plan written into it. All else keeps its text, and its encryption. A secret that
// is written is in plain text under its mark, so the result must never go to a file.
func Apply(original []byte, p *Plan) (*export.Export, error) {
	state, err := export.Parse("the stack's export", original)
	if err != nil {
		return nil, err
	}
	if len(p.Moves.Moves) > 0 {
		moving, err := moves.NewPlan(state, p.Moves)
		if err != nil {
			return nil, err
		}
		if _, err := moving.Apply(); err != nil {
			return nil, err
		}
	}
	live := map[resource.URN]*export.Resource{}
	for _, entry := range state.Resources {
		if !entry.AwaitsDeletion() {
			live[entry.URN()] = entry
		}
	}
	for _, r := range p.Resources {
		if err := apply(state, live[r.EntryURN()], r); err != nil {
			return nil, fmt.Errorf("cannot store %s: %w", r.URN, err)
		}
	}
	return state, moves.Settle(state)
}

func apply(state *export.Export, entry *export.Resource, r *Resource) (err error) {
	switch {
	case r.Presence == Unused:
		state.Resources = slices.DeleteFunc(state.Resources, func(other *export.Resource) bool { return other == entry })
		return nil
	case r.GetsEntry():
		if entry, err = export.NewResource(apitype.ResourceV3{URN: r.URN, Type: r.URN.Type(), Custom: true}); err != nil {
			return err
		}
		state.Resources = append(state.Resources, entry)
	case len(r.Changes) == 0:
		return nil
	case entry == nil:
		return fmt.Errorf("the state does not have it")
	}
	return entry.Edit(func(fields resource.PropertyMap) error {
		files := export.FilesIn(fields)
		edited := map[Field]resource.PropertyMap{}
		for _, c := range r.Changes {
			into, key := fields, resource.PropertyKey(c.Field)
			if c.Key != "" {
				if edited[c.Field] == nil {
					stored, _ := fields[key].V.(resource.PropertyMap)
					edited[c.Field] = stored.Copy()
					fields[key] = resource.NewProperty(edited[c.Field])
				}
				into, key = edited[c.Field], c.Key
			}
			if c.Removes {
				delete(into, key)
			} else {
				into[key] = files.AsStored(c.To)
			}
		}
		return nil
	})
}
