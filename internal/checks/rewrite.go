package checks

import (
	"regexp"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// confirmedRewrite is the rule that gives a reference the new form of an ID. It is empty unless the rule also fits
// a second resource of that type, with another ID and other values.
func (t *trial) confirmedRewrite(r reference, path string) string {
	rewrite, exists := rewriteRule(path, string(r.to.ID), string(r.to.now))
	if !exists {
		return ""
	}
	text := ruletext.Item(rewrite)
	second, _ := t.moveID(r.to.varied(func(other Stored) bool {
		_, changes := t.moveID(other)
		return changes
	}))
	if second.ID == r.to.ID || t.showsSecret(text) {
		return ""
	}
	fixed := t.withRules(t.urn.Type(), rule.Chain{rewrite})
	if fixed == nil {
		return ""
	}
	other := reference{value.Leaf{Path: r.Path, Text: string(second.ID)}, second}
	for _, r := range []reference{r, other} {
		if _, _, differs, err := fixed.newTrial(t.stored, nil).holding(r).bothForms(r); err != nil || differs != nil {
			return ""
		}
	}
	return text
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// rewriteRule generalizes from one changed ID. There is none unless the new one holds the old.
func rewriteRule(path, old, now string) (r rule.Rule, exists bool) {
	before, after, holds := strings.Cut(now, old)
	match, group := "("+strings.Repeat("[^/]*/", strings.Count(old, "/"))+"[^/]+)", "$1"
	if uuid.MatchString(old) {
		match = "([0-9a-f-]{36})"
	}
	if after != "" {
		group = "${1}"
	}
	// A pattern that also matched the new ID would rewrite it again.
	if !holds || regexp.MustCompile("^"+match+"$").MatchString(now) {
		return r, false
	}
	escape := strings.NewReplacer("$", "$$").Replace
	r = rule.Handle[rule.Rule](migrate.Rewrite(path, match, escape(before)+group+escape(after))).Open()
	return r, r.Err == nil
}
