package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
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
		lines = append(lines, fmt.Sprintf("%s is %s in state and %s in the inputs; %s", value.PathString(path), stored, wanted, who))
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

// describe names a resource as in `GroupMember "ann"`.
func describe(urn resource.URN) string { return fmt.Sprintf("%s %q", typeName(urn), urn.Name()) }

func typeName(urn resource.URN) string {
	token := string(urn.Type())
	if name, isProvider := strings.CutPrefix(token, "pulumi:providers:"); isProvider {
		return name + " provider"
	}
	return token[strings.LastIndex(token, ":")+1:]
}

// describeID says how an ID changes, in words that like resources share.
func describeID(old, id string) string {
	before, after, holds := strings.Cut(id, old)
	switch {
	case holds && after == "":
		return "ID gains the prefix " + before
	case holds && before == "":
		return "ID gains a suffix"
	}
	return "ID changes"
}

func describeMove(old, now resource.URN) string {
	switch {
	case old.Type() != now.Type():
		return "was a " + string(old.Type())
	case old.Name() != now.Name():
		return "is renamed"
	}
	return "gets another parent"
}

// listed joins some words for a sentence.
func listed[S ~string](words []S) string {
	const most = 6
	var shown []string
	for _, word := range words[:min(len(words), most)] {
		shown = append(shown, string(word))
	}
	if len(words) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(words)-most))
	}
	return strings.Join(shown, ", ")
}
