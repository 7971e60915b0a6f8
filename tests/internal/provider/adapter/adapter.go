// Package adapter serves one description of a provider through either Terraform SDK.
package adapter

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// An Object holds attributes by their upstream names, and leaves out absent ones. A state has its ID under "id".
type Object = map[string]any

// A Provider is what one SDK serves. A muxed provider is two of them.
type Provider struct {
	Name string
	// Settings may be strings, and blocks of strings.
	Settings Attributes
	// Configure, if set, returns the client that upgraders get.
	Configure func(settings Object) (client any, err error)
	Resources []Resource
}

// A Resource is a type and what it does.
//
// Create, Read and Update return the new state. A state together with an error is a partial failure. SDKv2 keeps the
// value of an attribute that the state leaves out, and the Plugin Framework makes it null.
type Resource struct {
	Name       string
	Attributes Attributes
	Version    int
	// Upgraders are in order, and the last one reaches Version.
	Upgraders []Upgrader

	Create func(planned Object) (Object, error)
	// Read returns nil if the object is gone.
	Read func(state Object) (Object, error)
	// Update is nil for a type that has none.
	Update func(state, planned Object) (Object, error)
	Delete func(state Object) error
	// Plan, if set, may refuse a change. SDKv2 gives it its own values, with zeros for absent ones.
	Plan       func(state, planned Object) error
	Importable bool

	SDKv2     SDKv2Options
	Framework FrameworkOptions
}

// SDKv2Options are what only SDKv2 can express.
type SDKv2Options struct {
	// Timeouts gives state a __meta even at schema version 0.
	Timeouts bool
	// KeepsZeros takes only the empty string for an absent value, and not every zero.
	KeepsZeros bool
	// Edit, if set, has the last word.
	Edit func(*schema.Resource)
}

// FrameworkOptions are what only the Plugin Framework can express.
type FrameworkOptions struct {
	// Private keeps private state, without which Read and Update fail.
	Private bool
	// MutableID leaves the ID unknown in the plan of an update.
	MutableID bool
	// Verbatim keeps the values that a new state leaves out, and gives upgraders the stored JSON. So nothing is
	// converted, which would lose the type of a dynamic value.
	Verbatim bool
	// Wrap, if set, adds methods to the resource.
	Wrap func(*FrameworkResource) resource.Resource
}

// An Upgrader edits raw state from one schema version to the next.
type Upgrader struct {
	From    int
	Prior   Attributes
	Upgrade func(state Object, client any) error
}
