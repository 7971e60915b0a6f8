// Package migrate is `stateshim migrate`. It applies declared rules to a stack export, with no provider at hand.
package migrate

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/migrate"
)

const providerPrefix = "pulumi:providers:"

// A Migrator holds valid rules.
type Migrator struct {
	set     migrate.Set
	catalog *ruleset.Index
	// provider is the type that the config rules apply to.
	provider tokens.Type
}

// New validates the rules. Config rules belong to set.Provider, or else to the package of the set's
// type tokens; if that leaves a doubt, it is an error.
func New(set migrate.Set) (*Migrator, error) {
	c, err := ruleset.New(set)
	if err != nil {
		return nil, err
	}
	packages := []string{set.Provider}
	if set.Provider == "" {
		packages = nil
		for token := range set.Resources {
			if name, _, _ := strings.Cut(string(token), ":"); !slices.Contains(packages, name) {
				packages = append(packages, name)
			}
		}
	}
	m := &Migrator{set: set, catalog: c}
	if len(set.Config) > 0 {
		if len(packages) != 1 {
			return nil, errors.New(
				"cannot tell which provider the `config` rules are for; add `provider: {name: NAME}`")
		}
		m.provider = tokens.Type(providerPrefix + packages[0])
	}
	return m, nil
}

// Migrate edits e in place. A resource that cannot be migrated stays as it was, and the report says
// why. step is called, concurrently, once for each resource.
func (m *Migrator) Migrate(e *export.Export, step func()) Report {
	outcomes := make([]Outcome, len(e.Resources))
	past := m.pastUntil(e)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(outcomes)); i = next.Add(1) - 1 {
				outcomes[i] = m.outcome(e.Resources[i], past[e.Resources[i]])
				step()
			}
		})
	}
	workers.Wait()
	return newReport(outcomes, len(e.Pending))
}
