package migration

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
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
func (s *step) followReferences() error {
	if !s.operation.HasIDChanges() {
		return nil
	}
	inInputs, inOutputs := s.references(s.now.inputs), s.references(s.now.outputs)
	rejected := s.placesThatRejectOldIDs(slices.Concat(inInputs, inOutputs))
	var keys []resource.PropertyKey
	follow := func(stored resource.PropertyMap, references []reference) resource.PropertyMap {
		var edits []rule.Assignment
		for _, r := range references {
			if rejected[r.place()] {
				edits = append(edits, rule.Assignment{Path: r.path, Value: resource.NewProperty(r.to.New)})
				keys = append(keys, rule.Root(r.path))
			} else {
				s.unfollowed = append(s.unfollowed, r)
			}
		}
		return rule.Edit(stored, edits)
	}
	s.now.outputs = follow(s.now.outputs, inOutputs)
	if keys != nil {
		s.followed = slices.Compact(keys)
		s.addReason("follow the changed ID in " + names(s.followed))
	}
	s.now.inputs = follow(s.now.inputs, inInputs)
	return nil
}

// references finds the places where stored has an old ID, and the new inputs have only the new one.
func (s *step) references(stored resource.PropertyMap) (found []reference) {
	leaves := value.Strings(stored, s.isOldID)
	if len(leaves) == 0 {
		return nil
	}
	given := map[[2]string]bool{}
	for _, leaf := range value.Strings(s.now.news, func(string) bool { return true }) {
		given[[2]string{value.Pattern(leaf.Path), leaf.Text}] = true
	}
	holder := string(s.idHolder(stored))
	for _, leaf := range leaves {
		place, changes := value.Pattern(leaf.Path), s.operation.IDChanges(leaf.Text)
		i := slices.IndexFunc(changes, func(c operation.IDChange) bool { return given[[2]string{place, c.New}] })
		if i >= 0 && !given[[2]string{place, leaf.Text}] && place != holder {
			found = append(found, reference{leaf.Path, changes[i]})
		}
	}
	return found
}

// placesThatRejectOldIDs checks the new inputs with the old IDs put back, one place at a time.
func (s *step) placesThatRejectOldIDs(references []reference) map[string]bool {
	rejected, oldIDs := map[string]bool{}, map[string]map[string]string{}
	for _, place := range s.noted.Substituted {
		rejected[place] = true
	}
	for _, r := range references {
		if place := r.place(); !rejected[place] {
			if oldIDs[place] == nil {
				oldIDs[place] = map[string]string{}
			}
			oldIDs[place][r.to.New] = r.to.Old
		}
	}
	isWorse, acceptsStored, inInputs := s.worseToCheck(), sync.OnceValue(s.acceptsStoredInputs), map[string]bool{}
	for _, r := range s.references(s.now.inputs) {
		inInputs[r.place()] = true
	}
	for place, byNewID := range oldIDs {
		var edits []rule.Assignment
		for _, leaf := range value.Strings(s.now.news, func(text string) bool { return byNewID[text] != "" }) {
			if value.Pattern(leaf.Path) == place {
				edits = append(edits, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(byNewID[leaf.Text])})
			}
		}
		rejected[place] = isWorse(edits) && (!inInputs[place] || !acceptsStored())
	}
	return rejected
}

// worseToCheck returns a test of whether the provider's Check finds more faults with the new inputs after
// some edits. It may find some before: checked inputs hold defaults, which a provider may reject when they
// are given outright.
func (s *step) worseToCheck() func([]rule.Assignment) bool {
	asGiven := sync.OnceValues(func() (checker, int) {
		c := s.checkerOf(s.now.news)
		return c, c.try(nil).faults()
	})
	return func(edits []rule.Assignment) bool {
		c, before := asGiven()
		return c.try(edits).faults() > before
	}
}

// acceptsStoredInputs reports whether the stored inputs are still valid as they are. If so, Check rejects one
// of them only beside another change that the program makes, and that shows no change of format.
func (s *step) acceptsStoredInputs() bool { return s.checkerOf(s.now.inputs).try(nil).accepted() }

func (s *step) checkerOf(inputs resource.PropertyMap) checker {
	urn := s.providerURN()
	req := &pulumirpc.CheckRequest{Urn: string(urn), Name: urn.Name(), Type: string(urn.Type())}
	req.News, _ = rpc.Encode(inputs) // they came through the protocol
	req.Olds = req.News
	return checker{s, req, inputs}
}
