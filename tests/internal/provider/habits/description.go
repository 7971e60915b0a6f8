// Package habits is a provider made from a description. All its types have the same attributes, and differ
// in habits that real providers have. It can be served on SDKv2, on the Plugin Framework or natively.
//
// No change between its releases alters what a program means, so the cloud after an upgrade must be the
// cloud of a stack that never upgraded.
package habits

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/release"
)

// Name is the provider's package.
const Name = "habits"

// PluginVariable holds a [Plugin] as JSON, for the plugin binary.
const PluginVariable = "HABITS_PLUGIN"

// A Kind is what a provider is written on.
type Kind string

// The kinds.
const (
	SDKv2     Kind = "SDKv2"
	Framework Kind = "Framework"
	Native    Kind = "native"
)

// A Release is a version of the provider.
type Release = release.Version

// The releases.
const (
	Old Release = "1.0.0"
	New Release = "2.0.0"
)

// An IDScheme says what a type's IDs are made of.
type IDScheme string

// The schemes.
const (
	// UniqueID differs for any two objects.
	UniqueID IDScheme = "unique ID"
	// SharedID is the name, which objects in different regions can share.
	SharedID IDScheme = "shared ID"
	// MutableID is the name, which an update changes in place.
	MutableID IDScheme = "mutable ID"
	// NoneID and MissingID are placeholders that all objects of the type have.
	NoneID    IDScheme = "ID none"
	MissingID IDScheme = "missing ID"
)

// A Change is what the new release does to a type. Bridged providers have an upgrader for it, and the
// native one has a rule.
type Change string

// The changes.
const (
	Unchanged Change = "unchanged"
	// RaisesVersion has an upgrader that changes nothing.
	RaisesVersion Change = "raises version"
	// AddsURL adds the output url; see [URL].
	AddsURL Change = "adds url"
	// RenamesEndpoint renames the output endpoint to address.
	RenamesEndpoint Change = "renames endpoint"
	// PrefixesID gives the ID a prefix. The input owner of every type demands that prefix in the new release.
	PrefixesID Change = "prefixes ID"
)

// Visible reports whether a program can tell migrated state from old state.
func (c Change) Visible() bool { return c != Unchanged && c != RaisesVersion }

// A Type is a resource type and its habits.
type Type struct {
	// Name is one lower-case word.
	Name   string
	ID     IDScheme
	Change Change
	// Version is the upstream schema version in the old release.
	Version int
	// Adopts makes Create take over an object that exists, where others fail.
	Adopts bool
	// DeletesFirst asks for delete-before-replace.
	DeletesFirst bool
	// BlanksPassword makes Read return "" for the password.
	BlanksPassword bool
	// RefusesToShrink makes Diff fail for a smaller size.
	RefusesToShrink bool
}

// Token is the type's Pulumi token.
func (t Type) Token() tokens.Type {
	return tokens.Type(Name + ":index/" + t.Name + ":" + strings.ToUpper(t.Name[:1]) + t.Name[1:])
}

// A Provider describes both releases.
type Provider struct {
	Kind  Kind
	Types []Type
}

// A Plugin is one build of a provider. A single binary plays them all, because linking is slow.
type Plugin struct {
	Provider
	Release Release
	// Linked adopts stateshim.
	Linked bool
	Cloud  cloud.Cloud
}

func (p Plugin) backends() []backend {
	all := make([]backend, len(p.Types))
	for i, t := range p.Types {
		all[i] = backend{t, p.Release, p.Cloud}
	}
	return all
}
