// Package settings holds what the shim's options set, so that stateshim's own commands can set more
// than the public options offer.
package settings

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// Settings configure one shim.
type Settings struct {
	layer.Options
	// Added is what shim.WithUpgrader gave. It runs before Options.Upgrader, which is the provider's own.
	Added migrator.Upgrader

	Sets []migrate.Set
	// Name is the plugin's, if known.
	Name string
	// Version is the provider's, if known. Sets that end at or before it are left out.
	Version string
	// Parsed counts the sets that came from rule files, and so are valid on their own.
	Parsed int
	// Verify checks the merged rules at start-up.
	Verify func(*ruleset.Index) error
	// Err is a mistake that an option found.
	Err error

	// Process is set where a command puts the shim in front of a binary. It has the rules already.
	Process *operation.Process
	// InPlaceOfGuard, if set, makes the top layer.
	InPlaceOfGuard func(*layer.Layer) pulumirpc.ResourceProviderServer
	// Observe gets every event, and Log takes the messages in place of the engine.
	Observe func(resource.URN, operation.Event)
	Log     func(severity diag.Severity, urn resource.URN, message string)

	// packageName and packageVersion are what the provider has been parameterized as.
	packageName, packageVersion string
	rules                       *ruleset.Index
}

// Parameterized returns the settings for a provider that has become another package. That package's version decides
// which of its sets have ended. Verify is left out, since it knows only the provider's own schema.
func (s Settings) Parameterized(name, version string) *Settings {
	s.packageName, s.packageVersion, s.rules, s.Verify = name, version, nil, nil
	return &s
}

func (s *Settings) hasEnded(set migrate.Set) bool {
	if s.packageName != "" && set.Provider == s.packageName {
		return ruleset.Ended(set, s.packageVersion)
	}
	return ruleset.Ended(set, s.Version)
}

// isForAnother reports whether a set names neither the plugin nor the package that it has become.
func (s *Settings) isForAnother(set migrate.Set) bool {
	return s.Name != "" && s.packageName != "" && !slices.Contains([]string{"", s.Name, s.packageName}, set.Provider)
}

// Rules validates and merges the rule sets, once.
func (s *Settings) Rules() (*ruleset.Index, error) {
	sets := slices.DeleteFunc(slices.Clone(s.Sets), s.hasEnded)
	for i, set := range sets {
		if s.isForAnother(set) {
			sets[i].Config = nil // its other rules name their package in each type
		}
	}
	switch {
	case s.Err != nil || s.rules != nil:
		return s.rules, s.Err
	case len(sets) == 1 && s.Parsed == len(s.Sets):
		s.rules = ruleset.Of(sets[0])
	default:
		s.rules, s.Err = ruleset.New(sets...)
	}
	if s.Err == nil && s.Verify != nil {
		s.Err = s.Verify(s.rules)
	}
	return s.rules, s.Err
}

// Upgraders combines the added upgrader and the provider's own into one.
func (s *Settings) Upgraders() migrator.Upgrader {
	if all := migrator.Both(s.Added, s.Upgrader); all != nil {
		return all
	}
	return migrator.None{}
}
