package shim

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// diff delegates with migrated state. If the provider finds no change and the state is stale, it
// reports a state-only update, since only an Update can hand the program new outputs.
func (c *call) diff(req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	p, err := c.plan(req)
	if err != nil {
		return nil, err
	}
	resp, err := c.compare(p)
	if err != nil {
		return nil, err
	}
	replacing := wire.ReplacingKeys(resp)
	if len(replacing) > 0 {
		if err := c.vetReplacement(p, replacing); err != nil {
			return nil, err
		}
	}
	if resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		if p, err = c.probe(p, req); err != nil {
			return nil, err
		}
	}
	stateOnly := p.stale() && resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE
	c.memory.note(c.urn, func(n *notes) {
		if n.announced, n.filled = nil, nil; stateOnly {
			n.announced = p.news
		}
	})
	switch {
	case stateOnly:
		c.announce(fmt.Sprintf("migrating state (%s); the cloud is untouched.%s", strings.Join(p.reasons, "; "), p.idNotice()))
		// Naming no keys keeps replaceOnChanges from making this a replacement.
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Stables: resp.GetStables()}, nil
	case len(replacing) == 0 && p.idNotice() != "":
		c.log(diag.Info, strings.TrimSpace(p.idNotice()))
	}
	return resp, nil
}

// announce logs a state-only update. The engine diffs one resource at a time and updates many at once,
// so where an Update will follow, it is that call which waits for the engine to take the line.
func (c *call) announce(message string) {
	if c.Log != nil || !c.engine.known() || !c.memory.recall(c.urn).checked {
		c.log(diag.Info, message)
		return
	}
	logged, later := make(chan struct{}), *c
	later.ctx = context.WithoutCancel(c.ctx)
	c.memory.note(c.urn, func(n *notes) { n.logged = logged })
	go func() {
		defer close(logged)
		later.log(diag.Info, message)
	}()
}

func (p *plan) idNotice() string {
	if p.id == p.stored.id {
		return ""
	}
	return value.SecretsOf(p.storedOutputs, p.outputs).Redact(fmt.Sprintf(
		" Its ID changes from %q to %q. Pulumi keeps the old one until you run `pulumi refresh`; read the preview after that before you update.",
		p.stored.id, p.id))
}
