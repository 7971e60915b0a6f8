package migration

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// A Trial is what the provider's Check and Diff say to a proposal. Making one leaves no trace in the operation.
type Trial struct {
	URN resource.URN
	// Type is the one that the provider knows.
	Type tokens.Type
	// Stored is the state that the engine has, and Program the inputs that the program gives.
	Stored  migrate.State
	Program resource.PropertyMap
	// Declared is Stored after the declared rules, and Ruled after those of the proposal too.
	Declared, Ruled migrate.State
	// Err is why Check rejects the inputs, or a call failed. It may quote secrets. The rest is set only without it.
	Err error
	// Rejected means that the error is Check's, which no change to state can mend.
	Rejected bool

	// Migrated is the state that the provider has judged, and News the checked inputs.
	Migrated migrate.State
	News     resource.PropertyMap
	// Diff never says "unknown".
	Diff    *pulumirpc.DiffResponse
	Reasons []string
	// Upgraded lists the outputs that an upgrader changed.
	Upgraded []resource.PropertyKey
	Events   []operation.Event

	from  *Layer
	step  *step
	req   *pulumirpc.DiffRequest
	check *pulumirpc.CheckRequest
}

// Try runs a Check and a Diff as the engine would, on a ledger of their own.
func (l *Layer) Try(ctx context.Context, p Proposal) *Trial {
	t := &Trial{URN: resource.URN(p.Diff.GetUrn()), from: l, req: rpc.Copy(p.Diff)}
	rules, options := l.process.Rules.Load().Only(t.URN.Type(), p.Rules), l.Options
	options.LegacyDiff = false
	if p.AsStored {
		rules, options.Upgrader = &ruleset.Index{}, None{}
	}
	observe := func(_ resource.URN, event operation.Event) { t.Events = append(t.Events, event) }
	scratch := New(l.process.Scratch(rules, observe), l.next(), options)
	scratch.standsInForPreviews.Store(l.standsInForPreviews.Load())
	scratch.proposal = p
	err := t.applyRules(ctx, scratch, p.Check)
	if err == nil && !p.RulesOnly {
		err = t.run(ctx, scratch)
	}
	if err != nil {
		t.Err = errors.New(plainMessage(err))
	}
	return t
}

func (t *Trial) applyRules(ctx context.Context, scratch *Layer, check *pulumirpc.CheckRequest) (err error) {
	t.req.News = check.GetNews()
	if t.step, err = scratch.stepOf(ctx, t.req); err != nil {
		return err
	}
	given := t.step.given
	t.Type, t.check = t.step.entry.Type, check
	t.Stored = migrate.State{ID: resource.ID(given.id), Inputs: given.inputs, Outputs: given.outputs}
	t.Program = given.news
	ruleCtx := t.step.ruleContext()
	ruleCtx.ID = given.id
	apply := func(rules rule.Chain) migrate.State {
		in, out, err := rules.ApplyBoth(given.inputs, given.outputs, ruleCtx)
		if err != nil { // the Check or the Diff reports it
			return t.Stored
		}
		return migrate.State{ID: resource.ID(out.ID), Inputs: in.Properties, Outputs: out.Properties}
	}
	rules, proposed := t.step.entry.Rules, len(scratch.proposal.Rules)
	t.Ruled = apply(rules)
	t.Declared = t.Ruled
	if proposed > 0 {
		t.Declared = apply(rules[:len(rules)-proposed])
	}
	return nil
}

func (t *Trial) run(ctx context.Context, scratch *Layer) error {
	checked, err := scratch.Check(ctx, t.check)
	t.Rejected = len(checked.GetFailures()) > 0
	if err = rejection(checked, err); err != nil {
		return err
	}
	t.req.News = checked.GetInputs()
	s, err := scratch.prepare(ctx, t.req)
	if err != nil {
		return err
	}
	if t.step = s; t.compare() != nil {
		return t.Err
	}
	if t.Unchanged() {
		err = s.upgradeAndRetake(t.req)
	}
	t.takeState()
	return err
}

