package layer

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

var diffKinds = map[plugin.DiffKind]pulumirpc.PropertyDiff_Kind{
	plugin.DiffAdd:    pulumirpc.PropertyDiff_ADD,
	plugin.DiffDelete: pulumirpc.PropertyDiff_DELETE,
	plugin.DiffUpdate: pulumirpc.PropertyDiff_UPDATE,
}

// compareInputs turns an answer of "unknown" into the one that the engine would come to.
func compareInputs(resp *pulumirpc.DiffResponse, r migrator.Resource) *pulumirpc.DiffResponse {
	olds, news := value.Plain(r.Inputs), value.Plain(r.News)
	for _, text := range r.IgnoreChanges {
		if path, err := resource.ParsePropertyPath(text); err == nil {
			path.Reset(olds, news)
		}
	}
	difference := olds.Diff(news)
	if !difference.AnyChanges() {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, Stables: resp.GetStables()}
	}

	resp = rpc.Copy(resp)
	resp.Changes = pulumirpc.DiffResponse_DIFF_SOME
	resp.Diffs = nil
	for _, key := range difference.ChangedKeys() {
		resp.Diffs = append(resp.Diffs, string(key))
	}
	resp.HasDetailedDiff = true
	resp.DetailedDiff = map[string]*pulumirpc.PropertyDiff{}
	for path, change := range plugin.NewDetailedDiffFromObjectDiff(difference, true) {
		resp.DetailedDiff[path] = &pulumirpc.PropertyDiff{Kind: diffKinds[change.Kind], InputDiff: true}
	}
	return resp
}
