package ruleset

import (
	"github.com/blang/semver"

	"github.com/stateshim/stateshim/migrate"
)

// Ended reports whether a provider version is at or past a set's Until. One that cannot be parsed is not.
func Ended(set migrate.Set, version string) bool {
	until, err := semver.ParseTolerant(set.Until)
	if err != nil {
		return false
	}
	parsed, err := semver.ParseTolerant(version)
	return err == nil && parsed.GTE(until)
}
