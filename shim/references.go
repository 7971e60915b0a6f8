package shim

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// idChanges maps the IDs that the engine still has to those that the provider now uses. One old ID
// can have several: resources of different types may share it.
type idChanges struct {
	mu    sync.RWMutex
	newer map[string][]string
}

func (ids *idChanges) add(old, present string) {
	if old == present || old == "" || present == "" {
		return
	}
	ids.mu.Lock()
	defer ids.mu.Unlock()
	if ids.newer == nil {
		ids.newer = map[string][]string{}
	}
	// A placeholder ID, shared by many resources, stands for none of them.
	const most = 8
	if known := ids.newer[old]; len(known) < most && !slices.Contains(known, present) {
		ids.newer[old] = append(known, present)
	}
}

func (ids *idChanges) of(old string) []string {
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	return ids.newer[old]
}

func (ids *idChanges) isOld(text string) bool { return len(ids.of(text)) > 0 }

func (ids *idChanges) any() bool {
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	return len(ids.newer) > 0
}

// followed returns the edits that give stored properties the new IDs that the new inputs have in the
// same places. Places go by pattern, since sets reorder.
func (ids *idChanges) followed(stored, news resource.PropertyMap) []rule.Assignment {
	leaves := value.Strings(stored, ids.isOld)
	if len(leaves) == 0 {
		return nil
	}
	given := map[[2]string]bool{}
	for _, leaf := range value.Strings(news, func(string) bool { return true }) {
		given[[2]string{value.Pattern(leaf.Path), leaf.Text}] = true
	}
	var edits []rule.Assignment
	for _, leaf := range leaves {
		place := value.Pattern(leaf.Path)
		candidates := ids.of(leaf.Text)
		i := slices.IndexFunc(candidates, func(id string) bool { return given[[2]string{place, id}] })
		if i >= 0 && !given[[2]string{place, leaf.Text}] && place != value.IDKey {
			edits = append(edits, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(candidates[i])})
		}
	}
	return edits
}

// checkReferences delegates Check. Where the provider rejects an old ID and accepts the new one, it
// uses the new one. Failures do not name their property, so it substitutes and checks again.
func (c *call) checkReferences(req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	resp, err := c.next.check(req)
	if accepted(resp, err) || !c.ids.any() {
		return resp, err
	}
	news, decodeErr := wire.Decode(req.GetNews())
	if decodeErr != nil {
		return resp, err
	}
	places := map[string][]value.Leaf{}
	for _, leaf := range value.Strings(news, c.ids.isOld) {
		places[value.Pattern(leaf.Path)] = append(places[value.Pattern(leaf.Path)], leaf)
	}
	search := referenceSearch{call: c, req: req, news: news}
	best := trial{resp: resp, err: err}
	for _, place := range slices.Sorted(maps.Keys(places)) {
		if best.faults() > 0 {
			best = search.improve(best, places[place])
		}
	}
	if best.faults() > 0 && len(places) > 1 {
		// One failure can stand for several places.
		best = search.improve(trial{resp: resp, err: err}, slices.Concat(slices.Collect(maps.Values(places))...), best)
	}
	if best.faults() == 0 {
		best = search.minimize(best)
	}
	return best.resp, best.err
}

type referenceSearch struct {
	*call
	req  *pulumirpc.CheckRequest
	news resource.PropertyMap
}

// A trial is the provider's answer to some substitutions.
type trial struct {
	edits []rule.Assignment
	resp  *pulumirpc.CheckResponse
	err   error
}

func (t trial) faults() int {
	const worseThanAnyFailures = 1 << 20
	if t.err != nil {
		return worseThanAnyFailures + strings.Count(t.err.Error(), "\n")
	}
	return len(t.resp.GetFailures())
}

func (s referenceSearch) try(edits []rule.Assignment) trial {
	req := wire.Copy(s.req)
	t := trial{edits: edits, err: encodeInto(fields{&req.News: rule.Edit(s.news, edits)})}
	if t.err == nil {
		t.resp, t.err = s.next.check(req)
	}
	return t
}

// improve adds new IDs for the leaves to base, if just one choice of them does better than base and
// the rivals. Otherwise it returns the best of those.
func (s referenceSearch) improve(base trial, leaves []value.Leaf, rivals ...trial) trial {
	best := slices.MinFunc(append(rivals, base), func(a, b trial) int { return a.faults() - b.faults() })
	var better []trial
	for choice, more := 0, true; more; choice++ {
		more = false
		edits := slices.Clone(base.edits)
		for _, leaf := range leaves {
			ids := s.ids.of(leaf.Text)
			more = more || choice+1 < len(ids)
			edits = append(edits, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(ids[min(choice, len(ids)-1)])})
		}
		if t := s.try(edits); t.faults() < best.faults() {
			better = append(better, t)
		}
	}
	if len(better) == 1 {
		return better[0]
	}
	return best
}

// minimize takes back each substitution that the provider does not need. Every attempt checks the
// whole resource, so a long list is judged by its first elements, and then as one.
func (s referenceSearch) minimize(best trial) trial {
	const mostRefusals = 16
	refusals := map[string]int{}
	for i := len(best.edits) - 1; i >= 0 && len(best.edits) > 1; i-- {
		place := value.Pattern(best.edits[i].Path)
		if refusals[place] == mostRefusals {
			continue
		}
		if t := s.try(slices.Delete(slices.Clone(best.edits), i, i+1)); t.faults() == 0 {
			best = t
		} else {
			refusals[place]++
		}
	}
	return best
}
