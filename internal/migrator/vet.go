package migrator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// vetChange stops a replacement that comes from the upgrade and not from the program, and warns of such an update.
func vetChange(ctx context.Context, m Migration, diff Diff) error {
	if !m.noted.Checked {
		return nil // no Update or replacement follows a Diff that had no Check; see translateNews
	}
	if replacing := value.Roots(diff.Replacing); len(replacing) > 0 {
		return vetReplacement(ctx, m, replacing)
	}
	if r, found := migratedReference(m, value.Roots(diff.Differing)); found {
		m.Emit(ctx, operation.Warning("it will be updated because %s. %s", r.problem(), r.fix(m.entry.Type)))
	}
	if notice := idNotice(ctx, m); notice != nil {
		m.Emit(ctx, *notice)
	}
	return nil
}

func vetReplacement(ctx context.Context, m Migration, replacing []resource.PropertyKey) error {
	refuse := func(problem, fix string) error {
		return &rule.Error{
			Problem: problem,
			Fix:     fmt.Sprintf("%s To replace it anyway, use `--replace %s`.", fix, m.Given.URN.Quote()),
		}
	}
	if r, found := migratedReference(m, replacing); found {
		return refuse("it would be replaced because "+r.problem(), r.fix(m.entry.Type))
	}
	for _, root := range replacing {
		if problem := lostValue(m, root); problem != "" {
			return refuse(problem, fmt.Sprintf(
				"Set %s in the program to its present value, or declare a `rename` rule for it.", root))
		}
	}
	if path := outdatedReference(ctx, m); path != "" {
		return refuse(
			fmt.Sprintf("it would be replaced only because %s holds an ID in a format that the provider no "+
				"longer accepts", path),
			fmt.Sprintf("To keep it, declare a `rewrite` rule for %s on %s.", path, m.entry.Type))
	}
	return nil
}

// migratedReference finds, among the changed inputs, one that is given an ID which this operation migrated.
func migratedReference(m Migration, changed []resource.PropertyKey) (reference, bool) {
	for _, r := range m.unfollowed {
		if r.to.Migrated && slices.Contains(changed, rule.Root(r.path)) {
			return r, true
		}
	}
	return reference{}, false
}

func (r reference) problem() string {
	return fmt.Sprintf("%s is given the ID of %s, whose format changes, and nothing shows that it wants the new one",
		r.place(), operation.Describe(r.to.URN))
}

func (r reference) fix(t tokens.Type) string {
	rewrite := fmt.Sprintf("If it does want the new form, declare a `rewrite` rule for %s on %s.", r.place(), t)
	if r.to.StillIn == "" {
		return "Give it the old value in the program. " + rewrite
	}
	return fmt.Sprintf("That resource's output %s still holds the old value; use that in the program. %s",
		r.to.StillIn, rewrite)
}

// lostValue says how a replacing input lost its value by moving, if it did.
func lostValue(m Migration, root resource.PropertyKey) string {
	for _, path := range m.ignored.notRestored {
		if rule.Root(path) == root {
			return value.PathString(path) +
				" is in ignoreChanges, its old value cannot be put back, and it would be replaced"
		}
	}
	if !m.wasUpgraded(root) {
		return ""
	}
	for _, path := range m.ignored.all {
		old := rule.Root(path)
		if !value.IsBlank(m.Given.Outputs[old]) && value.IsBlank(m.Now.Outputs[old]) {
			return fmt.Sprintf("%s is in ignoreChanges, an upgrader has moved it, and %s would cause a replacement",
				old, root)
		}
	}
	if slices.Contains(m.noted.Filled, root) && value.IsNull(m.Now.Inputs[root]) && holdsMovedInput(m, root) {
		return fmt.Sprintf("an upgrader has moved an input to %s, "+
			"and the provider would make up a new value there and replace it", root)
	}
	return ""
}

// outdatedReference returns the path of a stored ID whose format changed in an earlier operation, or "". It goes by
// three signs: the new value contains the stored one as whole `/` segments, Check now rejects the stored one, and
// nothing else causes the replacement.
func outdatedReference(ctx context.Context, m Migration) string {
	inOutputs, reverted := grownValues(m.Now.Outputs, m.Now.News)
	inInputs, alsoReverted := grownValues(m.Now.Inputs, m.Now.News)
	reverted = append(reverted, alsoReverted...)
	if len(reverted) == 0 || !validatorOf(m, m.Now.News).worsening(ctx)(reverted) {
		return ""
	}
	if len(inInputs) > 0 && acceptsStoredInputs(ctx, m) {
		return ""
	}
	m.Now.Outputs = rule.Edit(m.Now.Outputs, inOutputs)
	m.Now.Inputs = rule.Edit(m.Now.Inputs, inInputs)
	if diff, err := compare(ctx, m); err != nil || len(diff.Replacing) > 0 {
		return ""
	}
	return value.Pattern(reverted[0].Path)
}

// grownValues finds the stored strings that a new input in the same place holds as whole segments.
// It returns the edits that give stored the new values, and those that give news the stored ones.
func grownValues(stored, news resource.PropertyMap) (forward, back []rule.Assignment) {
	type placedText struct{ place, text string }
	olds := map[placedText][]value.Leaf{}
	for _, leaf := range value.Strings(stored, func(text string) bool { return text != "" }) {
		key := placedText{value.Pattern(leaf.Path), strings.Trim(leaf.Text, "/")}
		olds[key] = append(olds[key], leaf)
	}
	for _, leaf := range value.Strings(news, hasSegments) {
		place := value.Pattern(leaf.Path)
		segments := strings.Split(strings.Trim(leaf.Text, "/"), "/")
		var found []value.Leaf
		for length := len(segments); length > 0 && found == nil; length-- {
			for start := 0; start+length <= len(segments) && found == nil; start++ {
				found = olds[placedText{place, strings.Join(segments[start:start+length], "/")}]
			}
		}
		if len(found) > 0 && found[0].Text != leaf.Text {
			forward = append(forward, rule.Assignment{Path: found[0].Path, Value: resource.NewProperty(leaf.Text)})
			back = append(back, rule.Assignment{Path: leaf.Path, Value: resource.NewProperty(found[0].Text)})
		}
	}
	return forward, back
}

func hasSegments(text string) bool {
	const most = 32
	n := strings.Count(text, "/")
	return n > 0 && n < most
}

// A Blinkered is an [Upgrader] that may not get to see all of the stored state.
type Blinkered interface {
	// Unseen lists the outputs that the upgraders need and did not see when they gave a diff.
	Unseen(ctx context.Context, r Resource, diff Diff) []resource.PropertyKey
}

// vetView stops an update that would lose a value on its way to the upgraders.
func vetView(ctx context.Context, m Migration, diff Diff) error {
	upgrader, isBlinkered := m.Upgrader.(Blinkered)
	if !isBlinkered || !m.noted.Checked {
		return nil
	}
	if unseen := upgrader.Unseen(ctx, m.Now, diff); len(unseen) > 0 {
		return &rule.Error{
			Problem: "the provider's upgraders need " + operation.Names(unseen) + ", which its bridge drops before they run",
			Fix:     "Use `stateshim upgrade`, which shows them all that is stored, or declare a `rename` rule.",
		}
	}
	return nil
}
