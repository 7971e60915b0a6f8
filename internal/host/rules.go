package host

import (
	"fmt"

	"github.com/blang/semver"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// A RuleFile is a rule set, and the provider versions that it is for.
type RuleFile struct {
	name  string
	set   migrate.Set
	since semver.Version
}

// NewRuleFile refuses a set that does not say which versions it covers.
func NewRuleFile(name string, set migrate.Set) (RuleFile, error) {
	since, err := semver.ParseTolerant(set.Since)
	if set.Provider == "" || err != nil {
		return RuleFile{}, fmt.Errorf("%s does not say which provider versions it is for, "+
			"and an older binary must never get migrated state; "+
			"add a line such as `provider: {name: acme, since: 2.0.0}`", name)
	}
	return RuleFile{name, set, since}, nil
}

func (f RuleFile) covers(version semver.Version) bool {
	return version.GTE(f.since) && !ruleset.Ended(f.set, version.String())
}

// mayCover takes a version that is not known for one that the file covers.
func (f RuleFile) mayCover(name, version string) bool {
	parsed, err := semver.ParseTolerant(version)
	return name == f.set.Provider && (err != nil || f.covers(parsed))
}

func (f RuleFile) lacksPlugin() (problem, fix string) {
	problem = fmt.Sprintf("%s is for %s %s and later, and no such plugin is installed", f.name, f.set.Provider, f.since)
	return problem, fmt.Sprintf("`pulumi plugin install resource %s VERSION`", f.set.Provider)
}

// For gives the file's rules, and says whether they are for a version of a package.
func (f RuleFile) For(name string, version semver.Version) (set migrate.Set, covers bool) {
	return f.set, f.set.Provider == name && f.covers(version)
}
