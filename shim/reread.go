package shim

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// reread reads the resource from the cloud, and returns m with what the provider found. These are
// the only reads that migrating makes.
func (c *call) reread(m *migration, why string) (*migration, error) {
	inputs, err := c.migrateInputs(m.stored.inputs, m.storedOutputs)
	if err != nil {
		return nil, err
	}
	req := &pulumirpc.ReadRequest{Id: m.id, Urn: string(c.providerURN()), Name: c.urn.Name(), Type: string(c.entry.Type)}
	if err := encodeInto(fields{&req.Inputs: inputs.Properties, &req.Properties: m.outputs}); err != nil {
		return nil, c.fail(err, m.outputs)
	}
	c.log(diag.Info, "reading this resource from the cloud, "+why)
	resp, err := c.next.read(req)
	if err != nil {
		return nil, c.fail(fmt.Errorf("reading it failed: %w", err), m.outputs, inputs.stored)
	}
	if resp.GetId() == "" {
		return nil, c.fail(&rule.Error{Problem: "it must be read to be migrated, and no longer exists", Fix: "Run `pulumi refresh` first."})
	}
	read, err := wire.Decode(resp.GetProperties())
	if err != nil {
		return nil, c.fail(err)
	}
	result, err := contain(c, c.entry.Rules.HasFunc(), func(context.Context) (rule.Result, error) {
		return c.entry.Rules.Apply(rule.Outputs, value.FollowSecrets(m.outputs, read), c.ruleContext())
	})
	if err != nil {
		return nil, c.fail(err, read, m.outputs)
	}
	refreshed := *m
	refreshed.refresh, refreshed.read = nil, true
	if result.Refresh != nil {
		c.log(diag.Warning, "the condition of rule "+result.Refresh.Title()+" still holds after reading, so every run will read this resource")
	} else {
		c.ids.add(m.stored.id, resp.GetId())
		refreshed.id, refreshed.presentID, refreshed.outputs, refreshed.touched = resp.GetId(), resp.GetId(), result.Properties, true
		if changed := value.ChangedKeys(m.outputs, result.Properties); len(changed) > 0 {
			refreshed.reasons = append(slices.Clip(m.reasons), "refresh "+names(changed))
		}
	}
	c.memory.store(&refreshed)
	return &refreshed, nil
}

// probe upgrades a resource with no diff through a Read, if it is stale and the provider is a released
// binary, whose upgraders cannot be called. req is what p was made from.
func (c *call) probe(p *plan, req *pulumirpc.DiffRequest) (*plan, error) {
	if c.Probe == nil || p.read || !c.memory.recall(c.urn).checked || !c.Probe.Stale(c.ctx, p.req) {
		return p, nil
	}
	m, err := p.decoded()
	if err != nil {
		return nil, c.fail(err)
	}
	if _, err := c.reread(m, "because only a read makes the provider hand over its upgraded state"); err != nil {
		return nil, err
	}
	if p, err = c.plan(req); err != nil {
		return nil, err
	}
	if diff, err := c.compare(p); err == nil && diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME {
		c.log(diag.Warning, "the read shows that this resource was changed outside Pulumi. This run only records that; the next preview will offer to undo it")
	}
	return p, nil
}

// learnID notes the ID in outputs that a released binary has made from state it had to upgrade.
func (c *call) learnID(stored storedState, id string) {
	if c.Probe == nil || id == stored.id || id == "" || id == plugin.UnknownStringValue {
		return
	}
	if c.isBehind(stored.outputs) {
		c.ids.add(stored.id, id)
	}
}

// isBehind reports whether a released binary has upgraders to run on these outputs.
func (c *call) isBehind(outputs *structpb.Struct) bool {
	version, err := wire.Version(outputs)
	current := c.probedVersion()
	return current != nil && err == nil && version < *current
}

// probedVersion is a released binary's schema version for the resource; nil if it does not say.
func (c *call) probedVersion() *int {
	if version, known := c.Probe.SchemaVersion(c.ctx, c.providerURN()); known {
		return &version
	}
	return nil
}
