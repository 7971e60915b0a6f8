package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

func (j *judge) explainReplacement(s *subject) Finding {
	f := Finding{What: "would be replaced", Fix: allowHint(s)}
	switch {
	case j.isReplacedByItsProvider(s):
		f.What += ": its provider's config changes"
		if s.isProvider() {
			f.What = "would be replaced, and all its resources with it: its config changes in " + listed(s.ReplaceReasons)
		}
		f.Fix = "If the provider renamed that config, declare `config` rules. " +
			"Otherwise upgrade with the old config first; this cannot be allowed."
	case slices.Contains(s.ReplaceReasons, "provider"):
		f.What += ": its provider's config changes"
	case s.stored.Taint:
		f.What += ": it is tainted"
	case s.stored.PendingReplacement || s.Op == apitype.OpDeleteReplaced:
		f.What += ": an earlier update began that"
	case !reflect.DeepEqual(s.OldState.ReplacementTrigger, s.NewState.ReplacementTrigger):
		f.What += ": its replacement trigger changes"
	case s.outcome == nil:
		f.What = strings.TrimSuffix(f.What+": "+listed(s.ReplaceReasons), ": ")
	default:
		keys := rpc.ReplacingKeys(s.Diff)
		if len(keys) == 0 {
			f.What += ": it has replaceOnChanges"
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
			f.Fix = "Give the stored value in the program, or declare a rule that migrates it. " + f.Fix
		} else {
			f.Fix = "Undo that change until the upgrade is done. " + f.Fix
		}
	}
	return f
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
	paths := map[string]resource.PropertyPath{}
	for _, key := range keys {
		if path, err := resource.ParsePropertyPath(key); err == nil && len(path) > 0 {
			paths[key] = shownPath(path, s.Migrated.Outputs, s.News)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		path := paths[key]
		isOuter := func(other resource.PropertyPath) bool { return len(other) > len(path) && path.Contains(other) }
		if slices.ContainsFunc(slices.Collect(maps.Values(paths)), isOuter) {
			continue
		}
		who := "the program changed it"
		gave, gives := value.Get(s.Migrated.Inputs, path), value.Get(s.Program, path)
		if value.Equal(gave, gives) || value.IsNull(gives) && value.Equal(gave, value.Get(s.News, path)) {
			who, byProvider = "the program has not changed it, so the provider has", true
		} else if value.IsNull(gave) && s.hasUnplacedInput() {
			who, byProvider = "the program or the provider has renamed something", true
		}
		stored := cmp.Or(kindAt(s.Migrated.Outputs, path), kindAt(s.Migrated.Inputs, path), "absent")
		wanted := cmp.Or(kindAt(s.News, path), "absent")
		if stored == wanted && stored == "absent" {
			who = "the provider now has a default for it"
		} else if stored == wanted {
			wanted += " with another value"
		}
		lines = append(lines, fmt.Sprintf("%s is %s in state and %s in the inputs; %s",
			value.PathString(path), stored, wanted, who))
	}
	return slices.Compact(lines), byProvider
}

// hasUnplacedInput reports whether a stored input is gone from the program.
func (s *subject) hasUnplacedInput() bool {
	return slices.ContainsFunc(value.ChangedKeys(s.Migrated.Inputs, s.News), func(key resource.PropertyKey) bool {
		return value.IsNull(s.News[key])
	})
}

// shownPath ends at the first secret, whose keys are secret too.
func shownPath(path resource.PropertyPath, sides ...resource.PropertyMap) resource.PropertyPath {
	for i := range path {
		for _, side := range sides {
			if value.Get(side, path[:i+1]).IsSecret() {
				return path[:i+1]
			}
		}
	}
	return path
}

// kindAt names the kind of the value at a path; it is empty if there is none.
func kindAt(m resource.PropertyMap, path resource.PropertyPath) string {
	v, present := path.Get(resource.NewProperty(value.Plain(m)))
	switch {
	case !present:
		return ""
	case v.IsNull():
		return "null"
	case value.IsUnknown(v):
		return "unknown"
	case v.IsArray() && !value.IsEmpty(v):
		return fmt.Sprintf("a list of %d", len(v.ArrayValue()))
	case value.IsEmpty(v):
		return "an empty " + value.TypeOf(v)
	case v.IsObject():
		return "an object"
	}
	return "a " + cmp.Or(value.TypeOf(v), "file or reference")
}
