package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A Result is what the checks found for one resource.
type Result struct {
	Name            string
	Failures, Notes []*Finding
	Skipped         map[Check]string
}

// A Report is the outcome of a run.
type Report struct {
	Resources []Result
	// Unmatched lists the acceptances that no failure needed.
	Unmatched []Acceptance
	// Untested says, for each type that has upgraders or rules, which of the two no state has exercised.
	Untested map[tokens.Type][]string
	// Unanswered lists the types on whose every state the provider fails, for a cause that makes it a note.
	Unanswered []tokens.Type
	// Warnings name the parts of the set-up that had no effect.
	Warnings []string
}

// Summary is for the end of the test's log.
func (r Report) Summary() string {
	var failures, notes int
	for _, result := range r.Resources {
		failures += len(result.Failures)
		notes += len(result.Notes)
	}
	summary := fmt.Sprintf("checked %d resources (failures: %d, notes: %d); ", len(r.Resources), failures, notes)
	if len(r.Untested) == 0 {
		summary += "every type that has upgraders or rules has a tested state"
	} else {
		summary += "these types have upgraders or rules, but no tested state that needs them:"
	}
	for _, token := range slices.Sorted(maps.Keys(r.Untested)) {
		summary += fmt.Sprintf("\n  %s (%s)", token, strings.Join(r.Untested[token], ", "))
	}
	if len(r.Unanswered) > 0 {
		summary += "\nthe provider fails on every state of these types, so their later checks did not run:"
	}
	for _, token := range r.Unanswered {
		summary += "\n  " + string(token)
	}
	for _, warning := range r.Warnings {
		summary += "\nwarning: " + warning
	}
	return summary
}
