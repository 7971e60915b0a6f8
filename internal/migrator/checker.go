package migrator

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A checker asks the provider about variations of one resource's new inputs.
type checker struct {
	check     func(context.Context, Resource) Checked
	resource  Resource
	operation *operation.Operation
}

// A variation is some edits to the new inputs, and the provider's answer.
type variation struct {
	Checked
	edits []rule.Assignment
	// substituted lists the places where an old ID was rejected, and its new form is used.
	substituted []string
}

// validatorOf checks some inputs as if they were both the stored and the new ones.
func validatorOf(m Migration, inputs resource.PropertyMap) checker {
	return checker{m.provider.Validate, Resource{URN: m.Now.URN, Inputs: inputs, News: inputs}, m.operation}
}

func (c checker) try(ctx context.Context, edits []rule.Assignment) variation {
	varied := c.resource
	varied.News = rule.Edit(varied.News, edits)
	return variation{Checked: c.check(ctx, varied), edits: edits}
}

// withNewIDs checks the inputs. Where the provider rejects an old ID and accepts the new one, it uses the new one.
// Rejections do not name their property, so it substitutes and checks again.
func (c checker) withNewIDs(ctx context.Context) variation {
	asGiven := c.try(ctx, nil)
	if asGiven.IsAccepted() || !c.operation.HasIDChanges() {
		return asGiven
	}
	places := value.Places(c.resource.News, c.operation.IsOldID)
	best := asGiven
	for _, place := range slices.Sorted(maps.Keys(places)) {
		if !best.IsAccepted() {
			best = c.improve(ctx, best, places[place])
		}
	}
	if !best.IsAccepted() && len(places) > 1 {
		// One rejection can stand for several places.
		best = c.improve(ctx, asGiven, slices.Concat(slices.Collect(maps.Values(places))...), best)
	}
	if best.IsAccepted() {
		best = c.minimize(ctx, best)
	}
	for _, edit := range best.edits {
		best.substituted = append(best.substituted, value.Pattern(edit.Path))
	}
	best.substituted = slices.Compact(best.substituted)
	return best
}

// improve adds new IDs for the leaves to base, if just one choice of them does better than base and
// the rivals. Otherwise it returns the best of those.
func (c checker) improve(ctx context.Context, base variation, leaves []value.Leaf, rivals ...variation) variation {
	best := slices.MinFunc(append(rivals, base), func(a, b variation) int { return a.faults() - b.faults() })
	choices := 0
	for _, leaf := range leaves {
		choices = max(choices, len(c.operation.IDChanges(leaf.Text)))
	}

	var better []variation
	for choice := range choices {
		edits := slices.Clone(base.edits)
		for _, leaf := range leaves {
			changes := c.operation.IDChanges(leaf.Text)
			id := changes[min(choice, len(changes)-1)].New
			edits = append(edits, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(id)})
		}
		if result := c.try(ctx, edits); result.faults() < best.faults() {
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
func (c checker) minimize(ctx context.Context, best variation) variation {
	const mostRefusals = 16
	refusals := map[string]int{}
	for i := len(best.edits) - 1; i >= 0 && len(best.edits) > 1; i-- {
		place := value.Pattern(best.edits[i].Path)
		if refusals[place] == mostRefusals {
			continue
		}
		if result := c.try(ctx, slices.Delete(slices.Clone(best.edits), i, i+1)); result.IsAccepted() {
			best = result
		} else {
			refusals[place]++
		}
	}
	return best
}

// worsening returns a test of whether the provider finds more faults with the inputs after some edits. It may find
// some before: checked inputs hold defaults, which a provider may reject when they are given outright.
func (c checker) worsening(ctx context.Context) func([]rule.Assignment) bool {
	before := sync.OnceValue(func() int { return c.try(ctx, nil).faults() })
	return func(edits []rule.Assignment) bool { return before() < c.try(ctx, edits).faults() }
}

// acceptsStoredInputs reports whether the stored inputs are still valid as they are. If so, Check rejects one
// of them only beside another change that the program makes, and that shows no change of format.
func acceptsStoredInputs(ctx context.Context, m Migration) bool {
	return validatorOf(m, m.Now.Inputs).try(ctx, nil).IsAccepted()
}
