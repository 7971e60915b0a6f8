package shim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// vetReplacement stops a replacement that comes from the upgrade and not from the program.
func (c *call) vetReplacement(p *plan, replacing []string) error {
	var roots []resource.PropertyKey
	for _, key := range replacing {
		if path, err := resource.ParsePropertyPath(key); err == nil {
			roots = append(roots, rule.Root(path))
		}
	}
	slices.Sort(roots)
	replace := fmt.Sprintf("To replace it anyway, use `--replace %s`.", c.urn.Quote())
	for _, root := range slices.Compact(roots) {
		if problem := p.lostValue(root, c.memory.recall(c.urn).filled); problem != "" {
			return c.fail(&rule.Error{Problem: problem, Fix: fmt.Sprintf(
				"Set %s in the program to its present value, or declare a `rename` rule for it. %s", root, replace)})
		}
	}
	if path := c.outdatedReference(p); path != "" {
		return c.fail(&rule.Error{
			Problem: fmt.Sprintf("it would be replaced only because %s holds an ID in a format that the provider no longer accepts", path),
			Fix:     fmt.Sprintf("To keep it, declare a `rewrite` rule for %s on %s. %s", path, c.entry.Type, replace),
		})
	}
	return nil
}

// lostValue says how a replacing input lost its value by moving, if it did.
func (p *plan) lostValue(root resource.PropertyKey, filled []resource.PropertyKey) string {
	for _, path := range p.notRestored {
		if rule.Root(path) == root {
			return fmt.Sprintf("%s is in ignoreChanges, its old value cannot be put back, and it would be replaced", value.PathString(path))
		}
	}
	if !slices.Contains(p.upgraded, root) {
		return ""
	}
	for _, path := range p.ignored {
		old := rule.Root(path)
		if !value.IsBlank(p.storedOutputs[old]) && value.IsBlank(p.outputs[old]) {
			return fmt.Sprintf("%s is in ignoreChanges, an upgrader has moved it, and %s would cause a replacement", old, root)
		}
	}
	if slices.Contains(filled, root) && value.IsNull(p.oldInputs[root]) && p.wasInput(p.outputs[root]) {
		return fmt.Sprintf("an upgrader has moved an input to %s, and the provider would make up a new value there and replace it", root)
	}
	return ""
}

// outdatedReference returns the path of a stored value that is all that causes a replacement, that
// Check now rejects, and that the new value holds as whole `/` segments. That is an ID whose format
// changed in a run that this one knows nothing of.
func (c *call) outdatedReference(p *plan) string {
	outputs, outputsErr := wire.Decode(p.req.GetOlds())
	inputs, inputsErr := wire.Decode(p.req.GetOldInputs())
	news, newsErr := wire.Decode(p.req.GetNews())
	if outputsErr != nil || inputsErr != nil || newsErr != nil {
		return ""
	}
	inOutputs, reverted := grownValues(outputs, news)
	inInputs, alsoReverted := grownValues(inputs, news)
	if reverted = append(reverted, alsoReverted...); len(reverted) == 0 {
		return ""
	}
	diff := wire.Copy(p.req)
	check := &pulumirpc.CheckRequest{Urn: diff.GetUrn(), Name: diff.GetName(), Type: diff.GetType(), Olds: diff.GetNews()}
	if encodeInto(fields{
		&diff.Olds: rule.Edit(outputs, inOutputs), &diff.OldInputs: rule.Edit(inputs, inInputs), &check.News: rule.Edit(news, reverted),
	}) != nil {
		return ""
	}
	if resp, err := c.next.diff(diff); err != nil || len(wire.ReplacingKeys(resp)) > 0 {
		return ""
	}
	withOld := trial{}
	withOld.resp, withOld.err = c.next.check(check)
	// Checked inputs hold defaults, which a provider may reject when they are given outright.
	withNew := trial{}
	check = wire.Copy(check)
	check.News = diff.GetNews()
	if withNew.resp, withNew.err = c.next.check(check); withOld.faults() <= withNew.faults() {
		return ""
	}
	return value.Pattern(reverted[0].Path)
}

// grownValues finds the stored strings that a new input in the same place holds as whole segments.
// It returns the edits that give stored the new values, and those that give news the stored ones.
func grownValues(stored, news resource.PropertyMap) (forward, back []rule.Assignment) {
	olds := map[[2]string][]value.Leaf{}
	for _, leaf := range value.Strings(stored, func(text string) bool { return text != "" }) {
		key := [2]string{value.Pattern(leaf.Path), strings.Trim(leaf.Text, "/")}
		olds[key] = append(olds[key], leaf)
	}
	const mostSegments = 32
	isPath := func(text string) bool { n := strings.Count(text, "/"); return n > 0 && n < mostSegments }
	for _, leaf := range value.Strings(news, isPath) {
		place, segments := value.Pattern(leaf.Path), strings.Split(strings.Trim(leaf.Text, "/"), "/")
		var found []value.Leaf
		for length := len(segments); length > 0 && found == nil; length-- {
			for start := 0; start+length <= len(segments) && found == nil; start++ {
				found = olds[[2]string{place, strings.Join(segments[start:start+length], "/")}]
			}
		}
		if len(found) > 0 && found[0].Text != leaf.Text {
			forward = append(forward, rule.Assignment{Path: found[0].Path, Value: resource.NewProperty(leaf.Text)})
			back = append(back, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(found[0].Text)})
		}
	}
	return forward, back
}
