package migration

import (
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A Plan is the state to store for a resource, and what plain Pulumi will then do with it.
type Plan struct {
	// State has every secret marked, and no kept names.
	State migrate.State
	// Upgraded is the outputs as the provider has them after its upgraders, as far as it shows that.
	Upgraded resource.PropertyMap
	// Stale is false if the stored state needs no migrating.
	Stale bool
	// Read has the outputs that come from the cloud, and Followed the properties that follow another resource's ID.
	Read, Followed []resource.PropertyKey
	IDWasRead      bool
	// NeedsShim is set if the program works only as the shim translates it. It says how plain Pulumi fares.
	NeedsShim error
	// IDStillIn is an output that holds the old value of a changed ID.
	IDStillIn resource.PropertyKey

	idChange operation.IDChange
}

// Adopt tells a resource's dependents of the ID in its plan.
func (l *Layer) Adopt(plan Plan) { l.process.Operation().AddIDChange(plan.idChange) }

// Plan ends a trial that has no error.
func (t *Trial) Plan() (Plan, error) {
	s, inputs := t.step, t.step.knownInputs()
	if !t.Unchanged() {
		var err error
		if s, inputs, err = t.withoutRealChanges(); err != nil {
			return Plan{}, errors.New(plainMessage(err))
		}
	}
	id := s.idToStore()
	if err := s.refuseSecretID(id); err != nil {
		return Plan{}, err
	}
	exit := s.exit(secrets.Exit{Like: inputs})
	plan := Plan{
		State: migrate.State{ID: resource.ID(id), Inputs: inputs, Outputs: exit.Protect(s.now.outputs)},
		Stale: len(s.reasons) > 0, Upgraded: s.now.outputs,
		Read: s.fromRead, Followed: s.followed, IDWasRead: s.readID != "",
	}
	if s.erased != nil {
		plan.Upgraded = s.erased
	}
	if !plan.Stale {
		plan.State.Outputs = s.given.outputs
		plan.Stale = len(value.ChangedKeys(s.given.inputs, s.now.inputs)) > 0
	}
	if id != s.given.id {
		plan.idChange = s.idChange(s.given.id, id, true)
		plan.IDStillIn = plan.idChange.StillIn
	}
	plan.NeedsShim = t.withoutShim(plan.State)
	return plan, nil
}

// knownInputs is the program's inputs, with the stored value for each that is unknown. A provider may see no
// change in such an input, but state cannot hold it.
func (s *step) knownInputs() resource.PropertyMap {
	inputs := s.now.news.Copy()
	for key, v := range s.now.news {
		if !v.ContainsUnknowns() {
			continue
		}
		if delete(inputs, key); s.now.inputs.HasValue(key) {
			inputs[key] = s.now.inputs[key]
		}
	}
	return inputs
}

// idToStore is the present ID if migrating has changed it, now or in an earlier operation.
func (s *step) idToStore() string {
	switch present := s.migration.PresentID; {
	case s.readID != "":
		return s.readID
	case s.reportedID != "":
		return s.reportedID
	case s.migratedFrom() != "":
		return present
	// An ordinary update can change an ID too. An upgrader builds the new one around the old.
	case strings.Contains(present, s.given.id) && s.mayMigrateIDs():
		return present
	}
	return s.given.id
}

// withoutRealChanges finds inputs in which the provider sees no change: the program's, with the stored
// value wherever they differ. Only then does a released binary show its upgraded state. If there are none,
// its upgraders are left for the real update.
func (t *Trial) withoutRealChanges() (*step, resource.PropertyMap, error) {
	const mostRounds = 3
	s, diff := *t.step, t.Diff
	s.now.news = s.now.news.Copy()
	for range mostRounds {
		roots := rpc.Roots(rpc.DifferingKeys(diff))
		for key, v := range s.now.news {
			if v.ContainsUnknowns() {
				roots = append(roots, key)
			}
		}
		if len(roots) == 0 {
			roots = value.ChangedKeys(s.now.inputs, s.now.news)
		}
		before := s.now.news.Copy()
		for _, root := range roots {
			if delete(s.now.news, root); s.now.inputs.HasValue(root) {
				s.now.news[root] = s.now.inputs[root]
			}
		}
		if len(value.ChangedKeys(before, s.now.news)) == 0 {
			break
		}
		var err error
		if diff, err = s.decide(t.req); err != nil {
			break
		}
		if diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
			return &s, s.now.news, s.upgradeAndRetake(t.req)
		}
	}
	return t.step, t.step.now.inputs, nil
}

// withoutShim makes the Check and Diff that plain Pulumi will make on the planned state, if the shim has
// translated anything that the program gave. It fails if they find more than the trial did.
func (t *Trial) withoutShim(planned migrate.State) error {
	s := t.step
	if len(s.noted.Substituted) == 0 && !s.noted.Translated && len(s.ignored.moved) == 0 {
		return nil
	}
	news := value.Clone(t.Program)
	for _, text := range s.given.ignoreChanges {
		if path, err := resource.ParsePropertyPath(text); err == nil {
			path.Reset(planned.Inputs, news)
		}
	}
	req := rpc.Copy(t.req)
	req.Id = string(planned.ID)
	fields := rpc.Fields{&req.Olds: planned.Outputs, &req.OldInputs: planned.Inputs, &req.News: news}
	if err := fields.Encode(); err != nil {
		return err
	}
	check := &pulumirpc.CheckRequest{
		Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(), Olds: req.GetOldInputs(), News: req.GetNews(),
	}
	// A rejected ID must stay rejected, so this asks past the ledger.
	checked, err := s.next().Check(s.ctx, check)
	if err = rejection(checked, err); err != nil {
		return errors.New(plainMessage(err))
	}
	req.News = checked.GetInputs()
	bare, err := s.stepOf(s.ctx, req)
	if err != nil {
		return err
	}
	diff, err := bare.decide(req)
	if err != nil {
		return errors.New(plainMessage(err))
	}
	known := rpc.Roots(rpc.DifferingKeys(t.Diff))
	more := slices.DeleteFunc(rpc.Roots(rpc.DifferingKeys(diff)), func(key resource.PropertyKey) bool {
		return slices.Contains(known, key)
	})
	if len(more) > 0 {
		return errors.New("plain Pulumi would change " + names(more))
	}
	return nil
}

// NewPath is where the rules take what a program calls path, in inputs or in outputs.
func (t *Trial) NewPath(path rule.Path) rule.Path {
	if t.step == nil {
		return path
	}
	return t.step.inputRules.Follow(path, t.step.ruledInputs.Changes)[0]
}

// NewOutputPath is [Trial.NewPath] for rules that act on outputs.
func (t *Trial) NewOutputPath(path rule.Path) rule.Path {
	if t.step == nil {
		return path
	}
	onOutputs := func(r rule.Rule) bool { return !r.AppliesTo(rule.Outputs) }
	return slices.DeleteFunc(slices.Clone(t.step.entry.Rules), onOutputs).Move(path)
}

// OldIDsGiven lists the inputs in which the program gives an old ID that the provider rejects.
func (t *Trial) OldIDsGiven() []string {
	if t.step == nil {
		return nil
	}
	return t.step.noted.Substituted
}
