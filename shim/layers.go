package shim

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/layer/guard"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
)

// buildLayers builds the layers: engine -> guard -> migration -> secrets adapter -> provider.
func buildLayers(provider pulumirpc.ResourceProviderServer, opts []Option) (pulumirpc.ResourceProviderServer, error) {
	var s settings.Settings
	for _, opt := range opts {
		opt(&s)
	}
	migrating, guarding, err := enabledLayers()
	if err != nil {
		return nil, err
	}
	options := s.Options
	options.Upgrader = s.Upgraders()
	options.Timeout = cmp.Or(s.Timeout, 2*time.Minute)
	options.LegacyDiff = options.LegacyDiff || env.EnableLegacyDiff.Value()

	process := s.Process
	if process == nil { // only `stateshim run` supplies one
		process = &operation.Process{Observe: s.Observe, Log: s.Log}
		if err := useRules(&s, process); err != nil {
			return nil, err
		}
	}
	hasConfigRules := migrating && slices.ContainsFunc(s.Sets, func(set migrate.Set) bool { return len(set.Config) > 0 })
	if hasConfigRules {
		provider = eitherCheckConfig{provider}
	}

	// top is the outermost layer so far. The guard also gets provider, to ask it about state that is
	// already migrated.
	top := provider
	var current guard.Migrator = guard.Unmigrated{}
	if migrating {
		provider = secrets.NewAdapter(provider)
		middle := layer.New(process, provider, options)
		top = middle
		current = middle
		if s.InPlaceOfGuard != nil {
			top = s.InPlaceOfGuard(middle)
			guarding = false
		}
	}
	if guarding {
		top = guard.New(process, top, provider, current)
	}
	top = front{ResourceProviderServer: top, settings: &s, process: process, linked: migrating && s.Process == nil}
	if hasConfigRules {
		top = olderProtocol{knownCalls: top}
	}
	return top, nil
}

func useRules(s *settings.Settings, process *operation.Process) error {
	rules, err := s.Rules()
	if err == nil {
		err = checkRelabels(rules, s.Upgraders())
	}
	if err != nil {
		return fmt.Errorf("stateshim: %w", err)
	}
	process.Rules.Store(rules)
	return nil
}

func enabledLayers() (migrating, guarding bool, err error) {
	migrating, guarding = true, true
	for part := range strings.SplitSeq(os.Getenv("STATESHIM_DISABLE"), ",") {
		switch strings.ToLower(strings.TrimSpace(part)) {
		case "migrate":
			migrating = false
		case "guard":
			guarding = false
		case "":
		default:
			return false, false, fmt.Errorf("STATESHIM_DISABLE has %q; set it to migrate, guard, or migrate,guard",
				part)
		}
	}
	return migrating, guarding, nil
}

// checkRelabels refuses a schemaVersion rule that would have upgraders run twice.
func checkRelabels(rules *ruleset.Index, upgrader migrator.Upgrader) error {
	for token, entry := range rules.Entries {
		if !entry.Rules.NeedsVersion() {
			continue
		}
		urn := resource.NewURN("", "", "", token, "")
		if current, known := upgrader.SchemaVersion(context.Background(), urn, migrate.State{}); known {
			if err := entry.Rules.CheckRelabels(current, nil); err != nil {
				return fmt.Errorf("%s: %w", token, err)
			}
		}
	}
	return nil
}
