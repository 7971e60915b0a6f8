// Package operation holds all that the shim remembers from one call to the next.
//
// An [Operation] is one preview, update, refresh or destroy of one stack. Its ledger has one [Record] for
// each resource, and each provider that takes part is a [Process]. Operations never see each other.
package operation

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// An Operation is what the providers of one Pulumi operation share. The zero value is ready for use.
type Operation struct {
	engine engine
	// parent is set in a scratch operation, which sees its changed IDs.
	parent *Operation

	mu        sync.Mutex
	processes []*Process
	records   map[resource.URN]*Record
	// These index the records, or outlast them.
	liveByKey map[Key]map[resource.URN]bool
	createdAs map[string][]resource.URN // by ID
	idChanges map[string][]IDChange
	underWay  []*Work
}

// HasEngine reports whether a real engine is making the calls.
func (o *Operation) HasEngine() bool { return o.engine.known() }

// Processes lists the providers that take part.
func (o *Operation) Processes() []*Process {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.processes)
}

func (o *Operation) join(p *Process) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.processes = append(o.processes, p)
}

// leave forgets the resources of a process that has ended, and reports whether it was the last.
func (o *Operation) leave(p *Process) (last bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.processes = slices.DeleteFunc(o.processes, func(other *Process) bool { return other == p })
	for urn, record := range o.records {
		if record.Live != nil && record.Live.Process == p {
			o.reindex(urn, record.Live, nil)
			*record = Record{}
		}
	}
	if len(o.processes) == 0 {
		o.engine.close()
	}
	return len(o.processes) == 0
}

// A Registry finds the operation that a provider belongs to, by the address of the engine that started
// it. The zero value is empty.
type Registry struct {
	mu       sync.Mutex
	byEngine map[string]*Operation
}

// Join adds a process to its engine's operation. Call leave when the process has ended.
func (r *Registry) Join(p *Process, engineAddress string) (leave func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := r.byEngine[engineAddress]
	if o == nil {
		o = &Operation{engine: engine{address: engineAddress}}
		if r.byEngine == nil {
			r.byEngine = map[string]*Operation{}
		}
		r.byEngine[engineAddress] = o
	}
	p.enter(o)
	p.registered = true
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if o.leave(p) {
			delete(r.byEngine, engineAddress)
		}
	}
}
