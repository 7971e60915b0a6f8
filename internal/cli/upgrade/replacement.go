package upgrade

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

func (j *judge) explainReplacement(s *subject) Finding {
	f := Finding{What: "would be replaced", Fix: allowHint(s)}
	switch {
	case j.isReplacedByItsProvider(s):
		f.What += ": " + replacement.ProviderChanges
		if s.isProvider() {
			f.What = replacement.OfProvider + listed(s.ReplaceReasons)
		}
		f.Fix = "If the provider renamed that config, declare `config` rules. " +
			"Otherwise upgrade with the old config first; this cannot be allowed."
	case slices.Contains(s.ReplaceReasons, "provider"):
		f.What += ": " + replacement.ProviderChanges
		if change := j.configs[providerOf(s.NewState)]; change != nil && change.replacing != nil {
			f.What += " in " + listed(change.replacing)
		}
	case s.stored.Taint:
		f.What += ": " + replacement.Tainted
	case s.stored.PendingReplacement || s.Op == apitype.OpDeleteReplaced:
		f.What += ": " + replacement.Begun
	case s.takesAnotherObject():
		f.What += ": " + replacement.AnotherObject
	case !reflect.DeepEqual(s.OldState.ReplacementTrigger, s.NewState.ReplacementTrigger):
		f.What += ": " + replacement.TriggerChanges
	case s.outcome == nil:
		f.What = strings.TrimSuffix(f.What+": "+listed(s.ReplaceReasons), ": ")
	default:
		keys := rpc.ReplacingKeys(s.Diff)
		if len(keys) == 0 {
			f.What += ": " + replacement.OnChanges
			keys = rpc.DifferingKeys(s.Diff)
		}
		if source, fix := j.sourceOf(s, rpc.Roots(keys)); source != "" {
			f.What, f.Fix = f.What+": "+source, fix+f.Fix
			break
		}
		byProvider := false
		f.Details, byProvider = s.describeChanges(keys)
		f.Details = append(f.Details, s.programEdits()...)
		if byProvider {
			f.Fix = replacement.KeepStoredValue + " " + f.Fix
		} else {
			f.Fix = "Undo that change until the upgrade is done. " + f.Fix
		}
	}
	return f
}

// takesAnotherObject follows the engine's test for a lookup or an import that replaces.
func (s *subject) takesAnotherObject() bool {
	imported := s.NewState.ImportID
	return s.NewState.External || imported != "" && imported != cmp.Or(s.stored.ImportID, s.stored.ID)
}

// sourceOf explains an input that changes because an output of another resource does. It is empty if none does.
func (j *judge) sourceOf(s *subject, inputs []resource.PropertyKey) (source, fix string) {
	for _, input := range inputs {
		for _, urn := range s.NewState.PropertyDependencies[input] {
			o := j.outcomes[urn]
			if o == nil || o.Err != nil {
				continue
			}
			if s.Program[input].ContainsUnknowns() && !o.Unchanged() {
				return fmt.Sprintf("%s is not known, since %s has a real change", input, describe(urn)),
					"Undo that change until the upgrade is done. "
			}
			for _, output := range value.ChangedKeys(o.Stored.Outputs, o.plan.State.Outputs) {
				if !value.Equal(o.Stored.Outputs[output], s.Migrated.Inputs[input]) ||
					!value.Equal(o.plan.State.Outputs[output], s.Program[input]) {
					continue
				}
				if version, _ := o.SchemaVersion(); o.StoredVersion() == 0 && version > 0 {
					fix = fmt.Sprintf("If that resource's state is current already, a `schemaVersion` rule for %d "+
						"keeps its upgraders from running. ", version)
				}
				return fmt.Sprintf("%s is given the output %s of %s, which its migration changes",
					input, output, describe(urn)), fix
			}
		}
	}
	return "", ""
}

// describeChanges says, for each path of a diff, what is on each side and who changed it. It shows no value.
func (s *subject) describeChanges(keys []string) (lines []string, byProvider bool) {
	sides := replacement.Sides{Inputs: s.Migrated.Inputs, Outputs: s.Migrated.Outputs, Program: s.Program, News: s.News}
	return sides.Describe(keys)
}
