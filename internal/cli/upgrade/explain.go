package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// blocker says why a resource blocks the upgrade, if it does.
func (j *judge) blocker(s *subject) (Finding, bool) {
	failed := s.outcome != nil && s.Err != nil
	realUpdate := s.Op == apitype.OpUpdate && !s.isComponent() && (s.outcome == nil || !failed && !s.Unchanged())
	if failed || realUpdate || s.isReplaced() || s.outcome == nil && !j.registered[s.urn] {
		if f, found := j.explainByChangedID(s, failed); found {
			return f, true
		}
	}
	switch {
	case s.Op == apitype.OpDelete:
		return Finding{
			What: "would be deleted: the program no longer has it",
			Fix:  "If it was renamed, give it an alias or use --moves. " + allowHint(s),
		}, true
	case failed:
		return Finding{
			What: "would fail: " + s.Err.Error(), Details: s.programEdits(),
			Fix: "Change the program, or declare a rule and give it with --rules.",
		}, true
	case s.isReplaced():
		return j.explainReplacement(s), true
	case j.isUnjudged(s) && j.changesVersion(s):
		return Finding{
			What: fmt.Sprintf("cannot be judged: the config of its provider %q is not known in a preview",
				providerOf(s.NewState).Name()),
			Fix: "Make the changes that this config depends on before the upgrade, or after it. " + allowHint(s),
		}, true
	case s.outcome == nil || j.allowed.has(s.urn):
		return Finding{}, false
	case s.plan.NeedsShim != nil:
		return Finding{
			What:    "works only as stateshim translates the program; without it, " + s.plan.NeedsShim.Error(),
			Details: s.programEdits(), Fix: "Change the program to the provider's new names and forms.",
		}, true
	}
	if old, heirs := s.exposedSecret(); old != "" {
		return Finding{
			What: fmt.Sprintf("has %s in additionalSecretOutputs, and that value is now in %s", old, listed(heirs)),
			Fix:  "List the new name there, or a replacement would store the value in plain text.",
		}, true
	}
	return Finding{}, false
}

func allowHint(s *subject) string {
	return fmt.Sprintf("To leave it to `pulumi up`, add `--allow %s`.", shellquote.Join(s.urn.Name()))
}

// inputs returns the old and the new inputs. Without an outcome they are the preview's, whose secrets are masked.
func (s *subject) inputs() (olds, news resource.PropertyMap) {
	switch {
	case s.outcome == nil:
		return resource.NewPropertyMapFromMap(s.OldState.Inputs), resource.NewPropertyMapFromMap(s.NewState.Inputs)
	case s.Err != nil:
		return s.Ruled.Inputs, s.Program
	}
	return s.Migrated.Inputs, s.Program
}

func (s *subject) changedInputs() []resource.PropertyKey {
	return rpc.Roots(rpc.DifferingKeys(s.Diff))
}

// explainByChangedID finds an input that the program has not changed, and that changes with another resource's ID.
func (j *judge) explainByChangedID(s *subject, failed bool) (Finding, bool) {
	if len(j.movedIDs) == 0 {
		return Finding{}, false
	}
	olds, news := s.inputs()
	given := map[string][]string{}
	for _, leaf := range value.Strings(news, func(string) bool { return true }) {
		given[value.Pattern(leaf.Path)] = append(given[value.Pattern(leaf.Path)], leaf.Text)
	}
	for _, leaf := range value.Strings(olds, func(text string) bool { return text != "" }) {
		place := value.Pattern(leaf.Path)
		for _, target := range j.idsIn(leaf.Text, s) {
			old, id := string(target.Stored.ID), string(target.plan.State.ID)
			// Where the program's answers do not pass through stateshim, it is still given the old ID.
			if s.outcome == nil && s.NewState.URN != "" && !j.registered[s.urn] {
				return Finding{
					What: fmt.Sprintf("cannot be judged: %s holds the ID of %s, which changes, and its component "+
						"does not run behind stateshim", place, describe(target.urn)),
					Fix: allowHint(s),
				}, true
			}
			if slices.Contains(given[place], leaf.Text) || !slices.Contains(given[place], strings.ReplaceAll(leaf.Text, old, id)) {
				continue
			}
			fate := map[bool]string{false: "would be updated", true: "would be replaced"}[s.isReplaced()]
			f := Finding{Fix: "Give it the old value in the program."}
			if failed {
				fate, f.Details = "would fail", []string{j.hidden.Redact(s.Err.Error())}
			}
			f.What = fmt.Sprintf("%s: %s is given the ID of %s, which changes", fate, place, describe(target.urn))
			if output := target.plan.IDStillIn; output != "" {
				f.Fix = fmt.Sprintf("That resource's output %s still holds the old value. Use that in the program.", output)
			}
			if !failed {
				f.Fix += " If it wants the new form, declare a `rewrite` rule for " + place + "."
			}
			return f, true
		}
	}
	return Finding{}, false
}

// idsIn lists the resources whose old ID is the text, and those of its dependencies whose old ID is in it.
func (j *judge) idsIn(text string, s *subject) []*subject {
	found := j.movedIDs[text]
	for _, urn := range s.NewState.Dependencies {
		if o := j.outcomes[urn]; o != nil && string(o.Stored.ID) != text && strings.Contains(text, string(o.Stored.ID)) {
			found = slices.Concat(found, j.movedIDs[string(o.Stored.ID)])
		}
	}
	return found
}
