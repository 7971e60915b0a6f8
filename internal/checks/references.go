package checks

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A reference is an input that holds the old form of a changed ID.
type reference struct {
	value.Leaf
	to movedID
}

// referencesOf finds them by value. Where the source tells what an input came from, that must agree, and the ID may
// then be a part of the value.
func referencesOf(t target) (found []reference) {
	for _, to := range t.moved {
		if to.stored.URN == t.stored.URN {
			continue
		}
		old := string(to.stored.ID)
		places := value.Places(t.stored.Inputs, func(text string) bool { return strings.Contains(text, old) })
		for _, place := range slices.Sorted(maps.Keys(places)) {
			for _, leaf := range places[place] {
				sources, known := t.stored.dependencies[rule.Root(leaf.Path)]
				if slices.Contains(sources, to.stored.URN) || !known && leaf.Text == old {
					found = append(found, reference{leaf, to})
				}
			}
		}
	}
	return found
}

// checkReferences gives each input that holds a changed ID both forms of it.
func checkReferences(t trial) (found findings) {
	if t.program == nil || len(t.moved) == 0 {
		return nil
	}
	for _, r := range referencesOf(t.target) {
		if f, reaction := compareForms(t, r); reaction != takesBoth {
			found = withReference(found, f)
		}
	}
	if t.stored.origin != nil && t.stored.origin.isComplete {
		for _, f := range searchReferences(t) {
			found = withReference(found, f)
		}
	}
	return found
}

// searchReferences looks for them in a generated state, which has none. Check shows one if it rejects an old ID and
// accepts the new. That an input wants the old form shows nothing, so there the name must tell, and it is a note.
func searchReferences(t trial) (found []Finding) {
	rejections := rejectionsOf(t.target, t.program)
	for _, leaf := range value.Strings(t.stored.Inputs, anyText) {
		root := rule.Root(t.declaredRules().Move(leaf.Path))
		mayBeRejected := slices.ContainsFunc(rejections, func(r rejection) bool {
			return len(r.at) == 0 || rule.Root(r.at) == root
		})
		// This saves a Diff for each pair of an input and a type.
		isMendedBy := func(id resource.ID) bool {
			program, err := upgradedProgram(t.with(t.stored.with(leaf.Path, string(id))))
			return err == nil && len(rejectionsOf(t.target, program)) < len(rejections)
		}
		for _, to := range t.moved {
			isNamed := namesType(leaf.Path, to.stored.URN.Type())
			if to.stored.URN == t.stored.URN || !isNamed && (!mayBeRejected || !isMendedBy(to.now)) {
				continue
			}
			f, reaction := compareForms(t, reference{value.Leaf{Path: leaf.Path, Text: string(to.stored.ID)}, to})
			switch {
			case reaction == rejectsOld:
				found = append(found, f)
			case reaction != takesBoth && isNamed:
				f.cause = byGuessedReference
				found = append(found, f)
			}
		}
	}
	return found
}

func anyText(string) bool { return true }

// namesType holds for groupId, groupObjectId and excludedGroups, and the type Group.
func namesType(path rule.Path, token tokens.Type) bool {
	pattern := `(?i)` + regexp.QuoteMeta(string(token.Name())) + `(s|(Object)?Ids?)(\[\*\])?$`
	return regexp.MustCompile(pattern).MatchString(value.Pattern(path))
}

// withReference keeps one finding for a path, and prefers a failure. Its rule must fit every ID that is given there.
func withReference(found findings, f Finding) findings {
	i := slices.IndexFunc(found, f.is)
	if i < 0 {
		return found.with(f)
	}
	found = slices.Clone(found)
	switch {
	case !f.isFailure():
	case !found[i].isFailure():
		found[i] = f
	case found[i].Rule != f.Rule:
		found[i].Rule = ""
	}
	return found
}
