package released

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"strconv"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/migrate"
)

// The bridge's two refusals of state from the future. Both name the version that it has.
var tooNew = regexp.MustCompile(`is greater than schema version (\d+)|from resource schema version \d+ to (\d+)`)

// SchemaVersion implements migrator.Upgrader. No call asks for the version, so once for each type this shows
// Diff a real resource, labelled as newer than any provider's. The bridge refuses it before upstream sees it.
func (u *Upgrader) SchemaVersion(ctx context.Context, urn resource.URN, stored migrate.State) (int, bool) {
	id := resource.ID(bridgestate.IDOf(urn.Type(), stored.Outputs))
	stored.ID = cmp.Or(stored.ID, id)
	// The bridge leaves its bookkeeping in most state, and copies the ID into the outputs of nearly all the rest.
	mayBeBridged := bridgestate.IsBridged(stored.Inputs, stored.Outputs) || id != ""
	u.mu.Lock()
	version := u.versions[urn.Type()]
	if version == nil && mayBeBridged && stored.ID != "" && len(stored.Outputs) > 0 {
		version = sync.OnceValues(func() (int, bool) { return u.askVersion(context.WithoutCancel(ctx), urn, stored) })
		u.versions[urn.Type()] = version
	}
	u.mu.Unlock()
	if version == nil {
		return 0, false
	}
	return version()
}

// warnUnlabelled names the rule for state that the bridge will not upgrade, once for a type. The Plugin Framework
// takes such state for version 0, and needs no rule.
func (u *Upgrader) warnUnlabelled(ctx context.Context, urn resource.URN, state migrate.State) {
	if u.isLinked.Load() || !bridgestate.IsUnlabelled(state.Outputs) || !bridgestate.IsBridged(state.Inputs, nil) {
		return
	}
	version, _ := u.SchemaVersion(ctx, urn, state)
	if _, first := u.skipsUnlabelled.LoadAndDelete(urn.Type()); first && version > 0 {
		migrator.Report(ctx, operation.Unlabelled{Type: urn.Type(), Current: version})
	}
}

func (u *Upgrader) askVersion(ctx context.Context, urn resource.URN, stored migrate.State) (int, bool) {
	meta, _ := bridgestate.ReadMeta(stored.Outputs) // the real call reports one that is malformed
	future, inputs := stored.Outputs.Copy(), stored.Inputs.Copy()
	future[bridgestate.MetaKey] = meta.WithVersion(math.MaxInt32)
	_, err := u.diff(ctx, migrator.Resource{URN: urn, ID: string(stored.ID), Inputs: inputs, Outputs: future, News: inputs})
	if err == nil {
		return 0, false
	}
	named := tooNew.FindStringSubmatch(err.Error())
	if named == nil {
		return 0, false
	}
	if isSDK := named[1] != ""; isSDK {
		u.skipsUnlabelled.Store(urn.Type(), true)
	}
	version, err := strconv.Atoi(named[1] + named[2])
	return version, err == nil
}
