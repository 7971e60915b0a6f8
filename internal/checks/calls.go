package checks

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A rejection is one reason why Check refuses some inputs.
type rejection struct {
	key    resource.PropertyKey // empty if the provider does not say
	reason string
	// at is the path inside key, or else key alone.
	at rule.Path
}

func (r rejection) finding() *Finding {
	return &Finding{
		Check: InputsAccepted, Path: string(r.key), at: r.at, isSymptom: true,
		Problem: "Check rejects the migrated inputs: " + r.reason,
	}
}

func (t *trial) checkRequest(olds, news resource.PropertyMap) *pulumirpc.CheckRequest {
	seed := sha256.Sum256([]byte(t.urn))
	return &pulumirpc.CheckRequest{
		Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(olds), News: encode(news), RandomSeed: seed[:],
	}
}

func (t *trial) diffRequest(state migrate.State, news resource.PropertyMap) *pulumirpc.DiffRequest {
	return &pulumirpc.DiffRequest{
		Id: string(state.ID), Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(state.Outputs), OldInputs: encode(state.Inputs), News: encode(news),
	}
}

// check returns the checked inputs. If the provider rejects them, it says why, and returns the given ones with any
// defaults that the provider has filled in all the same.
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
		reason := failure.GetReason()
		at, _ := resource.ParsePropertyPath(failure.GetProperty()) // an empty one names no value
		if len(at) == 0 {
			at = t.mentioned(reason)
		}
		rejections[i] = rejection{rule.Root(at), reason, at}
	}
	// The provider's order is not fixed.
	slices.SortFunc(rejections, func(a, b rejection) int { return cmp.Compare(a.reason, b.reason) })
	return filled(news, decode(resp.GetInputs())), rejections
}

// filled is m with the fields that only defaults has, also in its objects.
func filled(m, defaults resource.PropertyMap) resource.PropertyMap {
	m = m.Copy()
	for key, v := range defaults {
		if m[key].IsObject() && v.IsObject() {
			m[key] = resource.NewProperty(filled(m[key].ObjectValue(), v.ObjectValue()))
		} else if !m.HasValue(key) {
			m[key] = v
		}
	}
	return m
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
	// The shim's own words around an error may be the names of properties too.
	framing = regexp.MustCompile(
		`^cannot migrate \w+ "[^"]*"|upgrade from schema version \d+ to \d+ failed|Its state is unchanged`)
)

// mentioned finds the property that a message is about. Providers seldom say so in a field.
func (t *trial) mentioned(message string) rule.Path {
	_, text, _ := strings.Cut(strings.TrimSuffix(bridgePath.FindString(message), "'"), t.urn.Name()+".")
	if path, err := resource.ParsePropertyPath(text); err == nil && len(path) > 0 {
		return path
	}
	if root := word.FindString(text); root != "" {
		return rule.Path{root}
	}
	found := ""
	for _, name := range word.FindAllString(framing.ReplaceAllString(message, ""), -1) {
		key := resource.PropertyKey(name)
		isProperty := t.schema.hasInput(key) || t.stored.Inputs.HasValue(key) || t.stored.Outputs.HasValue(key)
		if isProperty && len(name) > len(found) {
			found = name
		}
	}
	if found == "" {
		return nil
	}
	return rule.Path{found}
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
