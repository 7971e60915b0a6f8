// Package bridge runs the state upgraders of a provider behind the Terraform bridge, and builds its
// server.
//
// It does not import the bridge's SDKv2 adapter, which needs Pulumi's fork of the SDK and so a
// `replace` line in go.mod. Nor does it import the Plugin Framework, which would double the size of a small provider.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// An Upgrader is the migrator.Upgrader that is linked with a bridged provider.
type Upgrader struct {
	migrator.None
	// index changes when the provider is parameterized.
	index atomic.Pointer[func() map[tokens.Type]func() *upstream]
}

// upstream is one Terraform resource.
type upstream struct {
	Resource
	info       *tfbridge.ResourceInfo
	version    int
	attributes tfshim.SchemaMap
	shape      *shape
	// unlabelled keeps the warning about such state to one for the type.
	unlabelled sync.Once
}

func (u *Upgrader) lookup(token tokens.Type) *upstream {
	if load := u.resources()[token]; load != nil {
		return load()
	}
	return nil
}

func (u *Upgrader) resources() map[tokens.Type]func() *upstream { return (*u.index.Load())() }

// Use makes it the upgrader of a provider. It defers most work: there may be thousands of resources, and a run
// uses few.
func (u *Upgrader) Use(info tfbridge.ProviderInfo, members []Member) error {
	index := sync.OnceValue(func() map[tokens.Type]func() *upstream {
		resources := make(map[tokens.Type]func() *upstream, len(info.Resources))
		for name, resourceInfo := range info.Resources {
			if resourceInfo != nil {
				resources[resourceInfo.Tok] = sync.OnceValue(func() *upstream { return find(members, name, resourceInfo) })
			}
		}
		return resources
	})
	u.index.Store(&index)
	err := checkHookContext(hookContext)
	for _, m := range members {
		err = errors.Join(err, m.CheckReach())
	}
	return err
}

func find(members []Member, name string, info *tfbridge.ResourceInfo) *upstream {
	for _, m := range members {
		res, found := m.ResourcesMap().GetOk(name)
		if !found {
			continue
		}
		r := m.Resource(name, res, info)
		if r == nil {
			return nil
		}
		s := schemas{res.Schema(), info.Fields}
		return &upstream{Resource: r, info: info, version: r.Version(), attributes: s.attributes, shape: s.root()}
	}
	return nil
}

// SchemaVersion implements migrator.Upgrader.
func (u *Upgrader) SchemaVersion(_ context.Context, urn resource.URN, _ migrate.State) (int, bool) {
	return u.version(urn.Type())
}

func (u *Upgrader) version(token tokens.Type) (int, bool) {
	if res := u.lookup(token); res != nil {
		return res.version, true
	}
	return 0, false
}

// Reshape implements migrator.Upgrader.
func (u *Upgrader) Reshape(token tokens.Type, inputs resource.PropertyMap) []migrate.Rule {
	res := u.lookup(token)
	if res == nil || res.shape.fitsFields(inputs, nil) {
		return nil
	}
	var rules []migrate.Rule
	res.shape.reshape(resource.NewProperty(inputs), make(resource.PropertyPath, 0, 8), &rules)
	seen := map[string]bool{}
	return slices.DeleteFunc(rules, func(r migrate.Rule) bool {
		repeated := seen[r.String()]
		seen[r.String()] = true
		return repeated
	})
}

// HasHooks implements migrator.Upgrader.
func (u *Upgrader) HasHooks(token tokens.Type) bool {
	res := u.lookup(token)
	return res != nil && res.hasHooks()
}

// MayBeSet implements migrator.Upgrader.
func (u *Upgrader) MayBeSet(_ context.Context, token tokens.Type, path rule.Path) bool {
	res := u.lookup(token)
	return res == nil || res.shape.isSet(path)
}

