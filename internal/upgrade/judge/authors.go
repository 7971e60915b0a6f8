package judge

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// authorsOf says who causes each difference. An output is named only if no input differs.
func authorsOf(diff plan.Diff, outputOnly []resource.PropertyKey) map[resource.PropertyKey]replacement.Author {
	roots := value.Roots(diff.Paths)
	inputs := slices.DeleteFunc(slices.Clone(roots), func(key resource.PropertyKey) bool { return slices.Contains(outputOnly, key) })
	if len(inputs) > 0 {
		roots = inputs
	}
	authors := map[resource.PropertyKey]replacement.Author{}
	for _, key := range roots {
		authors[key] = diff.Sides.AuthorOf(resource.PropertyPath{string(key)})
	}
	return authors
}

func (j *judge) update(s *subject) plan.Updates {
	diff := s.diff(s.Differing)
	authors := authorsOf(diff, s.OutputOnly)
	for key, author := range authors {
		// With no new version, a provider that finds a difference has found drift, or goes by new config.
		if author == replacement.Provider && !j.isUpgrade && len(s.Caused) == 0 && !value.IsNull(s.Migrated.Outputs[key]) {
			authors[key] = replacement.Drift
		}
	}
	return plan.Updates{Diff: diff, ByUpgrade: s.Caused, Authors: authors}
}

// hasUpgrade reports whether any provider's version changes, or any state is stale.
func (sc *scene) hasUpgrade() bool {
	for urn, seen := range sc.Preview.Providers {
		for _, stored := range sc.Stored {
			isPredecessor := stored.URN == urn || providers.IsDefaultProvider(stored.URN) && stored.Type == urn.Type()
			if isPredecessor && seen.Inputs != nil && observed.VersionIn(stored.Values.Inputs) != observed.VersionIn(seen.Inputs) {
				return true
			}
		}
	}
	return slices.ContainsFunc(sc.subjects, (*subject).migrates)
}

// isOrdinary matches a delete or a replacement that the program asks for, in a stack that has no upgrade.
func (j *judge) isOrdinary(s *subject, cause plan.Cause) bool {
	if j.Protect || j.isUpgrade {
		return false
	}
	switch c := cause.(type) {
	case plan.Deleted:
		return !j.renames.mayBeRenamed(s.urn)
	case plan.NotKnownYet:
		return true
	case plan.Replaced:
		asked := slices.Collect(maps.Values(authorsOf(c.Diff, s.outputOnly())))
		isAsked := slices.Contains(asked, replacement.Program) || slices.Contains(asked, replacement.Unknown)
		return c.Why != plan.ByInputs || isAsked || c.OutputOnly && len(c.Behind) > 0
	}
	return false
}

func (s *subject) outputOnly() []resource.PropertyKey {
	if s.Outcome == nil {
		return nil
	}
	return s.OutputOnly
}
