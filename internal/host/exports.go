package host

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/stack/export"
)

// exports is the operation.Export of a run. It has each stack as it was before its latest command.
type exports struct {
	mu      sync.Mutex
	byStack map[stackKey]knownStack
}

type stackKey struct {
	project tokens.PackageName
	stack   tokens.QName
}

type knownStack struct {
	call call
	byID map[string][]apitype.ResourceV3
}

func keyOf(urn resource.URN) stackKey { return stackKey{urn.Project(), urn.Stack()} }

func (e *exports) note(c call, state *export.Export) {
	known := knownStack{c, map[string][]apitype.ResourceV3{}}
	var key stackKey
	for _, r := range state.Resources {
		if header, err := r.Header(); err == nil && header.URN.IsValid() { // Pulumi reports what is wrong with it
			key, known.byID[string(header.ID)] = keyOf(header.URN), append(known.byID[string(header.ID)], header)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byStack == nil {
		e.byStack = map[stackKey]knownStack{}
	}
	e.byStack[key] = known
}

// find returns the stored resources with an ID, and the place among them of the one that a request is about. An alias
// may have given that another URN.
func (e *exports) find(urn resource.URN, id string) (c call, all []apitype.ResourceV3, own int) {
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
func (e *exports) AwaitsRetry(urn resource.URN, id string) bool {
	c, all, own := e.find(urn, id)
	return own >= 0 && len(all[own].InitErrors) > 0 && !c.refresh
}

// LeftOutTwin implements operation.Export.
func (e *exports) LeftOutTwin(urn resource.URN, id string) resource.URN {
	c, all, own := e.find(urn, id)
	if own < 0 || len(c.target)+len(c.exclude) == 0 || bridgestate.IsPlaceholder(id) {
		return ""
	}
	for _, r := range all {
		isTwin := r.URN != urn && r.Type == urn.Type() && !r.Delete && !r.External && areOneProvider(r.Provider, all[own].Provider)
		if isTwin && !c.mayInclude(r.URN, r.URN) {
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