// Upgrade implements migrator.Upgrader.
func (u *Upgrader) Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error) {
	res := u.lookup(urn.Type())
	if res == nil || len(state.Outputs) == 0 {
		return migrate.State{ID: state.ID}, nil
	}
	ctx = hookContext(ctx, urn)
	if moved, err := u.move(ctx, res, stored.Outputs, state.Outputs); err != nil {
		return migrate.State{}, err
	} else if moved != nil {
		outputs, unsettled := res.settle(ctx, moved, state.ID, true)
		if unsettled != nil {
			return migrate.State{}, unsettledError(unsettled)
		}
		return migrate.State{ID: cmp.Or(res.ID(ctx, outputs), state.ID), Outputs: outputs}, nil
	}
	return res.upgrade(ctx, urn, stored, state)
}

func (res *upstream) upgrade(
	ctx context.Context, urn resource.URN, stored, state migrate.State,
) (migrate.State, error) {
	// On current state the bridge runs the hooks again, and shows their messages itself.
	quiet, showMessages := withheld(ctx)
	hooked, err := res.runHooks(quiet, state.Outputs)
	if err != nil {
		showMessages()
		return migrate.State{}, err
	}
	version := hooked.version
	if version > res.version {
		return migrate.State{}, &rule.Error{
			Problem: fmt.Sprintf("__meta has schema version %d, which is newer than this provider's %d",
				version, res.version),
			Fix: "Use the provider version that wrote it, or a later one. " +
				"If upstream has restarted its numbering, the provider needs a `schemaVersion` rule.",
		}
	}
	ruled := !sameState(stored.Outputs, state.Outputs)
	old := version < res.version
	if !old && res.version > 0 && bridgestate.IsUnlabelled(hooked.state) && !res.hasStateHooks() {
		warning := operation.Unlabelled{Type: urn.Type(), Current: res.version}
		res.unlabelled.Do(func() { migrator.Report(ctx, warning) })
	}
	if !ruled && !old && sameState(state.Outputs, hooked.state) && res.isCurrent(hooked.state) {
		return migrate.State{ID: cmp.Or(res.ID(silenced(ctx), hooked.state), state.ID)}, nil
	}

	showMessages()
	var unsettled operation.Event
	outputs, err := res.rebuild(ctx, stored.Outputs, state.Outputs, hooked, state.ID)
	switch {
	case errors.As(err, &avoidable{}):
		unsettled = failsOnMigrated(err)
	case err != nil:
		return migrate.State{}, err
	default:
		outputs, unsettled = res.settle(ctx, outputs, state.ID, old)
	}
	switch {
	case unsettled != nil && !isReadable(hooked.state):
		return migrate.State{}, unsettledError(unsettled)
	case unsettled != nil:
		// No result can be stored. Give the bridge the state as it is, so that it migrates that once.
		migrator.Report(ctx, unsettled)
		return migrate.State{ID: state.ID}, nil
	}
	if labelled, _ := bridgestate.Version(state.Outputs); !ruled && !old && labelled <= res.version &&
		!res.bringsNews(state.Outputs, outputs) && isReadable(hooked.state) {
		return migrate.State{ID: cmp.Or(res.ID(silenced(ctx), outputs), state.ID)}, nil
	}
	return migrate.State{ID: cmp.Or(res.ID(ctx, outputs), state.ID), Outputs: outputs}, nil
}

// bringsNews reports whether outputs are worth storing in place of state that no rule or upgrader has changed.
func (res *upstream) bringsNews(state, outputs resource.PropertyMap) bool {
	if res.isCurrent(state) {
		// A hook may hide a value from upstream on every call. The program must not lose it for that.
		outputs = withoutFields(value.Plain(outputs), value.IsBlank)
	}
	return len(value.VisiblyChangedKeys(state, outputs)) > 0
}

func sameState(a, b resource.PropertyMap) bool {
	return value.Identical(a, b) ||
		len(value.ChangedKeys(a, b)) == 0 && a[bridgestate.MetaKey].DeepEquals(b[bridgestate.MetaKey])
}
