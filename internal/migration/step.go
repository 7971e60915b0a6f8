package migration

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset"
	"github.com/stateshim/stateshim/internal/value"
)

// A request is the parts that all calls about a resource have in common. A call leaves out what it lacks.
type request struct {
	urn, id               string
	inputs, outputs, news *structpb.Struct
	ignoreChanges         []string
}

// A state is a request, decoded. inputs and outputs are the old ones.
type state struct {
	id                    string
	inputs, outputs, news resource.PropertyMap
	ignoreChanges         []string
}

// A step is one call about one resource, on its way through the stages. It is not an [operation.Step], which holds
// the notes that last from one such call to the next.
type step struct {
	*Layer
	ctx       context.Context
	operation *operation.Operation
	urn       resource.URN // as the engine knows it
	entry     ruleset.Entry
	// noted is what earlier calls left for this one.
	noted operation.Step

	request request
	// given is what the engine sent. The field now starts equal to it, and ends as what the provider is to see. A
	// stage never edits a map: it puts a changed copy into now.
	given, now state

	// migration is set by migrateOutputs. reasons starts as its reasons, and is empty unless the state is stale.
	migration *operation.Migration
	reasons   []string
	// fromRead has the outputs that a read has given, and followed the properties that follow a changed ID.
	fromRead, followed []resource.PropertyKey
	// inputRules is set by migrateInputs: the declared rules, and then those that the schema implies.
	// ruledInputs is what they did to the stored inputs.
	inputRules  rule.Chain
	ruledInputs rule.Result
	// ignored is set by followIgnored, and unfollowed by followReferences.
	ignored    ignoredPaths
	unfollowed []reference
	// reportedID is set by upgradeUnchanged, if the provider says that it has migrated the ID.
	reportedID string
	// erased is set by upgradeUnchanged, if the upgraders do nothing but erase values. It is their result.
	erased resource.PropertyMap
	// readID is set by takeFromRead, if the read has another ID.
	readID string
}

// A stage is one part of migrating.
type stage func() error

func (l *Layer) newStep(ctx context.Context, req request) (*step, error) {
	s := &step{Layer: l, ctx: ctx, operation: l.process.Operation(), urn: resource.URN(req.urn), request: req}
	if s.urn.IsValid() {
		s.entry = l.process.Rules.Load().Lookup(s.urn.Type())
	}
	s.noted, s.inputRules = s.operation.Record(s.urn).Step, s.entry.Rules
	s.given = state{id: req.id, ignoreChanges: req.ignoreChanges}
	for into, field := range map[*resource.PropertyMap]*structpb.Struct{
		&s.given.inputs: req.inputs, &s.given.outputs: req.outputs, &s.given.news: req.news,
	} {
		var err error
		if *into, err = rpc.Decode(field); err != nil {
			return nil, s.fail(err)
		}
	}
	s.now = s.given
	return s, nil
}

// run runs stages until one fails.
func (s *step) run(stages ...stage) error {
	for _, stage := range stages {
		if err := stage(); err != nil {
			return s.fail(err)
		}
	}
	return nil
}

func (s *step) isStale() bool { return len(s.reasons) > 0 }

// isTranslated reports whether the provider is to see other properties than the engine sent.
func (s *step) isTranslated() bool {
	return !value.Identical(s.now.inputs, s.given.inputs) || !value.Identical(s.now.outputs, s.given.outputs) ||
		!value.Identical(s.now.news, s.given.news)
}

// providerURN is the resource's URN with the type that the provider knows.
func (s *step) providerURN() resource.URN { return s.entry.URN(s.urn) }

// A target points at the fields of a copied request that [step.encode] is to fill. Any may be nil.
type target struct {
	urn, token, id        *string
	inputs, outputs, news **structpb.Struct
}

// encode writes what the stages have changed into a request. What they have not stays as the engine sent it.
func (s *step) encode(to target) error {
	if urn := s.providerURN(); urn != s.urn {
		*to.urn, *to.token = string(urn), string(s.entry.Type)
	}
	if to.id != nil {
		*to.id = s.now.id
	}
	changed := rpc.Fields{}
	add := func(field **structpb.Struct, given, now resource.PropertyMap) {
		if field != nil && !value.Identical(given, now) {
			changed[field] = now
		}
	}
	add(to.inputs, s.given.inputs, s.now.inputs)
	add(to.outputs, s.given.outputs, s.now.outputs)
	add(to.news, s.given.news, s.now.news)
	return s.fail(changed.Encode())
}

// diffRequest is req as the provider is to see it.
func (s *step) diffRequest(req *pulumirpc.DiffRequest) (*pulumirpc.DiffRequest, error) {
	req = rpc.Copy(req)
	req.IgnoreChanges = s.now.ignoreChanges
	return req, s.encode(target{&req.Urn, &req.Type, &req.Id, &req.OldInputs, &req.Olds, &req.News})
}

// note edits the resource's notes in the ledger, for later calls. It does not change s.noted.
func (s *step) note(edit func(*operation.Step)) {
	s.operation.Edit(s.urn, func(r *operation.Record) { edit(&r.Step) })
}

// end clears those notes, once the engine has finished with the resource.
func (s *step) end() { s.note(func(n *operation.Step) { *n = operation.Step{} }) }

func (s *step) emit(event operation.Event) { s.process.Emit(s.ctx, s.urn, event) }

func (s *step) warn(warnings []string) {
	for _, warning := range warnings {
		s.emit(operation.Warning("%s", warning))
	}
}
