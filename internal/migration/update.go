package migration

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// Update answers a state-only update itself, and gives any other to the provider with migrated state.
func (l *Layer) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	retries := l.process.Export != nil && l.process.Export.AwaitsRetry(resource.URN(req.GetUrn()), req.GetId())
	if announced, s := l.announcedByDiff(ctx, req); announced != nil && !retries {
		return s.updateState(req, announced)
	}
	s, err := l.prepare(ctx, rpc.AsDiff(req))
	if err != nil {
		return nil, err
	}
	// The state is stale and no earlier Diff found a real change, so ask the provider now. Its Update would reach
	// the cloud even if nothing differs.
	if s.isStale() && !s.noted.RealChange && !retries {
		diff, err := s.compare(rpc.AsDiff(req))
		if err != nil {
			return nil, err
		}
		if diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
			return s.updateState(req, s.stateOnlyUpdate())
		}
	}
	return s.updateCloud(req)
}

// announcedByDiff returns the state-only update that Diff announced for these very inputs, if it did.
func (l *Layer) announcedByDiff(ctx context.Context, req *pulumirpc.UpdateRequest) (*operation.StateOnly, *step) {
	announced := l.process.Operation().Record(resource.URN(req.GetUrn())).Step.StateOnly
	if announced == nil {
		return nil, nil
	}
	s, err := l.newStep(ctx, request{urn: req.GetUrn(), id: req.GetId(), news: req.GetNews()})
	if err != nil || len(value.ChangedKeys(announced.News, s.given.news)) > 0 {
		return nil, nil
	}
	return announced, s
}

// stateOnlyUpdate is the result of a step whose state is stale, and in which the provider finds no change.
func (s *step) stateOnlyUpdate() *operation.StateOnly {
	return &operation.StateOnly{
		News:    s.given.news,
		Outputs: s.outputsExit(secrets.Exit{Like: s.now.news})(s.now.outputs),
		Event:   operation.Migrated{Reasons: s.reasons, ID: s.idNotice()},
	}
}

// updateState hands the engine migrated outputs, and calls nothing that could change the cloud.
func (s *step) updateState(
	req *pulumirpc.UpdateRequest, update *operation.StateOnly,
) (*pulumirpc.UpdateResponse, error) {
	outputs, err := rpc.Encode(withAssetContents(update.Outputs, s.given.news))
	if err != nil {
		return nil, s.fail(err)
	}
	resp := &pulumirpc.UpdateResponse{Properties: outputs, RefreshBeforeUpdate: s.refreshBeforeUpdate(req)}
	s.emit(update.Event)
	s.end()
	return resp, nil
}

// refreshBeforeUpdate returns the provider's value for that flag. Every Update response overwrites the stored flag,
// and no request carries it. So it is taken from an earlier Read, or else from a previewed Update.
func (s *step) refreshBeforeUpdate(req *pulumirpc.UpdateRequest) bool {
	if known := s.operation.Record(s.urn).RefreshBeforeUpdate; known != nil {
		return *known
	}
	_, isBridged := s.schemaVersion() // the bridge never sets it
	if !s.mayAskForRefreshes.Load() || !s.process.Previews.Load() || isBridged {
		return false
	}
	whole, err := s.prepare(s.ctx, rpc.AsDiff(req))
	if err != nil {
		return false
	}
	sent, err := whole.diffRequest(rpc.AsDiff(req))
	if err != nil {
		return false
	}
	resp, _ := s.next().Update(s.ctx, rpc.AsUpdate(sent)) // a failure asks for nothing
	return resp.GetRefreshBeforeUpdate()
}

// updateCloud makes a real Update.
func (s *step) updateCloud(req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	req = rpc.Copy(req)
	req.IgnoreChanges = s.now.ignoreChanges
	if err := s.encode(target{&req.Urn, &req.Type, &req.Id, &req.OldInputs, &req.Olds, &req.News}); err != nil {
		return nil, err
	}
	if err := s.vetUpgradedID(req); err != nil {
		return nil, s.fail(err)
	}
	resp, err := s.sendUpdate(req)
	if err == nil { // after a failure, an onError hook may have the engine try again
		s.end()
	}
	// A released binary upgrades inside the call. The Update itself may have changed the ID, though.
	if s.providerWillUpgrade() {
		if id := s.idIn(resp); id != "" && id != s.migration.PresentID {
			s.operation.AddIDChange(s.idChange(s.given.id, id, false))
		}
	}
	return rpc.EditState(resp, err, func(outputs, _ **structpb.Struct) {
		*outputs = rpc.Edited(*outputs, s.outputsExit(s.answerOfProvider()))
	})
}

// vetUpgradedID keeps a released binary from storing a secret in the ID. Only a preview shows that in time.
func (s *step) vetUpgradedID(req *pulumirpc.UpdateRequest) error {
	if len(s.secrets()) == 0 || !s.process.Previews.Load() || !s.providerWillUpgrade() {
		return nil
	}
	resp, _ := s.next().Update(s.ctx, rpc.AsUpdate(rpc.AsDiff(req))) // the real call reports a failure
	return s.refuseSecretID(s.idIn(resp))
}

// idIn is empty if the outputs have no ID, or an unknown one.
func (s *step) idIn(resp *pulumirpc.UpdateResponse) string {
	outputs, _ := rpc.Decode(resp.GetProperties()) // what cannot be read has no ID
	return s.upstreamID(outputs)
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
	value.Map(
		resource.NewProperty(news), func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
			if hash := hashOf(v); hash != "" {
				whole[hash] = v
			}
			return v
		})
	if len(whole) == 0 {
		return outputs
	}
	return value.Map(
		resource.NewProperty(outputs), func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
			if restored, found := whole[hashOf(v)]; found {
				return restored
			}
			return v
		}).ObjectValue()
}
