package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

var triggerWords = map[plan.Trigger]string{
	plan.ByOption: replacement.OnChanges, plan.ByTaint: replacement.Tainted, plan.ByEarlierUpdate: replacement.Begun,
	plan.ByProvider: replacement.ProviderChanges, plan.ByExplicitProvider: replacement.ProviderChanges,
	plan.ByAnotherObject: replacement.AnotherObject, plan.ByTrigger: replacement.TriggerChanges,
}

const undoEdit = "Undo that change, and make it in an update of its own. "

func explainReplacement(r *plan.Resource, c plan.Replaced) Finding {
	f := Finding{Kind: KindReplace, What: strings.TrimSuffix("would be replaced: "+triggerWords[c.Why], ": "), Fix: allowHint(r)}
	switch {
	case c.Why == plan.ByOwnConfig || c.Why == plan.ByExplicitProvider:
		if c.Why == plan.ByOwnConfig {
			f.What = replacement.OfProvider + listed(c.Keys)
		}
		f.Fix = "If the provider renamed that config, declare `config` rules. " +
			"Otherwise upgrade with the old config first; this cannot be allowed."
	case c.Why == plan.ByProvider && len(c.Keys) > 0:
		f.What += " in " + listed(c.Keys)
	case c.Why == plan.ByEngine && len(c.Keys) > 0:
		f.What += ": " + listed(c.Keys)
	case c.Source != nil:
		source, fix := explainSource(*c.Source)
		f.What += ": " + source
		f.Fix = fix + f.Fix
	case c.OutputOnly && len(c.Behind) > 0:
		f.What += fmt.Sprintf(": the provider makes %s anew, because %s differs", outputsIn(c.Diff), listed(c.Behind))
		f.Details, f.Fix = explainInputs(r, c.Diff.Sides, asPaths(c.Behind))
	case c.OutputOnly:
		f.What += fmt.Sprintf(": the provider wants to make %s anew, which no program gives, although no input differs",
			outputsIn(c.Diff))
		f.Fix = "It may have expired, or state may lack what the new version checks; a `refresh` rule reads that. " + f.Fix
	case c.Why == plan.ByInputs || c.Why == plan.ByOption:
		f.Details, f.Fix = explainInputs(r, c.Diff.Sides, c.Diff.Paths)
	}
	return f
}

// outputsIn names the outputs that replace a resource, unless the bridge has hidden which they are.
func outputsIn(diff plan.Diff) string {
	return cmp.Or(listed(slices.DeleteFunc(value.Roots(diff.Paths), bridgestate.IsReserved)), "an output")
}

// explainInputs gives the edit first, since an old name in the program looks like a change that it has made.
func explainInputs(r *plan.Resource, sides replacement.Sides, paths []string) (details []string, fix string) {
	if fix := editFix(r); fix != "" {
		return editWords(r.Edits), fix
	}
	details, byProvider := sides.Describe(paths)
	if byProvider {
		return details, replacement.KeepStoredValue + " " + allowHint(r)
	}
	return details, undoEdit + allowHint(r)
}

func asPaths(keys []resource.PropertyKey) (paths []string) {
	for _, key := range keys {
		paths = append(paths, resource.PropertyPath{string(key)}.String())
	}
	return paths
}

func explainSource(s plan.InputSource) (source, fix string) {
	if s.Label > 0 {
		fix = fmt.Sprintf("If that resource's state is current already, a `schemaVersion` rule for %d "+
			"keeps its upgraders from running. ", s.Label)
	}
	return fmt.Sprintf("%s is given the output %s of %s, which its migration changes", s.Input, s.Output, describe(s.Of)), fix
}
