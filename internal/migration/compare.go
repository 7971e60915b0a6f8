package migration

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// compare asks the provider's Diff. On DIFF_UNKNOWN the engine would compare the unmigrated inputs itself, so the
// migrated ones are compared here instead.
func (s *step) compare(req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	sent, err := s.diffRequest(req)
	if err != nil {
		return nil, err
	}
	resp, err := s.next().Diff(s.ctx, sent)
	if err != nil || resp.GetChanges() != pulumirpc.DiffResponse_DIFF_UNKNOWN || !s.isTranslated() && !s.isStale() {
		return resp, s.redacted(err)
	}
	return s.compareInputs(resp), nil
}

var diffKinds = map[plugin.DiffKind]pulumirpc.PropertyDiff_Kind{
	plugin.DiffAdd:    pulumirpc.PropertyDiff_ADD,
	plugin.DiffDelete: pulumirpc.PropertyDiff_DELETE,
	plugin.DiffUpdate: pulumirpc.PropertyDiff_UPDATE,
}

// compareInputs settles an answer of "unknown" as the engine would.
func (s *step) compareInputs(resp *pulumirpc.DiffResponse) *pulumirpc.DiffResponse {
	olds, news := value.Plain(s.now.inputs), value.Plain(s.now.news)
	for _, path := range s.ignored.all {
		path.Reset(olds, news)
	}
	difference := olds.Diff(news)
	if !difference.AnyChanges() {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, Stables: resp.GetStables()}
	}
	resp = rpc.Copy(resp)
	resp.Changes, resp.HasDetailedDiff = pulumirpc.DiffResponse_DIFF_SOME, true
	resp.Diffs, resp.DetailedDiff = nil, map[string]*pulumirpc.PropertyDiff{}
	for _, key := range difference.ChangedKeys() {
		resp.Diffs = append(resp.Diffs, string(key))
	}
	for path, change := range plugin.NewDetailedDiffFromObjectDiff(difference, true) {
		resp.DetailedDiff[path] = &pulumirpc.PropertyDiff{Kind: diffKinds[change.Kind], InputDiff: true}
	}
	return resp
}
