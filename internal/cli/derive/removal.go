package derive

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/textfile"
)

// codeName matches what is a name and not just a word: it is quoted, or has several parts.
var codeName = regexp.MustCompile("[`'\"](\\w+)[`'\"]|(\\w+[_A-Z]\\w+)")

// explainRemoval drops a property, unless there is a sign that a new one has taken over its value.
func (g *graph) explainRemoval(name string, old, new object, explained map[string]Verdict) change {
	was, path := old.properties[name], rule.Path{name}
	have := pschema.TypeOf(g.old, was.TypeSpec)
	guess := func(to rule.Path, want, evidence string) change {
		explained[string(rule.Root(to))] = Guess
		return change{
			kind: renamed, verdict: Guess, was: path, at: path, to: to, have: have, want: want,
			what: "was removed, and may now be " + to.String(), evidence: evidence + "; if they are unrelated, `drop` it",
		}
	}
	drop := change{kind: removed, verdict: Certain, was: path, at: path, what: "was removed"}

	mentioned := map[string]bool{}
	for _, match := range codeName.FindAllStringSubmatch(was.DeprecationMessage, -1) {
		mentioned[spelling(match[1]+match[2])] = true
	}
	words := strings.Split(bridgestate.Snake(name), "_")
	var sameText, sameWord []string
	// An object with thousands of properties gone would take their square to search.
	const mostSearched = 1000
	if len(new.properties) > mostSearched {
		return drop
	}
	for _, other := range slices.Sorted(maps.Keys(new.properties)) {
		now := new.properties[other]
		want := pschema.TypeOf(g.new, now.TypeSpec)
		_, had := old.properties[other]
		switch had = had || explained[other] == Certain; {
		case mentioned[spelling(other)] && had:
			drop.what = fmt.Sprintf("was removed; its deprecation notice points to %s, which the old schema had too", other)
			continue
		case mentioned[spelling(other)]:
			return guess(rule.Path{other}, want, "its deprecation notice names that property")
		case had:
			continue
		}
		if _, inner, isObject := pschema.Referenced(g.new, now.TypeSpec); isObject {
			for _, field := range slices.Sorted(maps.Keys(inner.Properties)) {
				if spelling(other+field) == spelling(name) || field == name {
					return guess(rule.Path{other, field}, have, "the new object has a property of that name")
				}
			}
		}
		if want != have || explained[other] != "" {
			continue
		}
		if was.Description != "" && was.Description == now.Description {
			sameText = append(sameText, other)
		}
		if strings.HasSuffix("_"+bridgestate.Snake(other), "_"+words[len(words)-1]) {
			sameWord = append(sameWord, other)
		}
	}
	switch {
	case drop.what != "was removed":
	case len(sameText) > 0:
		return guess(rule.Path{textfile.Nearest(name, slices.Values(sameText))}, have, "that one is new, with the same type and description")
	case len(sameWord) > 0:
		return guess(rule.Path{textfile.Nearest(name, slices.Values(sameWord))}, have, "that one is new, with the same type and a like name")
	}
	return drop
}
