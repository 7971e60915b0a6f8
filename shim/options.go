package shim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
)

// An Option configures the shim.
type Option func(*settings.Settings)

// WithRules adds rules. Several sets apply in the order given.
func WithRules(set migrate.Set) Option {
	return func(s *settings.Settings) { s.Sets = append(s.Sets, set) }
}

// WithRuleFile adds the rules of a rule file, such as one from go:embed.
func WithRuleFile(data []byte) Option {
	return func(s *settings.Settings) {
		set, err := migrate.Parse("rule file", data)
		s.Sets, s.Err = append(s.Sets, set), errors.Join(s.Err, err)
		s.Parsed++
	}
}

// WithUpgrader adds migrations that the provider has in code. Several run in the order given, and before
// upstream's own upgraders in a bridged provider.
func WithUpgrader(upgrader Upgrader) Option {
	return func(s *settings.Settings) {
		if upgrader != nil {
			s.Added = migrator.Both(s.Added, added{upgrader: upgrader})
		}
	}
}

// WithVersionUpdates also stores a schema version that moved while nothing visible changed. Each such
// resource then shows one update, and its upgraders never run again.
func WithVersionUpdates() Option { return func(s *settings.Settings) { s.VersionUpdates = true } }

// WithTimeout limits each run of a Go rule or of the upgraders. The default is two minutes.
func WithTimeout(timeout time.Duration) Option {
	return func(s *settings.Settings) {
		s.Timeout = timeout
		if timeout <= 0 {
			s.Err = errors.Join(s.Err, fmt.Errorf("the timeout is %v; it must be positive", timeout))
		}
	}
}

// An Upgrader runs the migrations that a provider has in code, after the declared rules. It sees no
// secret marks, must not change the maps that it is given, and is called concurrently. Upgrade can
// call [Logf], and return an [ErrorWithFix].
type Upgrader interface {
	// SchemaVersion is the version that current state of a type has, if the type has versions.
	SchemaVersion(t tokens.Type) (version int, ok bool)
	// Reshape returns the rules that would give inputs the names and shapes of the current schema,
	// as far as that schema alone can tell.
	Reshape(t tokens.Type, inputs resource.PropertyMap) []migrate.Rule
	// Upgrade returns a resource's present ID and, unless they are current already, its upgraded
	// outputs. state is what the rules made of stored. Inputs in the result are not used.
	Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error)
}

// added gives an [Upgrader] the methods that the migration layer calls.
type added struct {
	migrator.None
	upgrader Upgrader
}

func (a added) SchemaVersion(_ context.Context, urn resource.URN, _ migrate.State) (int, bool) {
	return a.upgrader.SchemaVersion(urn.Type())
}

func (a added) Reshape(t tokens.Type, inputs resource.PropertyMap) []migrate.Rule {
	return a.upgrader.Reshape(t, inputs)
}

func (a added) Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error) {
	return a.upgrader.Upgrade(ctx, urn, stored, state)
}
