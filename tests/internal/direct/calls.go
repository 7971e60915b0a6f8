package direct

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
)

// Check returns the checked inputs. A rejected input is an error.
func (p *Provider) Check(s State, program resource.PropertyMap) (resource.PropertyMap, error) {
	resp, err := p.server.Check(p.t.Context(), &pulumirpc.CheckRequest{
		Urn: s.urn(), Olds: p.encode(s.Inputs), News: p.encode(program), RandomSeed: []byte(p.t.Name() + s.ID),
	})
	if err == nil && len(resp.GetFailures()) > 0 {
		err = fmt.Errorf("rejected: %s", resp.GetFailures()[0].GetReason())
	}
	return p.answer(resp.GetInputs(), program), err
}

// Create checks the program's inputs and creates the resource.
func (p *Provider) Create(token tokens.Type, program resource.PropertyMap) State {
	p.t.Helper()
	s := State{Type: token}
	inputs, err := p.Check(s, program)
	require.NoError(p.t, err)
	resp, err := p.server.Create(p.t.Context(), &pulumirpc.CreateRequest{Urn: s.urn(), Properties: p.encode(inputs)})
	require.NoError(p.t, err)
	return State{token, resp.GetId(), inputs, p.answer(resp.GetProperties(), inputs)}
}

// Diff compares state with checked inputs.
func (p *Provider) Diff(s State, inputs resource.PropertyMap) (*pulumirpc.DiffResponse, error) {
	return p.server.Diff(p.t.Context(), &pulumirpc.DiffRequest{
		Urn: s.urn(), Id: s.ID, Olds: p.encode(s.Outputs), OldInputs: p.encode(s.Inputs), News: p.encode(inputs),
	})
}

// Update applies checked inputs.
func (p *Provider) Update(s State, inputs resource.PropertyMap) (State, error) {
	resp, err := p.server.Update(p.t.Context(), &pulumirpc.UpdateRequest{
		Urn: s.urn(), Id: s.ID, Olds: p.encode(s.Outputs), OldInputs: p.encode(s.Inputs), News: p.encode(inputs),
	})
	return State{s.Type, s.ID, inputs, p.answer(resp.GetProperties(), inputs)}, err
}

// Read refreshes state.
func (p *Provider) Read(s State) (State, error) {
	resp, err := p.server.Read(p.t.Context(), &pulumirpc.ReadRequest{
		Urn: s.urn(), Id: s.ID, Properties: p.encode(s.Outputs), Inputs: p.encode(s.Inputs),
	})
	return State{s.Type, resp.GetId(), p.answer(resp.GetInputs(), s.Inputs), p.answer(resp.GetProperties(), s.Outputs)}, err
}

// Delete deletes the resource.
func (p *Provider) Delete(s State) error {
	_, err := p.server.Delete(p.t.Context(), &pulumirpc.DeleteRequest{
		Urn: s.urn(), Id: s.ID, Properties: p.encode(s.Outputs), OldInputs: p.encode(s.Inputs),
	})
	return err
}

// A Step is what the engine makes of a Diff.
type Step string

// The steps of a resource that exists.
const (
	Same      Step = "same"
	StateOnly Step = "state-only update" // a change that names no keys
	Update    Step = "update"
	Replace   Step = "replace"
)

// Up takes one resource through `pulumi up`. It reports a replacement without carrying it out.
func (p *Provider) Up(s State, program resource.PropertyMap) (State, Step) {
	p.t.Helper()
	inputs, err := p.Check(s, program)
	require.NoError(p.t, err)
	diff, err := p.Diff(s, inputs)
	require.NoError(p.t, err)
	step := Update
	switch {
	case len(diff.GetReplaces()) > 0:
		return s, Replace
	case diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE:
		s.Inputs = inputs
		return s, Same
	case len(diff.GetDiffs())+len(diff.GetDetailedDiff()) == 0:
		step = StateOnly
	}
	s, err = p.Update(s, inputs)
	require.NoError(p.t, err)
	return s, step
}

// CheckConfig requires that the provider accepts a config.
func (p *Provider) CheckConfig(config resource.PropertyMap) {
	p.t.Helper()
	urn := State{Type: "pulumi:providers:test"}.urn()
	resp, err := p.server.CheckConfig(p.t.Context(), &pulumirpc.CheckRequest{Urn: urn, News: p.encode(config)})
	require.NoError(p.t, err)
	require.Empty(p.t, resp.GetFailures())
}
