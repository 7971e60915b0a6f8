package upgrade

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/migrate"
)

// newFile makes a path absolute, and refuses a file that exists: it may hold rules that a person wrote.
func newFile(path string) (string, error) {
	if path == "" || path == "-" {
		return path, nil
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("--save-rules does not overwrite %s; choose a new file", path)
	}
	return filepath.Abs(path)
}

// saveRules writes the repairs. A rule file is for one provider, so with several each name goes into a file's.
func saveRules(cmd *cobra.Command, path string, report Report) error {
	byProvider := map[string][]Repair{}
	for _, stack := range report.Stacks {
		if len(stack.unsavable) > 0 {
			f := stack.unsavable[0]
			return fmt.Errorf("no rule file can do what this upgrade does to %s, because %s; leave out --save-rules",
				describe(f.URN), f.What)
		}
		for _, r := range stack.Repairs {
			name := string(r.Type.Package())
			byProvider[name] = append(byProvider[name], r)
		}
	}
	if len(byProvider) == 0 {
		cmd.PrintErrln("No rule was found, so none was saved.")
	}
	for _, name := range slices.Sorted(maps.Keys(byProvider)) {
		text, file := ruleFile(name, byProvider[name]), path
		if _, err := migrate.Parse("the rules that were found", []byte(text)); err != nil {
			return fmt.Errorf("no rule file can do what this upgrade does, because resources need different rules: %w", err)
		}
		if path == "-" {
			fmt.Fprint(cmd.OutOrStdout(), "---\n"+text)
			continue
		}
		if extension := filepath.Ext(path); len(byProvider) > 1 {
			file = strings.TrimSuffix(path, extension) + "." + name + extension
		}
		out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, err = out.WriteString(text)
			err = errors.Join(err, out.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot save the rules: %w", err)
		}
		cmd.PrintErrf("Saved the rules for %s in %s.\n", name, file)
	}
	return nil
}

func ruleFile(provider string, repairs []Repair) string {
	var text strings.Builder
	// An unpinned provider's version is not known.
	since, _ := semver.ParseTolerant(repairs[0].provider.To)
	fmt.Fprintf(&text, "version: 1\nprovider: {name: %s, since: %s}\nresources:\n", ruletext.Quote(provider), since)
	byType := map[tokens.Type][]Repair{}
	for _, r := range repairs {
		byType[r.Type] = append(byType[r.Type], r)
	}
	for _, token := range slices.Sorted(maps.Keys(byType)) {
		fmt.Fprintf(&text, "  %s:\n    rules:\n", ruletext.Quote(string(token)))
		for _, r := range merged(byType[token]) {
			if r.Assumed {
				fmt.Fprintf(&text, "      - %s # assumed\n", r.Rule)
			} else {
				fmt.Fprintf(&text, "      - %s\n", r.Rule)
			}
		}
	}
	return text.String()
}

// merged lists each rule once. One that only some resources have follows the rule before it there.
func merged(repairs []Repair) (all []Repair) {
	var urn resource.URN
	next := 0
	for _, r := range repairs {
		if r.URN != urn {
			urn, next = r.URN, 0
		}
		at := slices.IndexFunc(all, func(have Repair) bool { return have.Rule == r.Rule })
		if at < 0 {
			all, at = slices.Insert(all, next, r), next
		}
		next = max(next, at+1)
	}
	return all
}
