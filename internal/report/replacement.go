package report

import (
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

var triggerWords = map[plan.Trigger]string{
	plan.ByOption: replacement.OnChanges, plan.ByTaint: replacement.Tainted, plan.ByEarlierUpdate: replacement.Begun,
	plan.ByProvider: replacement.ProviderChanges, plan.ByExplicitProvider: replacement.ProviderChanges,
	plan.ByAnotherObject: replacement.AnotherObject, plan.ByTrigger: replacement.TriggerChanges,
}

const undoEdit = "Undo that change until the upgrade is done. "

func explainReplacement(r *plan.Resource, c plan.Replaced) Finding {
	f := Finding{What: strings.TrimSuffix("would be replaced: "+triggerWords[c.Why], ": "), Fix: allowHint(r)}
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
		f.What, f.Fix = f.What+": "+source, fix+f.Fix
	case c.Why == plan.ByInputs || c.Why == plan.ByOption:
		lines, byProvider := c.Diff.Sides.Describe(c.Diff.Paths)
		f.Details, f.Fix = append(lines, editWords(r.Edits)...), undoEdit+allowHint(r)
		if byProvider {
			f.Fix = replacement.KeepStoredValue + " " + allowHint(r)
		}
	}
	return f
}

func explainSource(s plan.InputSource) (source, fix string) {
	if s.Output == "" {
		return fmt.Sprintf("%s is not known, since %s has a real change", s.Input, describe(s.Of)), undoEdit
	}
	if s.Label > 0 {
		fix = fmt.Sprintf("If that resource's state is current already, a `schemaVersion` rule for %d "+
			"keeps its upgraders from running. ", s.Label)
	}
	return fmt.Sprintf("%s is given the output %s of %s, which its migration changes", s.Input, s.Output, describe(s.Of)), fix
}
