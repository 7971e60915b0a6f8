package operation

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
)

// A Process is one running provider, as its layers and the other providers of its operation know it.
type Process struct {
	// Environment is equal for processes that get the same credentials from their surroundings.
	Environment string
	// Observe, if set, gets every event.
	Observe func(resource.URN, Event)
	// Log, if set, takes the messages in place of the engine.
	Log func(diag.Severity, resource.URN, string)

	// Export, if set, knows the stack's state from before the operation.
	Export Export
	// Rules changes when the provider is parameterized.
	Rules atomic.Pointer[ruleset.Index]
	// Previews means that the provider has said that it takes a previewed Create or Update.
	Previews atomic.Bool

	// registered means that a [Registry] has chosen the operation.
	registered bool
	mu         sync.Mutex
	operation  *Operation
	cancelled  chan struct{}
	judge      Judge
}

// An Export tells what no request does. Only a command in front of the provider has one.
type Export interface {
	// AwaitsRetry reports whether a resource's last update has failed halfway.
	AwaitsRetry(urn resource.URN, id string) bool
	// LeftOutTwin is a resource with the same type, ID and provider that the operation does not look at, if any.
	LeftOutTwin(urn resource.URN, id string) resource.URN
}

// A Judge is one process's delete guard, as any guard of the operation can query it.
type Judge interface {
	// Survivors finds the live resources that may be the same object as doomed, which asker is about to delete.
	Survivors(ctx context.Context, doomed Resource, asker Judge) ([]Survivor, error)
	// Config is the provider's config, without the keys that only identify its binary.
	Config() resource.PropertyMap
	// FillsIn reports whether those keys of its config are the provider's own defaults.
	FillsIn(ctx context.Context, keys []resource.PropertyKey) bool
	// Migrated is a resource's state as the provider sees it; as stored, if it cannot be migrated.
	Migrated(ctx context.Context, r Resource) (inputs, outputs resource.PropertyMap)
}

// A Survivor is a live resource that has a key in common with one that is to be deleted.
type Survivor struct {
	Live
	// Same is false if the provider says that the two are different objects after all.
	Same bool
	// Why says what they have in common.
	Why string
	// Provider is the provider resource that it belongs to, if the engine said.
	Provider resource.URN
}

// SetJudge makes the process's delete guard known to the others.
func (p *Process) SetJudge(judge Judge) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.judge = judge
}

// Judge is the process's delete guard; nil if that is off.
func (p *Process) Judge() Judge {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.judge
}

// Hosted reports whether a command stands in front of the provider, and so sees the operation's other providers.
func (p *Process) Hosted() bool { return p.registered }

// Operation is the one that the process serves now.
func (p *Process) Operation() *Operation {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.operation == nil {
		p.operation = &Operation{processes: []*Process{p}}
		p.cancelled = make(chan struct{})
	}
	return p.operation
}

func (p *Process) enter(o *Operation) {
	o.join(p)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.operation, p.cancelled = o, make(chan struct{})
}

// Attach tells the process which engine calls it. Another engine starts another operation: a provider
// under a debugger serves one after the other.
func (p *Process) Attach(address string) {
	if last := p.Operation(); !p.registered && address != "" && address != last.engine.address {
		last.leave(p)
		p.enter(&Operation{engine: engine{address: address}})
	}
}

// Cancel closes the channel that [Process.Cancelled] gives for this operation.
func (p *Process) Cancel() {
	cancelled := p.Cancelled()
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-cancelled:
	default:
		close(p.cancelled)
	}
}

// Cancelled is closed once the engine has cancelled the operation.
func (p *Process) Cancelled() <-chan struct{} {
	p.Operation()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cancelled
}

// Emit shows an event on a resource, once in an operation.
func (p *Process) Emit(ctx context.Context, urn resource.URN, event Event) {
	o, message, repeated := p.Operation(), event.Message(), false
	o.Edit(urn, func(r *Record) {
		repeated = slices.Contains(r.said, message)
		if !repeated {
			r.said = append(r.said, message)
		}
	})
	if repeated {
		return
	}
	if p.Observe != nil {
		p.Observe(urn, event)
	}
	if p.Log != nil {
		p.Log(event.Severity(), urn, message)
	} else {
		o.engine.log(ctx, event.Severity(), urn, message)
	}
}
