package checks

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// What a resource becomes is a question for the migrator. Only the checks of the layer's own behaviour play the engine.

// migrated is the state as the provider is to see it, under its present ID. The process learns of a changed ID.
func migrated(t target, p *process) (migrate.State, error) {
	state, ids, err := p.layer.Current(t.kit.ctx, operation.Resource{
		URN: t.urn, ID: string(t.stored.ID), Inputs: encode(t.stored.Inputs), Outputs: encode(t.stored.Outputs),
	})
	if len(ids) > 1 {
		state.ID = resource.ID(ids[0])
	}
	return state, err
}

// migratedInputs runs no upgrader, so it has a result even if one fails.
func migratedInputs(t target) (resource.PropertyMap, error) {
	p, proposal := propose(t, nil)
	begun := p.layer.Migrator.Begin(proposal.Resource, unasked{proposal.Provider})
	m, _, err := migrator.CheckProgram(t.kit.ctx, begun)
	return m.Now.Inputs, err
}

// unasked accepts any inputs, with no call to the provider.
type unasked struct{ migrator.Provider }

func (unasked) Check(_ context.Context, r migrator.Resource) migrator.Checked {
	return migrator.Checked{Inputs: func() (resource.PropertyMap, error) { return r.News, nil }}
}

// upgradedProgram is what an unchanged program gives the new version.
func upgradedProgram(t target) (resource.PropertyMap, error) {
	inputs, err := migratedInputs(t)
	return programOf(inputs), err
}

// propose makes a proposal, in a new process. A rejected input does not end its trials, so it hides no change.
func propose(t target, program resource.PropertyMap) (*process, migrator.Proposal) {
	p := t.kit.newProcess()
	p.barrier.acceptsAllInputs = true
	// The requests were encoded here, so they can be decoded.
	proposal, _ := p.layer.Propose(checkRequest(t, program), diffRequest(t.urn, t.stored.State, nil))
	proposal.Cloud.Forbidden = true
	return p, proposal
}

// An answer is what the provider's Check and Diff say to a program.
type answer struct {
	rejections []rejection
	diff       migrator.Diff
	err        error
	panicked   bool
}

// ask has the provider judge the migrated state.
func ask(t target, program resource.PropertyMap) answer {
	p, proposal := propose(t, program)
	return answerTo(t, p, proposal)
}

// askBare has it judge the stored state, as it would with no shim.
func askBare(t target, program resource.PropertyMap) answer {
	p, proposal := propose(t, program)
	proposal.AsStored = true
	return answerTo(t, p, proposal)
}

func answerTo(t target, p *process, proposal migrator.Proposal) answer {
	tried := p.layer.Migrator.Try(t.kit.ctx, proposal)
	return answer{
		rejections: rejectionsIn(t, p.barrier.overruled),
		diff:       tried.Diff, err: tried.Err, panicked: p.barrier.panicked != nil,
	}
}

// shows reports whether the answer has a symptom.
func (a answer) shows(f Finding) bool {
	switch {
	case f.Check == InputsAccepted:
		return slices.ContainsFunc(a.rejections, func(r rejection) bool { return f.is(r.finding()) })
	case a.err != nil:
		return true
	case f.isChange():
		changed := value.Roots(a.diff.Differing)
		return a.diff.Changes && (len(changed) == 0 || f.Path == "" || slices.Contains(changed, rootOf(f.Path)))
	}
	return a.panicked
}
