package migrator

import (
	"context"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A reference is a place where state has the old ID of another resource, and the new inputs its new one.
type reference struct {
	path rule.Path
	to   operation.IDChange
}

// place is the reference's path with [*] for each list index, since sets may come in another order.
func (r reference) place() string { return value.Pattern(r.path) }

// followReferences gives state the new ID of another resource, where the provider rejects the old one. If it
// accepts both, the two may mean different things to the cloud, so the new input stays a real change.
func followReferences(ctx context.Context, m Migration) (Migration, error) {
	if !m.operation.HasIDChanges() {
		return m, nil
	}
	inInputs := referencesIn(ctx, m, m.Now.Inputs)
	inOutputs := referencesIn(ctx, m, m.Now.Outputs)
	rejected := placesThatRejectOldIDs(ctx, m, inInputs, inOutputs)

	outputEdits, unfollowedOutputs := editsFor(inOutputs, rejected)
	inputEdits, unfollowedInputs := editsFor(inInputs, rejected)
	m.Now.Outputs = rule.Edit(m.Now.Outputs, outputEdits)
	m.Now.Inputs = rule.Edit(m.Now.Inputs, inputEdits)
	m.unfollowed = slices.Concat(unfollowedOutputs, unfollowedInputs)
	if len(outputEdits) == 0 {
		return m, nil
	}

	var keys []resource.PropertyKey
	for _, edit := range outputEdits {
		keys = append(keys, rule.Root(edit.Path))
	}
	m.followed = slices.Compact(keys)
	return m.because(operation.FollowsID(m.followed)), nil
}

func editsFor(references []reference, rejected map[string]bool) (edits []rule.Assignment, unfollowed []reference) {
	for _, r := range references {
		if rejected[r.place()] {
			edits = append(edits, rule.Assignment{Path: r.path, Value: resource.NewProperty(r.to.New)})
		} else {
			unfollowed = append(unfollowed, r)
		}
	}
	return edits, unfollowed
}

// referencesIn finds the places where stored has an old ID, and the new inputs have only the new one.
func referencesIn(ctx context.Context, m Migration, stored resource.PropertyMap) (found []reference) {
	holder := ""
	for _, swap := range value.Swaps(stored, m.Now.News, m.operation.NewIDs) {
		if holder == "" {
			holder = string(idsOf(ctx, m).holder(stored))
		}
		changes := m.operation.IDChanges(swap.Old)
		i := slices.IndexFunc(changes, func(c operation.IDChange) bool { return c.New == swap.New })
		if value.Pattern(swap.Path) != holder {
			found = append(found, reference{swap.Path, changes[i]})
		}
	}
	return found
}

// placesThatRejectOldIDs checks the new inputs with the old IDs put back, one place at a time.
func placesThatRejectOldIDs(ctx context.Context, m Migration, inInputs, inOutputs []reference) map[string]bool {
	rejected := map[string]bool{}
	for _, place := range m.noted.Substituted {
		rejected[place] = true
	}
	oldIDs := map[string]map[string]string{} // by place, and then by new ID
	for _, r := range slices.Concat(inInputs, inOutputs) {
		if place := r.place(); !rejected[place] {
			if oldIDs[place] == nil {
				oldIDs[place] = map[string]string{}
			}
			oldIDs[place][r.to.New] = r.to.Old
		}
	}

	isWorse := validatorOf(m, m.Now.News).worsening(ctx)
	acceptsStored := sync.OnceValue(func() bool { return acceptsStoredInputs(ctx, m) })
	for place, byNewID := range oldIDs {
		var edits []rule.Assignment
		for _, leaf := range value.Places(m.Now.News, func(text string) bool { return byNewID[text] != "" })[place] {
			edits = append(edits, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(byNewID[leaf.Text])})
		}
		isInput := slices.ContainsFunc(inInputs, func(r reference) bool { return r.place() == place })
		rejected[place] = isWorse(edits) && (!isInput || !acceptsStored())
	}
	return rejected
}
