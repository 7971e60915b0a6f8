package layer

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// announcedByDiff returns the state-only update that Diff announced for these very inputs, if it did.
func (l *Layer) announcedByDiff(req *pulumirpc.UpdateRequest) (migrator.Migration, *operation.StateOnly) {
	announced := l.process.Operation().Record(resource.URN(req.GetUrn())).Step.StateOnly
	if announced == nil {
		return migrator.Migration{}, nil
	}
	m, err := l.begin(l.newWire(), request{urn: req.GetUrn(), id: req.GetId(), news: req.GetNews()})
	if err != nil || len(value.ChangedKeys(announced.News, m.Given.News)) > 0 {
		return m, nil
	}
	return m, announced
}

// updateState hands the engine migrated outputs, and calls nothing that could change the cloud.
func (l *Layer) updateState(
	ctx context.Context, m migrator.Migration, req *pulumirpc.UpdateRequest, update *operation.StateOnly,
) (*pulumirpc.UpdateResponse, error) {
	outputs, err := rpc.Encode(withAssetContents(update.Outputs, m.Given.News))
	if err != nil {
		return nil, forEngine(m.Fail(err))
	}
	resp := &pulumirpc.UpdateResponse{Properties: outputs, RefreshBeforeUpdate: l.refreshBeforeUpdate(ctx, m, req)}
	m.Emit(ctx, update.Event)
	m.End()
	return resp, nil
}

// refreshBeforeUpdate returns the provider's value for that flag. Every Update response overwrites the stored flag,
// and no request carries it. The engine has read a resource that has it, so a command in front of the providers
// knows. A linked shim has not seen an older version's Read, and asks its own provider in a previewed Update.
func (l *Layer) refreshBeforeUpdate(ctx context.Context, m migrator.Migration, req *pulumirpc.UpdateRequest) bool {
	if known := l.process.Operation().Record(m.Given.URN).RefreshBeforeUpdate; known != nil {
		return *known
	}
	_, isBridged := m.SchemaVersion(ctx) // the bridge never sets it
	if !l.mayAskForRefreshes.Load() || !l.process.Previews.Load() || isBridged || l.process.Hosted() {
		return false
	}
	whole, w, err := l.prepare(ctx, rpc.AsDiff(req))
	return err == nil && w.previewUpdate(ctx, whole.Now).GetRefreshBeforeUpdate()
}

// withAssetContents restores what the engine elides from old state, as older engines do not.
func withAssetContents(outputs, news resource.PropertyMap) resource.PropertyMap {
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
	restore := func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		if restored, found := whole[hashOf(v)]; found {
			return restored
		}
		return v
	}
	return value.Map(resource.NewProperty(outputs), restore).ObjectValue()
}

func hashOf(v resource.PropertyValue) string {
	switch {
	case v.IsAsset():
		return "asset " + v.AssetValue().Hash
	case v.IsArchive():
		return "archive " + v.ArchiveValue().Hash
	}
	return ""
}
