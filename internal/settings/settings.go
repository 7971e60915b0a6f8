// Package settings holds what the shim's options set, so that stateshim's own commands can set more
// than the public options offer.
package settings

import (
	"context"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/catalog"
	"github.com/stateshim/stateshim/internal/guard"
	"github.com/stateshim/stateshim/migrate"
)

// Settings configure one shim.
type Settings struct {
	Sets []migrate.Set
	// Err is a mistake that an option found.
	Err error
	// Verify checks the merged rules at start-up.
	Verify         func(*catalog.Catalog) error
	Upgrader       Upgrader
	VersionUpdates bool
	Timeout        time.Duration
	// Guard is shared by the shims whose delete guards see each other's resources, as far as they have
	// the same GuardScope and config.
	Guard      *guard.Group
	GuardScope string
	// Probe stands in for an Upgrader where the provider is a released binary.
	Probe Probe
	// Log takes the shim's messages in place of the engine.
	Log func(severity diag.Severity, urn resource.URN, message string)

	catalog *catalog.Catalog
}

// Catalog validates and merges the rules, once.
func (s *Settings) Catalog() (*catalog.Catalog, error) {
	if s.Err == nil && s.catalog == nil {
		if s.catalog, s.Err = catalog.New(s.Sets...); s.Err == nil && s.Verify != nil {
			s.Err = s.Verify(s.catalog)
		}
	}
	return s.catalog, s.Err
}

// Upgrader has the methods of shim.Upgrader.
type Upgrader interface {
	SchemaVersion(t tokens.Type) (version int, ok bool)
	Reshape(t tokens.Type, inputs resource.PropertyMap) []migrate.Rule
	Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error)
}

// A Glancer is an Upgrader that can tell most current state at once, without running others' code. That
// saves the goroutine and the timer that guard against an upgrader that hangs.
type Glancer interface {
	Glance(t tokens.Type, state migrate.State) (id resource.ID, current bool)
}

// A HookReporter is an Upgrader that knows which types have hooks, which can move values with no new
// schema version.
type HookReporter interface {
	HasHooks(t tokens.Type) bool
}

// A Probe learns about a released binary's upgraders without reaching the cloud.
type Probe interface {
	// SchemaVersion is the version that current state of a resource's type has, if it can be found out.
	SchemaVersion(ctx context.Context, urn resource.URN) (version int, ok bool)
	// Stale reports whether the provider would store other outputs for a resource that has no diff.
	Stale(ctx context.Context, req *pulumirpc.DiffRequest) bool
}

// LinkedHeader, in the answer to Configure, tells `stateshim run` that the provider migrates by itself.
const LinkedHeader = "stateshim-linked"

// A Reporter shows a message on the resource being upgraded, with its secrets redacted.
type Reporter func(severity diag.Severity, message string)

type reporterKey struct{}

// WithReporter gives an upgrader its way to the user.
func WithReporter(ctx context.Context, report Reporter) context.Context {
	return context.WithValue(ctx, reporterKey{}, report)
}

// Report shows a message, if ctx came from the shim.
func Report(ctx context.Context, severity diag.Severity, message string) {
	if report, ok := ctx.Value(reporterKey{}).(Reporter); ok {
		report(severity, message)
	}
}
