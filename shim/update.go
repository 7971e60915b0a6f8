package shim

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// update answers a state-only update itself, and delegates any other with migrated state.
func (c *call) update(req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	defer c.memory.forget(c.urn)
	asDiff := &pulumirpc.DiffRequest{
		Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		Olds: req.GetOlds(), OldInputs: req.GetOldInputs(), News: req.GetNews(), IgnoreChanges: req.GetIgnoreChanges(),
	}
	p, err := c.plan(asDiff)
	if err == nil && !p.stale() && c.memory.recall(c.urn).announced != nil {
		p, err = c.probe(p, asDiff) // what Diff read is no longer remembered
	}
	if err != nil {
		return nil, err
	}
	stateOnly, err := c.isStateOnly(p)
	if err != nil {
		return nil, err
	}
	if stateOnly {
		return c.updateState(p)
	}
	if c.Probe != nil { // an earlier run may have moved a secret, but not in state that we cannot decode
		if decoded, err := p.decoded(); err == nil {
			p.migration = decoded
		}
	}
	if p.translated {
		req = wire.Copy(req)
		req.Id, req.IgnoreChanges = p.req.GetId(), p.req.GetIgnoreChanges()
		req.Olds, req.OldInputs, req.News = p.req.GetOlds(), p.req.GetOldInputs(), p.req.GetNews()
	}
	resp, err := c.next.update(req)
	c.learnID(p.stored, resp.GetProperties().GetFields()[value.IDKey].GetStringValue())
	resp, err = editState(resp, err, func(outputs, _ **structpb.Struct) { *outputs = c.markUpgraded(*outputs, req.GetOlds()) })
	if !c.entry.Rules.Keeps() && !p.migration.outputs.ContainsSecrets() {
		return resp, err
	}
	return editState(resp, err, func(outputs, _ **structpb.Struct) {
		*outputs = edited(*outputs, func(m resource.PropertyMap) resource.PropertyMap { return c.entry.Rules.WithKept(c.keepSecret(p, m)) })
	})
}

func (c *call) isStateOnly(p *plan) (bool, error) {
	if announced := c.memory.recall(c.urn).announced; announced != nil && p.outputs != nil && len(value.ChangedKeys(announced, p.news)) == 0 {
		return true, nil
	}
	if !p.stale() {
		return false, nil
	}
	resp, err := c.compare(p)
	return resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE, err
}

func (c *call) updateState(p *plan) (*pulumirpc.UpdateResponse, error) {
	marked, err := wire.Encode(withAssetContents(p.outputs, p.news))
	if err != nil {
		return nil, c.fail(err, p.outputs)
	}
	noted := c.memory.recall(c.urn)
	if noted.logged != nil {
		select {
		case <-noted.logged:
		case <-c.ctx.Done():
		}
	}
	marked = p.markNewSecrets(marked)
	if c.entry.Rules.Keeps() {
		marked = edited(marked, c.entry.Rules.WithKept)
	}
	return &pulumirpc.UpdateResponse{Properties: marked, RefreshBeforeUpdate: noted.refreshBeforeUpdate}, nil
}

// withAssetContents restores what the engine elides from old state, as older engines do not.
func withAssetContents(outputs, news resource.PropertyMap) resource.PropertyMap {
	hashOf := func(v resource.PropertyValue) string {
		switch {
		case v.IsAsset():
			return "asset " + v.AssetValue().Hash
		case v.IsArchive():
			return "archive " + v.ArchiveValue().Hash
		}
		return ""
	}
	whole := map[string]resource.PropertyValue{}
	value.Map(resource.NewProperty(news), func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		if hash := hashOf(v); hash != "" {
			whole[hash] = v
		}
		return v
	})
	if len(whole) == 0 {
		return outputs
	}
	return value.Map(resource.NewProperty(outputs), func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		if restored, found := whole[hashOf(v)]; found {
			return restored
		}
		return v
	}).ObjectValue()
}
