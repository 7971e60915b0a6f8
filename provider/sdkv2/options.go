package sdkv2

import (
	"time"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// An Option configures the shim. Those of package shim are the same type.
type Option = shim.Option

// WithRules adds rules written in Go. Several sets apply in the order given.
func WithRules(set migrate.Set) Option { return shim.WithRules(set) }

// WithRuleFile adds the rules of a rule file, such as one from go:embed.
func WithRuleFile(data []byte) Option { return shim.WithRuleFile(data) }

// WithVersionUpdates also stores a schema version that moved while nothing visible changed.
func WithVersionUpdates() Option { return shim.WithVersionUpdates() }

// WithTimeout limits each run of a Go rule or of the upgraders. The default is two minutes.
func WithTimeout(timeout time.Duration) Option { return shim.WithTimeout(timeout) }
