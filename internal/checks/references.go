package checks

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/value"
)

// A movedID is a resource whose ID the upgrade changes.
type movedID struct {
	Stored
	now resource.ID
}

// A reference is an input that holds the old ID of such a resource.
type reference struct {
	value.Leaf
	to movedID
}

func (t *trial) references(moved map[string][]movedID) []reference {
	var found []reference
	for _, leaf := range value.Strings(t.stored.Inputs, func(text string) bool { return moved[text] != nil }) {
		for _, to := range moved[leaf.Text] {
			found = append(found, reference{leaf, to})
		}
	}
	return found
}

// checkReferences plays the runs in which the shim has not seen the other resource change: under
// --target, with another provider, or after a refresh.
func (t *trial) checkReferences(references []reference) {
	for _, r := range references {
		for _, leaf := range value.Strings(t.program, func(text string) bool { return text == r.Text }) {
			withNewID := rule.Edit(t.program, []rule.Assignment{{Path: leaf.Path, Value: resource.NewProperty(string(r.to.now))}})
			alone := t.newProcess()
			checked, newRejected := t.check(alone, t.stored.Inputs, withNewID)
			// Rejected here but accepted after the other resource means that the shim had to translate it.
			_, oldRejected := t.check(t.newProcess(), t.stored.Inputs, t.program)
			translated := oldRejected != "" && value.Equal(value.Get(t.result.Inputs, leaf.Path), resource.NewProperty(string(r.to.now)))
			consequence := "is rejected by Check"
			if !translated {
				// An input that takes either may be fed from another output with the same value.
				sameValue := value.Strings(r.to.Outputs, func(text string) bool { return text == r.Text })
				diff, err := t.diff(alone, t.stored.State, checked)
				if newRejected != "" || len(sameValue) > 1 || err == nil && len(rpc.ReplacingKeys(diff)) == 0 {
					continue
				}
				consequence = "causes a replacement"
			}
			t.fail(References, Finding{
				Path: value.Pattern(leaf.Path),
				Problem: fmt.Sprintf("it holds the ID of %q, whose format changes, and %s under --target, with another provider, or after a refresh",
					r.to.URN.Name(), consequence),
				Rule: rewriteRule(value.Pattern(leaf.Path), r.Text, string(r.to.now)),
			})
		}
	}
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// rewriteRule generalizes from one changed ID, as far as the new one holds the old.
func rewriteRule(path, old, now string) string {
	literal := strings.NewReplacer("$", "$$").Replace
	match, to := regexp.QuoteMeta(old), literal(now)
	if before, after, holds := strings.Cut(now, old); holds {
		group := "$1"
		if after != "" {
			group = "${1}"
		}
		general := "(" + strings.Repeat("[^/]*/", strings.Count(old, "/")) + "[^/]+)"
		if uuid.MatchString(old) {
			general = "([0-9a-f-]{36})"
		}
		// A pattern that also matched the new ID would rewrite it again.
		if !regexp.MustCompile("^" + general + "$").MatchString(now) {
			match, to = general, literal(before)+group+literal(after)
		}
	}
	return fmt.Sprintf("rewrite: {path: %s, match: %s, to: %s}", ruletext.Quote(path), ruletext.Quote(match), ruletext.Quote(to))
}
