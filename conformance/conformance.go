// Package conformance tests a provider's upgrade in its CI, so that a release can depend on the result. It needs no
// Pulumi CLI and no credentials: it plays the engine in process, and lets no Create, Read, Update or Delete reach
// the provider.
//
// A provider adds one test function, which calls [Test] with the states that older versions wrote.
// Each resource then gets these subtests:
//
//	migrates              migrating gives no error
//	outputs-fit-schema    the migrated outputs have the new schema's types, and nothing is lost
//	check-accepts-inputs  the migrated inputs fit the new schema and pass Check
//	no-replacement        Diff asks for none
//	no-cloud-call         the update, if there is one, changes only state
//	idempotent            a second migration changes nothing
//	secrets-stay-secret   in state, in logs and in errors
//	bare-provider-reads   the provider without the shim reads the result
//	current-untouched     the rules leave alone what the new provider writes
//	references            an input that holds a changed ID works with both its forms
//
// A failure gives the path and the smallest state that shows it. It may suggest rules, which are tried on that
// state only. What the provider does without the shim too, and for a cause other than the upgrade, is a note: it is
// logged, and fails nothing. [Provider.Accepting] makes a known failure a note.
package conformance

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// A Provider is the new version of a provider, with the options that it gives the shim.
type Provider struct{ subject checks.Subject }

// Bridged is a provider behind the Terraform bridge, of any kind.
func Bridged(info tfbridge.ProviderInfo, schema []byte, opts ...shim.Option) Provider {
	return Provider{checks.Bridged(info, schema, opts)}
}

// Native is any other provider, not yet wrapped. Its GetSchema must work.
func Native(server pulumirpc.ResourceProviderServer, opts ...shim.Option) Provider {
	return Provider{checks.Native(server, opts)}
}

// Configured has the provider configured first. By default it is not, since that may need credentials;
// use this if its Check, Diff or upgraders need a configuration, and give one that stays offline.
func (p Provider) Configured(config resource.PropertyMap) Provider {
	p.subject.Config = config.Copy()
	return p
}

// A KnownFailure is one that the provider is released with.
type KnownFailure struct {
	// Type is the resource's, and Check the name of the subtest.
	Type  tokens.Type
	Check string
	// Path is the one that the failure names. If it is empty, any is accepted.
	Path string
	// Reason is logged with the failure. It must not be empty.
	Reason string
}

// Accepting makes known failures notes. One that matches no failure fails the test, since it could hide a later one.
func (p Provider) Accepting(known ...KnownFailure) Provider {
	accepted := slices.Clone(p.subject.Accepted)
	for _, k := range known {
		accepted = append(accepted,
			checks.Acceptance{Type: k.Type, Check: checks.Check(k.Check), Path: k.Path, Reason: k.Reason})
	}
	p.subject.Accepted = accepted
	return p
}

// A Source gives states that an older version wrote.
type Source struct{ load checks.Source }

// Exports reads the output of `pulumi stack export` from the files that match a [filepath.Glob]
// pattern. Encrypted secrets get stand-ins.
func Exports(pattern string) Source { return Source{checks.Exports(pattern)} }

// Recordings reads what providertest's upgrade tests have recorded under a directory, usually
// testdata/recorded: each stack.json or state.json, and each grpc.json that has neither beside it.
// Redacted secrets get stand-ins.
func Recordings(dir string) Source { return Source{checks.Recordings(dir)} }

// A Generator says how [Generated] makes up states.
type Generator struct {
	// Seed picks the values. The same seed gives the same states within one release of stateshim.
	Seed uint64
	// PerType is the number of states for each resource type; 3 by default. The first sets every property,
	// and the second only the required ones.
	PerType int
	// SchemaVersions has the upstream schema version of each type in the old provider, which a Pulumi
	// schema does not tell. A type that is not listed is labelled current, so its upgraders do not run.
	SchemaVersions map[tokens.Type]int
	// Adjust may correct a state, for an upgrader that parses values. An input that it sets counts as one that
	// the old version accepted.
	Adjust func(tokens.Type, *migrate.State)
}

// Generated makes up states that fit the old version's Pulumi schema. A made-up value may be one that
// the provider never accepted, so a fault that the bare provider shares is a note, unless the upgrade
// explains it.
func Generated(oldSchema []byte, g Generator) Source {
	return Source{checks.Generated(oldSchema, checks.Generator(g))}
}

// Test runs every check on every resource of the provider in the sources. It ends by logging the
// resource types that have upgraders or rules but no tested state.
func Test(t *testing.T, provider Provider, sources ...Source) {
	t.Helper()
	loaders := make([]checks.Source, len(sources))
	for i, source := range sources {
		loaders[i] = source.load
	}
	report, err := checks.Run(t.Context(), provider.subject, loaders...)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range report.Resources {
		t.Run(r.Name, func(t *testing.T) {
			for _, check := range checks.Checks {
				t.Run(string(check), func(t *testing.T) { show(t, r, check) })
			}
		})
	}
	for _, unmatched := range report.Unmatched {
		t.Errorf("the accepted failure %s does not occur; remove it", unmatched)
	}
	t.Log(report.Summary())
}

func show(t *testing.T, r checks.Result, check checks.Check) {
	t.Helper()
	for _, note := range r.Notes {
		if note.Check == check {
			t.Log(note)
		}
	}
	for _, failure := range r.Failures {
		if failure.Check == check {
			t.Error(failure)
		}
	}
	if reason := r.Skipped[check]; reason != "" && !t.Failed() {
		t.Skip(reason)
	}
}
