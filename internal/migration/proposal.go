package migration

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// A Proposal is one resource, and a way to migrate it.
type Proposal struct {
	// Check and Diff are the engine's requests. The new inputs of Diff are not used.
	Check *pulumirpc.CheckRequest
	Diff  *pulumirpc.DiffRequest
	// Rules run after the declared ones.
	Rules rule.Chain
	// Describe, if set, gives a delta to outputs that the rules leave without one.
	Describe func(outputs resource.PropertyMap) resource.PropertyMap
	// Take, if set, goes into the outputs after that.
	Take *Take
	// AsStored leaves out all rules and upgraders, as plain Pulumi would.
	AsStored bool
	// RulesOnly ends the trial before its Check. It then has only what the rules make of the state.
	RulesOnly bool
	// Cloud is shared by the proposals for one resource, so that it is read once at most.
	Cloud *Cloud
}

// A Take is the part of a read that is to be stored.
type Take struct {
	// Read has the ID to store, if it has one.
	Read migrate.State
	// Paths has no wildcards. With Whole it is not used.
	Paths []rule.Path
	Whole bool
}

// Into returns outputs with the values of the take. A nil take has none.
func (t *Take) Into(outputs resource.PropertyMap) resource.PropertyMap {
	switch {
	case t == nil:
		return outputs
	case t.Whole:
		return t.Read.Outputs
	}
	return rule.Graft(outputs, t.Read.Outputs, t.Paths)
}

// A Cloud is what a read of one resource has shown. The zero value allows that read.
type Cloud struct {
	Forbidden bool
	made      bool
	resp      *pulumirpc.ReadResponse
}

// Forget allows another read.
func (c *Cloud) Forget() { *c = Cloud{Forbidden: c.Forbidden} }

// ErrNoObject means that a read has found nothing.
var ErrNoObject = errors.New("its object no longer exists")

// ErrNoRead means that the provider has no such call.
var ErrNoRead = errors.New("it must be read, and its provider cannot read")
