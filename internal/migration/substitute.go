package migration

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// checked is the provider's answer to a Check of the new inputs with some edits.
type checked struct {
	edits []rule.Assignment
	resp  *pulumirpc.CheckResponse
	err   error
	// substituted lists the places where an old ID was rejected, and its new form is used.
	substituted []string
}

func (c checked) accepted() bool { return c.faults() == 0 }

func (c checked) faults() int {
	const worseThanAnyFailures = 1 << 20
	if c.err != nil {
		return worseThanAnyFailures + strings.Count(c.err.Error(), "\n")
	}
	return len(c.resp.GetFailures())
}

// A checker asks the provider about variations of the inputs in one request.
type checker struct {
	*step
	req  *pulumirpc.CheckRequest
	news resource.PropertyMap // those of req
}

func (c checker) try(edits []rule.Assignment) checked {
	result, req := checked{edits: edits}, c.req
	if len(edits) > 0 {
		req = rpc.Copy(req)
		req.News, result.err = rpc.Encode(rule.Edit(c.news, edits))
	}
	if result.err == nil {
		result.resp, result.err = c.next().Check(c.ctx, req)
	}
	return result
}

// checkReferences checks news with some edits. Where the provider rejects an old ID and accepts the new one,
// it uses the new one. Failures do not name their property, so it substitutes and checks again.
func (s *step) checkReferences(
	req *pulumirpc.CheckRequest, news resource.PropertyMap, edits []rule.Assignment,
) checked {
	c := checker{s, req, news}
	asGiven := c.try(edits)
	if asGiven.accepted() || !s.operation.HasIDChanges() {
		return asGiven
	}
	c.news, asGiven.edits = rule.Edit(news, edits), nil
	places := map[string][]value.Leaf{}
	for _, leaf := range value.Strings(c.news, s.isOldID) {
		places[value.Pattern(leaf.Path)] = append(places[value.Pattern(leaf.Path)], leaf)
	}
	best := asGiven
	for _, place := range slices.Sorted(maps.Keys(places)) {
		if !best.accepted() {
			best = c.improve(best, places[place])
		}
	}
	if !best.accepted() && len(places) > 1 {
		// One failure can stand for several places.
		best = c.improve(asGiven, slices.Concat(slices.Collect(maps.Values(places))...), best)
	}
	if best.accepted() {
		best = c.minimize(best)
	}
	for _, edit := range best.edits {
		best.substituted = append(best.substituted, value.Pattern(edit.Path))
	}
	best.substituted = slices.Compact(best.substituted)
	return best
}

func (s *step) isOldID(text string) bool { return len(s.operation.IDChanges(text)) > 0 }

// improve adds new IDs for the leaves to base, if just one choice of them does better than base and
// the rivals. Otherwise it returns the best of those.
func (c checker) improve(base checked, leaves []value.Leaf, rivals ...checked) checked {
	best := slices.MinFunc(append(rivals, base), func(a, b checked) int { return a.faults() - b.faults() })
	var better []checked
	for choice, more := 0, true; more; choice++ {
		more = false
		edits := slices.Clone(base.edits)
		for _, leaf := range leaves {
			changes := c.operation.IDChanges(leaf.Text)
			more = more || choice+1 < len(changes)
			id := changes[min(choice, len(changes)-1)].New
			edits = append(edits, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(id)})
		}
		if result := c.try(edits); result.faults() < best.faults() {
			better = append(better, result)
		}
	}
	if len(better) == 1 {
		return better[0]
	}
	return best
}

// minimize takes back each substitution that the provider does not need. Every attempt checks the
// whole resource, so a long list is judged by its first elements, and then as one.
func (c checker) minimize(best checked) checked {
	const mostRefusals = 16
	refusals := map[string]int{}
	for i := len(best.edits) - 1; i >= 0 && len(best.edits) > 1; i-- {
		place := value.Pattern(best.edits[i].Path)
		if refusals[place] == mostRefusals {
			continue
		}
		if result := c.try(slices.Delete(slices.Clone(best.edits), i, i+1)); result.accepted() {
			best = result
		} else {
			refusals[place]++
		}
	}
	return best
}
