package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/migrate"
)

// RuleFiles gives the text of the repairs as a rule file, for each provider by its name.
func (r Report) RuleFiles() (map[string]string, error) {
	byProvider := map[string][]Repair{}
	for _, stack := range r.Stacks {
		if len(stack.unsavable) > 0 {
			f := stack.unsavable[0]
			return nil, fmt.Errorf("no rule file can do what this upgrade does to %s, because %s; leave out --save-rules",
				describe(f.URN), f.What)
		}
		for _, repair := range stack.Repairs {
			name := string(repair.Type.Package())
			byProvider[name] = append(byProvider[name], repair)
		}
	}
	files := map[string]string{}
	for name, repairs := range byProvider {
		files[name] = ruleFile(name, repairs)
		if _, err := migrate.Parse("the rules that were found", []byte(files[name])); err != nil {
			return nil, fmt.Errorf("no rule file can do what this upgrade does, because resources need different rules: %w", err)
		}
	}
	return files, nil
}

func ruleFile(provider string, repairs []Repair) string {
	var text strings.Builder
	since, _ := semver.ParseTolerant(repairs[0].since) // an unpinned provider's version is not known
	fmt.Fprintf(&text, "version: 1\nprovider: {name: %s, since: %s}\nresources:\n", ruletext.Quote(provider), since)
	byType := map[tokens.Type][][]Repair{}
	for i, r := range repairs {
		if i == 0 || r.URN != repairs[i-1].URN {
			byType[r.Type] = append(byType[r.Type], nil)
		}
		chain := &byType[r.Type][len(byType[r.Type])-1]
		*chain = append(*chain, r)
	}
	for _, token := range slices.Sorted(maps.Keys(byType)) {
		fmt.Fprintf(&text, "  %s:\n    rules:\n", ruletext.Quote(string(token)))
		for _, r := range plan.Merge(byType[token], func(a, b Repair) bool { return a.Rule == b.Rule }) {
			if r.Assumed {
				fmt.Fprintf(&text, "      - %s # assumed\n", r.Rule)
			} else {
				fmt.Fprintf(&text, "      - %s\n", r.Rule)
			}
		}
	}
	return text.String()
}
