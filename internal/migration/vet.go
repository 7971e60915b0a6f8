package migration

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// vetChange stops a replacement that comes from the upgrade and not from the program, and warns of such an update.
func (s *step) vetChange(req *pulumirpc.DiffRequest, diff *pulumirpc.DiffResponse) error {
	if !s.noted.Checked {
		return nil // no Update or replacement follows a Diff that had no Check; see translateNews
	}
	replacing := rpc.Roots(rpc.ReplacingKeys(diff))
	if len(replacing) > 0 {
		return s.fail(s.vetReplacement(req, replacing))
	}
	if r, found := s.migratedReference(rpc.Roots(rpc.DifferingKeys(diff))); found {
		s.emit(operation.Warning("it will be updated because %s. %s", r.problem(), r.fix(s.entry.Type)))
	}
	if notice := s.idNotice(); notice != nil {
		s.emit(*notice)
	}
	return nil
}

func (s *step) vetReplacement(req *pulumirpc.DiffRequest, replacing []resource.PropertyKey) error {
	refuse := func(problem, fix string) error {
		return &rule.Error{
			Problem: problem,
			Fix:     fmt.Sprintf("%s To replace it anyway, use `--replace %s`.", fix, s.urn.Quote()),
		}
	}
	if r, found := s.migratedReference(replacing); found {
		return refuse("it would be replaced because "+r.problem(), r.fix(s.entry.Type))
	}
	for _, root := range replacing {
		if problem := s.lostValue(root); problem != "" {
			return refuse(problem, fmt.Sprintf(
				"Set %s in the program to its present value, or declare a `rename` rule for it.", root))
		}
	}
	if path := s.outdatedReference(req); path != "" {
		return refuse(
			fmt.Sprintf("it would be replaced only because %s holds an ID in a format that the provider no "+
				"longer accepts", path),
			fmt.Sprintf("To keep it, declare a `rewrite` rule for %s on %s.", path, s.entry.Type))
	}
	return nil
}

// migratedReference finds, among the changed inputs, one that is given an ID which this operation migrated.
func (s *step) migratedReference(changed []resource.PropertyKey) (reference, bool) {
	for _, r := range s.unfollowed {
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
func (s *step) lostValue(root resource.PropertyKey) string {
	for _, path := range s.ignored.notRestored {
		if rule.Root(path) == root {
			return value.PathString(path) +
				" is in ignoreChanges, its old value cannot be put back, and it would be replaced"
		}
	}
	if !s.wasUpgraded(root) {
		return ""
	}
	for _, path := range s.ignored.all {
		old := rule.Root(path)
		if !value.IsBlank(s.given.outputs[old]) && value.IsBlank(s.now.outputs[old]) {
			return fmt.Sprintf("%s is in ignoreChanges, an upgrader has moved it, and %s would cause a replacement",
				old, root)
		}
	}
	if slices.Contains(s.noted.Filled, root) && value.IsNull(s.now.inputs[root]) && s.wasInput(s.now.outputs[root]) {
		return fmt.Sprintf("an upgrader has moved an input to %s, "+
			"and the provider would make up a new value there and replace it", root)
	}
	return ""
}

// outdatedReference returns the path of a stored ID whose format changed in an earlier operation, or "". It goes by
// three signs: the new value contains the stored one as whole `/` segments, Check now rejects the stored one, and
// nothing else causes the replacement.
func (s *step) outdatedReference(req *pulumirpc.DiffRequest) string {
	inOutputs, reverted := grownValues(s.now.outputs, s.now.news)
	inInputs, alsoReverted := grownValues(s.now.inputs, s.now.news)
	reverted = append(reverted, alsoReverted...)
	if len(reverted) == 0 || !s.worseToCheck()(reverted) {
		return ""
	}
	if len(inInputs) > 0 && s.acceptsStoredInputs() {
		return ""
	}
	followed := *s
	followed.now.outputs, followed.now.inputs = rule.Edit(s.now.outputs, inOutputs), rule.Edit(s.now.inputs, inInputs)
	if diff, err := followed.compare(req); err != nil || len(rpc.ReplacingKeys(diff)) > 0 {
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

// A Blinkered is an [Upgrader] that may not get to see all of the stored state.
type Blinkered interface {
	// Unseen lists the outputs that the upgraders need and did not see when they gave a diff.
	Unseen(ctx context.Context, req *pulumirpc.DiffRequest, diff *pulumirpc.DiffResponse) []resource.PropertyKey
}

// vetView stops an update that would lose a value on its way to the upgraders.
func (s *step) vetView(req *pulumirpc.DiffRequest, diff *pulumirpc.DiffResponse) error {
	upgrader, isBlinkered := s.Upgrader.(Blinkered)
	if !isBlinkered || !s.noted.Checked {
		return nil
	}
	sent, err := s.diffRequest(req)
	if err != nil {
		return err
	}
	if unseen := upgrader.Unseen(s.ctx, sent, diff); len(unseen) > 0 {
		return &rule.Error{
			Problem: "the provider's upgraders need " + names(unseen) + ", which its bridge drops before they run",
			Fix:     "Use `stateshim upgrade`, which shows them all that is stored, or declare a `rename` rule.",
		}
	}
	return nil
}
