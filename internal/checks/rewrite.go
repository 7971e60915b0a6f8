package checks

import (
	"regexp"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/migrate"
)

// suggestRewrite is the rule that gives a reference the new form of an ID. It is empty unless the rule makes both forms
// alike.
func suggestRewrite(t trial, r reference, path string) string {
	rewrite, exists := rewriteRule(path, string(r.to.stored.ID), string(r.to.now))
	if !exists {
		return ""
	}
	fixed, ok := t.withRules(rule.Chain{rewrite})
	if !ok {
		return ""
	}
	text := ruletext.Item(rewrite)
	if forms, err := bothForms(fixed, r); err != nil || forms.path != nil || showsSecret(t, text) {
		return ""
	}
	return text
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// rewriteRule generalizes from one changed ID. There is none unless the new one holds the old.
func rewriteRule(path, old, now string) (r rule.Rule, exists bool) {
	before, after, holds := strings.Cut(now, old)
	match := "(" + strings.Repeat("[^/]*/", strings.Count(old, "/")) + "[^/]+)"
	if uuid.MatchString(old) {
		match = "([0-9a-f-]{36})"
	}
	group := "$1"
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
