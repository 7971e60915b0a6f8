package shim

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// A plan is a Diff or an Update as the provider is to see it. Both calls make it the same way, so
// they agree on what is state-only.
type plan struct {
	*migration
	req *pulumirpc.DiffRequest
	// translated means that req is not what the engine sent. The rest is set only then.
	translated bool

	rules                    rule.Chain
	oldInputs, outputs, news resource.PropertyMap
	reasons                  []string
	ignored, notRestored     []rule.Path
}

func (p *plan) stale() bool { return len(p.reasons) > 0 }

func (c *call) plan(req *pulumirpc.DiffRequest) (*plan, error) {
	return c.planWith(req, c.memory.recall(c.urn))
}

func (c *call) planWith(req *pulumirpc.DiffRequest, noted notes) (*plan, error) {
	m, err := c.migrate(storedState{req.GetId(), req.GetOldInputs(), req.GetOlds()})
	if err != nil {
		return nil, err
	}
	c.migrated = m
	p := &plan{migration: m, req: req}
	if c.providerURN() != c.urn {
		p.req = wire.Copy(req)
		p.req.Urn, p.req.Type = string(c.providerURN()), string(c.entry.Type)
	}
	mayMove := len(c.entry.Rules) > 0 || c.Upgrader != nil && (len(req.GetIgnoreChanges()) > 0 || noted.migratedByRead)
	if !m.touched && !mayMove && noted.assumption == nil && !c.ids.any() {
		return p, nil
	}
	if m.refresh != nil && !noted.migratedByRead {
		if p.migration, err = c.reread(m, "for rule "+m.refresh.Title()); err != nil {
			return nil, err
		}
	}
	if err := c.translatePlan(p, noted); err != nil || !p.translated {
		return p, err
	}
	p.req = wire.Copy(p.req)
	p.req.Id = p.id
	return p, c.fail(encodeInto(fields{&p.req.OldInputs: p.oldInputs, &p.req.Olds: p.outputs, &p.req.News: p.news}), p.outputs)
}

func (c *call) translatePlan(p *plan, noted notes) (err error) {
	assumed := noted.assumption
	p.outputs, p.reasons = p.migration.outputs, p.migration.reasons
	if p.outputs == nil {
		if p.outputs, err = wire.Decode(p.stored.outputs); err != nil {
			return c.fail(err)
		}
	}
	// New inputs are not always checked inputs: refresh, and the search for dependents before a
	// delete-before-replace, pass stored ones. Left alone, they would look like a change.
	unchecked := !noted.checked && wire.SameWhereKnown(p.stored.inputs, p.req.GetNews())
	var newsCtx rule.Context
	if unchecked {
		newsCtx = c.ruleContext()
		newsCtx.Stored = c.entry.Rules.StoredVersion(p.storedOutputs)
	}
	news, err := c.applyToNews(c.entry.Rules, p.req, newsCtx)
	if err != nil {
		return err
	}
	olds, err := c.migrateInputs(p.stored.inputs, p.storedOutputs, append(probes(p.req.GetIgnoreChanges(), c.entry.Rules), news.Properties)...)
	if err != nil {
		return err
	}
	p.rules, p.oldInputs = olds.rules, olds.Properties
	moved := c.followIgnored(p, olds)
	if assumed != nil {
		p.req = wire.Copy(p.req)
		if p.req.News, err = assumed.settle(c, p.req.GetNews(), p.ignored); err != nil {
			return err
		}
	}
	if assumed != nil || len(p.rules) > len(c.entry.Rules) {
		if news, err = c.applyToNews(p.rules, p.req, newsCtx); err != nil {
			return err
		}
	}
	if p.news = news.Properties; unchecked {
		p.followUpgraded()
	}
	followed := c.followReferences(p)
	p.restoreIgnored(moved)
	p.translated = p.touched || followed || assumed != nil || len(moved) > 0 || len(olds.Changes) > 0 || len(news.Changes) > 0
	return nil
}

// followUpgraded gives stored inputs that stand in for new ones the values that an upgrader made of
// them. Upgraders never see inputs, so only the outputs have those.
func (p *plan) followUpgraded() {
	var edits []rule.Assignment
	for _, key := range p.upgraded {
		given := p.news[key]
		if value.IsNull(given) && p.wasInput(p.outputs[key]) || !value.IsNull(given) && value.Equal(given, p.storedOutputs[key]) {
			edits = append(edits, rule.Assignment{Path: rule.Path{string(key)}, Value: p.outputs[key]})
		}
	}
	if edits != nil {
		p.oldInputs, p.news = rule.Edit(p.oldInputs, edits), rule.Edit(p.news, edits)
	}
}

func (c *call) applyToNews(rules rule.Chain, req *pulumirpc.DiffRequest, ruleCtx rule.Context) (rule.Result, error) {
	news, err := wire.Decode(req.GetNews())
	if err != nil {
		return rule.Result{}, c.fail(err)
	}
	result, err := contain(c, rules.HasFunc(), func(context.Context) (rule.Result, error) {
		return rules.Apply(rule.Inputs, news, ruleCtx)
	})
	return result, c.fail(err, news)
}

// followReferences migrates each stored old ID whose new input is the matching new ID.
func (c *call) followReferences(p *plan) bool {
	if !c.ids.any() {
		return false
	}
	inInputs, inOutputs := c.ids.followed(p.oldInputs, p.news), c.ids.followed(p.outputs, p.news)
	p.oldInputs, p.outputs = rule.Edit(p.oldInputs, inInputs), rule.Edit(p.outputs, inOutputs)
	var keys []resource.PropertyKey
	for _, edit := range inOutputs {
		keys = append(keys, rule.Root(edit.Path))
	}
	if keys != nil {
		p.reasons = append(slices.Clip(p.reasons), "follow the changed ID in "+names(slices.Compact(keys)))
	}
	return len(inInputs) > 0 || len(inOutputs) > 0
}

// compare asks the provider's Diff. One that does not know would have the engine compare the
// unmigrated inputs, so that comparison is made here.
func (c *call) compare(p *plan) (*pulumirpc.DiffResponse, error) {
	resp, err := c.next.diff(p.req)
	if err != nil || !p.translated && !p.stale() || resp.GetChanges() != pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return resp, err
	}
	olds, news := value.Plain(p.oldInputs), value.Plain(p.news)
	for _, path := range p.ignored {
		path.Reset(olds, news)
	}
	difference := olds.Diff(news)
	if !difference.AnyChanges() {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, Stables: resp.GetStables()}, nil
	}
	resp = wire.Copy(resp)
	resp.Changes, resp.HasDetailedDiff = pulumirpc.DiffResponse_DIFF_SOME, true
	resp.Diffs, resp.DetailedDiff = nil, map[string]*pulumirpc.PropertyDiff{}
	for _, key := range difference.ChangedKeys() {
		resp.Diffs = append(resp.Diffs, string(key))
	}
	kinds := map[plugin.DiffKind]pulumirpc.PropertyDiff_Kind{
		plugin.DiffAdd: pulumirpc.PropertyDiff_ADD, plugin.DiffDelete: pulumirpc.PropertyDiff_DELETE, plugin.DiffUpdate: pulumirpc.PropertyDiff_UPDATE,
	}
	for path, change := range plugin.NewDetailedDiffFromObjectDiff(difference, true) {
		resp.DetailedDiff[path] = &pulumirpc.PropertyDiff{Kind: kinds[change.Kind], InputDiff: true}
	}
	return resp, nil
}
