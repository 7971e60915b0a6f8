package shim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// probes makes the smallest inputs that have each ignored path, so that the schema can say what an
// old spelling is now, also when state no longer has it.
func probes(ignoreChanges []string, declared rule.Chain) []resource.PropertyMap {
	var found []resource.PropertyMap
	for _, text := range ignoreChanges {
		path, err := resource.ParsePropertyPath(text)
		if err != nil || len(path) == 0 {
			continue
		}
		v := resource.MakeComputed(resource.NewProperty(""))
		for _, step := range slices.Backward(declared.Follow(path, nil)[0]) {
			if key, isKey := step.(string); isKey && key != rule.Wildcard {
				v = resource.NewProperty(resource.PropertyMap{resource.PropertyKey(key): v})
			} else {
				v = resource.NewProperty([]resource.PropertyValue{v})
			}
		}
		if v.IsObject() {
			found = append(found, v.ObjectValue())
		}
	}
	return found
}

// followIgnored translates the request's ignoreChanges, and returns the paths that the engine could
// not apply as the program meant, because the value moved.
func (c *call) followIgnored(p *plan, olds migratedInputs) (moved []rule.Path) {
	var texts []string
	for _, text := range p.req.GetIgnoreChanges() {
		path, err := resource.ParsePropertyPath(text)
		if err != nil || len(path) == 0 {
			texts = append(texts, text)
			continue
		}
		for _, now := range p.rules.Follow(path, olds.Changes) {
			p.ignored = append(p.ignored, now)
			if slices.Equal(now, path) {
				texts = append(texts, text)
				if p.rules.Touched(now, olds.Changes) || slices.Contains(p.upgraded, rule.Root(now)) {
					moved = append(moved, now)
				}
				continue
			}
			texts, moved = append(texts, value.PathString(now)), append(moved, now)
			c.log(diag.Warning, fmt.Sprintf("ignoreChanges has %q, and that value has moved; write %q", text, value.PathString(now)))
		}
	}
	if !slices.Equal(texts, p.req.GetIgnoreChanges()) {
		p.req = wire.Copy(p.req)
		p.req.IgnoreChanges = texts
	}
	return moved
}

// restoreIgnored does for moved paths what the engine does for the others.
func (p *plan) restoreIgnored(moved []rule.Path) {
	if len(moved) == 0 || p.news == nil {
		return
	}
	// Upgraders never see inputs, so only the outputs know a value that one of them moved.
	source := value.Clone(p.oldInputs)
	for _, path := range moved {
		key := rule.Root(path)
		if source != nil && slices.Contains(p.upgraded, key) && value.IsNull(source[key]) && p.wasInput(p.outputs[key]) {
			source[key] = p.outputs[key]
		}
	}
	p.news = value.Clone(p.news)
	for _, path := range moved {
		if !path.Reset(source, p.news) {
			p.notRestored = append(p.notRestored, path)
		}
	}
}

// wasInput reports whether an output is what some stored input gave under another name.
func (p *plan) wasInput(output resource.PropertyValue) bool {
	return !value.IsBlank(output) && slices.ContainsFunc(slices.Collect(maps.Keys(p.oldInputs)), func(key resource.PropertyKey) bool {
		return value.Equal(p.storedOutputs[key], output) && !value.Equal(p.outputs[key], output)
	})
}
