package host

import (
	"context"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/host/call"
)

// Exports is the interceptor that tells the shim what only a stack's export has. It has each stack as it was before
// its latest command.
type Exports struct {
	Passive
	mu      sync.Mutex
	byStack map[stackKey]knownStack
}

type stackKey struct {
	project tokens.PackageName
	stack   tokens.QName
}

type knownStack struct {
	call call.Call
	byID map[string][]apitype.ResourceV3
}

func keyOf(urn resource.URN) stackKey { return stackKey{urn.Project(), urn.Stack()} }

// Provider implements [Interceptor].
func (e *Exports) Provider(p *Provider) error {
	p.Process.Export = e
	return nil
}

// Admit implements [Interceptor].
func (e *Exports) Admit(_ context.Context, a *Admission) error {
	if !a.IsOperation() || a.State() == nil {
		return nil
	}
	known := knownStack{a.Call, map[string][]apitype.ResourceV3{}}
	var key stackKey
	for _, r := range a.State().Resources {
		if header, err := r.Header(); err == nil && header.URN.IsValid() { // Pulumi reports what is wrong with it
			key = keyOf(header.URN)
			known.byID[string(header.ID)] = append(known.byID[string(header.ID)], header)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byStack == nil {
		e.byStack = map[stackKey]knownStack{}
	}
	e.byStack[key] = known
	return nil
}

// find returns the stored resources with an ID, and the place among them of the one that a request is about. An alias
// may have given that another URN.
func (e *Exports) find(urn resource.URN, id string) (c call.Call, all []apitype.ResourceV3, own int) {
	if !urn.IsValid() {
		return c, nil, -1
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	known := e.byStack[keyOf(urn)]
	all = known.byID[id]
	if own = slices.IndexFunc(all, func(r apitype.ResourceV3) bool { return r.URN == urn }); own < 0 {
		own = slices.IndexFunc(all, func(r apitype.ResourceV3) bool { return r.Type == urn.Type() || len(all) == 1 })
	}
	return known.call, all, own
}

// AwaitsRetry implements operation.Export. A refresh that succeeds clears the errors.
func (e *Exports) AwaitsRetry(urn resource.URN, id string) bool {
	c, all, own := e.find(urn, id)
	return own >= 0 && len(all[own].InitErrors) > 0 && !c.Refresh
}

// LeftOutTwin implements operation.Export.
func (e *Exports) LeftOutTwin(urn resource.URN, id string) resource.URN {
	c, all, own := e.find(urn, id)
	if own < 0 || len(c.Target)+len(c.Exclude) == 0 || bridgestate.IsPlaceholder(id) {
		return ""
	}
	for _, r := range all {
		isTwin := r.URN != urn && r.Type == urn.Type() && !r.Delete && !r.External && areOneProvider(r.Provider, all[own].Provider)
		if isTwin && !c.MayInclude(r.URN, r.URN) {
			return r.URN
		}
	}
	return ""
}

// areOneProvider takes the default providers of all versions for one.
func areOneProvider(a, b string) bool {
	isDefault := func(text string) bool {
		reference, err := providers.ParseReference(text)
		return err == nil && providers.IsDefaultProvider(reference.URN())
	}
	return a == b || isDefault(a) && isDefault(b)
}
