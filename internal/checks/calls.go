package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A rejection is one reason why Check refuses some inputs.
type rejection struct {
	key    resource.PropertyKey // empty if the provider does not say
	reason string
}

func (t *trial) checkRequest(olds, news resource.PropertyMap) *pulumirpc.CheckRequest {
	return &pulumirpc.CheckRequest{
		Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(olds), News: encode(news), RandomSeed: make([]byte, 32),
	}
}

func (t *trial) diffRequest(state migrate.State, news resource.PropertyMap) *pulumirpc.DiffRequest {
	return &pulumirpc.DiffRequest{
		Id: string(state.ID), Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(state.Outputs), OldInputs: encode(state.Inputs), News: encode(news),
	}
}

// check returns the checked inputs, or else the given ones and why the provider rejects them.
func (t *trial) check(
	server pulumirpc.ResourceProviderServer, olds, news resource.PropertyMap,
) (resource.PropertyMap, []rejection) {
	resp, err := server.Check(t.ctx, t.checkRequest(olds, news))
	failures := resp.GetFailures()
	if err != nil {
		failures = []*pulumirpc.CheckFailure{{Reason: status.Convert(err).Message()}}
	}
	if len(failures) == 0 {
		return decode(resp.GetInputs()), nil
	}
	rejections := make([]rejection, len(failures))
	for i, failure := range failures {
		rejections[i] = rejection{t.mentioned(failure.GetReason()), failure.GetReason()}
		if roots := rpc.Roots([]string{failure.GetProperty()}); len(roots) > 0 {
			rejections[i].key = roots[0]
		}
	}
	// The provider's order is not fixed.
	slices.SortFunc(rejections, func(a, b rejection) int { return cmp.Compare(a.reason, b.reason) })
	return news, rejections
}

// diff answers as the engine would where the provider does not know.
func (t *trial) diff(
	server pulumirpc.ResourceProviderServer, state migrate.State, news resource.PropertyMap,
) (*pulumirpc.DiffResponse, error) {
	resp, err := server.Diff(t.ctx, t.diffRequest(state, news))
	if err != nil || resp.GetChanges() != pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return resp, err
	}
	resp = rpc.Copy(resp)
	resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_NONE, nil
	for _, key := range value.ChangedKeys(state.Inputs, news) {
		resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(resp.Diffs, string(key))
	}
	return resp, nil
}

func (t *trial) update(p *process, state migrate.State, news resource.PropertyMap) (*pulumirpc.UpdateResponse, error) {
	req := rpc.AsUpdate(t.diffRequest(state, news))
	req.Preview = false
	return p.Update(t.ctx, req)
}

var (
	word = regexp.MustCompile(`\w+`)
	// The bridge ends a failure of Check with the resource's name and the path.
	bridgePath = regexp.MustCompile(`Examine values at '[^']*'`)
)

// mentioned finds the property that a message is about. Providers seldom say so in a field.
func (t *trial) mentioned(message string) (found resource.PropertyKey) {
	_, path, _ := strings.Cut(bridgePath.FindString(message), t.urn.Name()+".")
	if root := word.FindString(path); root != "" {
		return resource.PropertyKey(root)
	}
	for _, name := range word.FindAllString(message, -1) {
		key := resource.PropertyKey(name)
		_, isInput := t.schema.InputProperties[name]
		if (isInput || t.stored.Inputs.HasValue(key) || t.stored.Outputs.HasValue(key)) && len(key) > len(found) {
			found = key
		}
	}
	return found
}

// Every map here came through the protocol's own types, so converting it cannot fail.

func encode(m resource.PropertyMap) *structpb.Struct {
	s, _ := rpc.Encode(m)
	if s == nil {
		return &structpb.Struct{}
	}
	return s
}

func decode(s *structpb.Struct) resource.PropertyMap {
	m, _ := rpc.Decode(s)
	return m
}
