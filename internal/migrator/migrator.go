// Package migrator works out how a provider is to see one stored resource. It knows no gRPC. The RPC layer, the
// planner and the conformance kit all call it.
//
// A [Migration] is a value. Each stage takes one and returns the next, and changes no map that it is given. To follow
// the main path, read [Prepare] and then [Decide].
package migrator

import (
	"context"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// Options are how a migrator works.
type Options struct {
	// Upgrader runs the migrations that the provider has in code. Nil means that it has none.
	Upgrader Upgrader
	// VersionUpdates stores a schema version that moved with nothing visible.
	VersionUpdates bool
	// Timeout limits each run of code that others wrote.
	Timeout time.Duration
}

// A Migrator migrates for one provider process.
type Migrator struct {
	Options
	process *operation.Process
}

// New makes the migrator of a process.
func New(process *operation.Process, options Options) Migrator {
	if options.Upgrader == nil {
		options.Upgrader = None{}
	}
	return Migrator{options, process}
}

// A Resource is what a call says of one resource. The call leaves out what it lacks.
type Resource struct {
	URN resource.URN
	ID  string
	// Inputs and Outputs are the stored ones, and News the inputs that the resource is to have.
	Inputs, Outputs, News resource.PropertyMap
	IgnoreChanges         []string
}

// State is the stored part of the resource.
func (r Resource) State() migrate.State {
	return migrate.State{ID: resource.ID(r.ID), Inputs: r.Inputs, Outputs: r.Outputs}
}

// Plain is the resource without its secret marks.
func (r Resource) Plain() Resource {
	r.Inputs = plain(r.Inputs)
	r.Outputs = plain(r.Outputs)
	r.News = plain(r.News)
	return r
}

func plain(m resource.PropertyMap) resource.PropertyMap {
	if m.ContainsSecrets() {
		return value.Plain(m)
	}
	return m
}

// Begin makes the migration on which no stage has run yet.
func (mg Migrator) Begin(given Resource, provider Provider) Migration {
	s := &subject{Migrator: mg, Given: given, provider: provider, operation: mg.process.Operation()}
	if given.URN.IsValid() {
		s.entry = mg.process.Rules.Load().Lookup(given.URN.Type())
	}
	s.noted = s.operation.Record(given.URN).Step

	m := Migration{subject: s, Now: given, inputRules: s.entry.Rules}
	m.Now.URN = s.entry.URN(given.URN)
	return m
}

// Config runs the config rules. urn is that of the provider resource, if the call has one.
func (mg Migrator) Config(ctx context.Context, urn resource.URN, config resource.PropertyMap) (rule.Result, error) {
	m := mg.Begin(Resource{URN: urn, Inputs: config}, nil)
	rules := mg.process.Rules.Load().Config
	result, err := contain(ctx, m.subject, rules.HasFunc(), func(context.Context) (rule.Result, error) {
		return rules.ApplyConfig(config)
	})
	m.warn(ctx, result.Warnings)
	return result, m.Fail(err)
}
