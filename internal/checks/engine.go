package checks

import (
	"crypto/sha256"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// An engine makes Pulumi's calls about one resource.
type engine struct {
	target target
	server pulumirpc.ResourceProviderServer
}

// check returns the checked inputs. If the provider rejects them, it says why, and returns the given ones with any
// defaults that the provider has filled in all the same.
func (e engine) check(program resource.PropertyMap) (resource.PropertyMap, []rejection) {
	resp, err := e.server.Check(e.target.kit.ctx, checkRequest(e.target, program))
	rejections := rejectionsIn(e.target, failuresOf(resp, err))
	if len(rejections) == 0 {
		return decode(resp.GetInputs()), nil
	}
	return filled(program, decode(resp.GetInputs())), rejections
}

// diff compares the inputs, as the engine would, where the provider does not know.
func (e engine) diff(state migrate.State, news resource.PropertyMap) (migrator.Diff, error) {
	resp, err := e.server.Diff(e.target.kit.ctx, diffRequest(e.target.urn, state, news))
	if err != nil {
		return migrator.Diff{}, err
	}
	diff := migrator.Diff{
		Changes:   resp.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME,
		Differing: rpc.DifferingKeys(resp), Replacing: rpc.ReplacingKeys(resp),
	}
	if resp.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		for _, key := range value.ChangedKeys(state.Inputs, news) {
			diff.Changes = true
			diff.Differing = append(diff.Differing, string(key))
		}
	}
	return diff, nil
}

// update returns the new outputs.
func (e engine) update(state migrate.State, news resource.PropertyMap) (resource.PropertyMap, error) {
	req := rpc.AsUpdate(diffRequest(e.target.urn, state, news))
	req.Preview = false
	resp, err := e.server.Update(e.target.kit.ctx, req)
	return decode(resp.GetProperties()), err
}

func checkRequest(t target, program resource.PropertyMap) *pulumirpc.CheckRequest {
	seed := sha256.Sum256([]byte(t.urn))
	return &pulumirpc.CheckRequest{
		Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(t.stored.Inputs), News: encode(program), RandomSeed: seed[:],
	}
}

func diffRequest(urn resource.URN, state migrate.State, news resource.PropertyMap) *pulumirpc.DiffRequest {
	return &pulumirpc.DiffRequest{
		Id: string(state.ID), Urn: string(urn), Name: urn.Name(), Type: string(urn.Type()),
		Olds: encode(state.Outputs), OldInputs: encode(state.Inputs), News: encode(news),
	}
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