func (t *Trial) compare() error {
	t.Diff, t.Err = t.step.decide(t.req)
	return t.Err
}

// decide is [step.compare] with no answer left to the engine.
func (s *step) decide(req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	diff, err := s.compare(req)
	if err == nil && diff.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		diff = s.compareInputs(diff)
	}
	return diff, err
}

func (t *Trial) takeState() {
	s := t.step
	t.Migrated = migrate.State{ID: resource.ID(s.idToStore()), Inputs: s.now.inputs, Outputs: s.now.outputs}
	t.News, t.Reasons, t.Upgraded = s.now.news, s.reasons, s.migration.Upgraded
}

// Unchanged reports whether the provider finds nothing to do.
func (t *Trial) Unchanged() bool {
	return t.Err == nil && t.Diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE
}

// SchemaVersion is the version that the provider gives state of this type, if it says.
func (t *Trial) SchemaVersion() (int, bool) {
	if t.step == nil {
		return 0, false
	}
	return t.step.schemaVersion()
}

// StoredVersion is the schema version that the state has after the rules.
func (t *Trial) StoredVersion() int {
	version, _ := bridgestate.Version(t.Ruled.Outputs) // one that is malformed has failed the trial
	return version
}

// Read reads the resource as the rules leave it, unless its [Cloud] has been read before. The error may quote
// secrets, or be [ErrNoObject].
func (t *Trial) Read(ctx context.Context) (migrate.State, error) {
	if t.step == nil {
		return migrate.State{}, t.Err
	}
	s := *t.step
	s.ctx = ctx
	if s.migration == nil { // the trial has failed early
		s.now.id, s.now.inputs, s.now.outputs = string(t.Ruled.ID), t.Ruled.Inputs, t.Ruled.Outputs
	}
	read, err := s.readCloud("to migrate it")
	if cloud := s.proposal.Cloud; cloud.made && cloud.resp.GetId() == "" {
		return read, ErrNoObject
	}
	return read, err
}

// AsNew is what the provider would give a new resource with the program's inputs, as far as it says. Values that
// it makes up differ from those of the trial.
func (t *Trial) AsNew(ctx context.Context) resource.PropertyMap {
	check, l := rpc.Copy(t.check), t.from
	check.Olds, check.RandomSeed = nil, []byte(rand.Text())
	checked, err := l.next().Check(ctx, check)
	if rejection(checked, err) != nil {
		return nil
	}
	values, _ := rpc.Decode(checked.GetInputs()) // what cannot be read is no default
	if values != nil && l.process.Previews.Load() {
		created, _ := l.next().Create(ctx, &pulumirpc.CreateRequest{
			Urn: check.GetUrn(), Name: check.GetName(), Type: check.GetType(),
			Properties: checked.GetInputs(), Preview: true,
		})
		planned, _ := rpc.Decode(created.GetProperties())
		maps.Copy(values, planned)
	}
	return values
}

// Preview makes the previewed Update for the trial's change.
func (t *Trial) Preview(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	s := *t.step
	s.ctx = ctx
	return s.updateCloud(rpc.AsUpdate(t.req))
}

func rejection(resp *pulumirpc.CheckResponse, err error) error {
	var reasons []string
	for _, failure := range resp.GetFailures() {
		reasons = append(reasons, strings.TrimPrefix(failure.GetProperty()+": "+failure.GetReason(), ": "))
	}
	if err != nil || reasons == nil {
		return err
	}
	slices.Sort(reasons) // the provider's order is not fixed
	return errors.New("the provider rejects its inputs: " + strings.Join(reasons, "; "))
}

// plainMessage is an error without what gRPC and [step.fail] have put around it.
func plainMessage(err error) string {
	message := status.Convert(err).Message()
	if problem, fix, isOurs := strings.Cut(message, ".\n"+stateUnchanged); isOurs {
		_, problem, _ = strings.Cut(problem, `": `)
		return strings.TrimSpace(problem + "." + fix)
	}
	return message
}
