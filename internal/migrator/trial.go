package migrator

import (
	"cmp"
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// A Proposal is one resource, and a way to migrate it.
type Proposal struct {
	// Resource has the program's inputs as its new ones.
	Resource Resource
	Provider Provider
	// Rules run after the declared ones.
	Rules rule.Chain
	Extras
	// AsStored leaves out all rules and upgraders, as plain Pulumi would.
	AsStored bool
	// RulesOnly ends the trial before its Check. It then has only what the rules make of the state.
	RulesOnly bool
}

// Extras are what a proposal does besides its rules.
type Extras struct {
	// Describe, if set, gives a delta to outputs that the rules leave without one.
	Describe func(outputs resource.PropertyMap) resource.PropertyMap
	// Take, if set, goes into the outputs after that.
	Take *Take
	// Cloud is shared by the proposals for one resource, so that it is read once at most.
	Cloud *Cloud
	// Remedies has the checked inputs that a policy changes. Null removes one.
	Remedies resource.PropertyMap
}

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
	// Diff never leaves the answer to the engine.
	Diff   Diff
	Events []operation.Event
	// Migration is as far as the trial has got.
	Migration Migration

	isPrepared bool
}

// Try runs a Check and a Diff as the engine would, on a ledger of their own.
func (mg Migrator) Try(ctx context.Context, p Proposal) *Trial {
	given := p.Resource
	t := &Trial{URN: given.URN, Stored: given.State(), Program: given.News}
	rules := mg.process.Rules.Load().Only(t.URN.Type(), p.Rules)
	if p.AsStored {
		rules = &ruleset.Index{}
		mg.Upgrader = None{}
	}
	mg.process = mg.process.Scratch(rules, func(_ resource.URN, event operation.Event) {
		t.Events = append(t.Events, event)
	})

	t.Migration = mg.Begin(given, p.Provider)
	t.Migration.extras = p.Extras
	t.Type = t.Migration.entry.Type
	all := t.Migration.entry.Rules
	t.Ruled = ruledBy(ctx, t.Migration, all)
	t.Declared = t.Ruled
	if len(p.Rules) > 0 {
		t.Declared = ruledBy(ctx, t.Migration, all[:len(all)-len(p.Rules)])
	}
	if !p.RulesOnly {
		t.Err = brief(t.run(ctx))
	}
	return t
}

// TryCheck is [CheckProgram] on a ledger of its own. The result is the zero value if it fails.
func (mg Migrator) TryCheck(ctx context.Context, given Resource, provider Provider) Check {
	mg.process = mg.process.Scratch(mg.process.Rules.Load(), nil)
	_, check, _ := CheckProgram(ctx, mg.Begin(given, provider))
	return check
}

func ruledBy(ctx context.Context, m Migration, rules rule.Chain) migrate.State {
	ruleCtx := m.ruleContext(ctx)
	ruleCtx.ID = m.Given.ID
	inputs, outputs, err := rules.ApplyBoth(m.Given.Inputs, m.Given.Outputs, ruleCtx)
	if err != nil { // the Check or the Diff reports it
		return m.Given.State()
	}
	return migrate.State{ID: resource.ID(outputs.ID), Inputs: inputs.Properties, Outputs: outputs.Properties}
}

// next begins another call of the same trial.
func (s *subject) next(given Resource) Migration {
	m := s.Begin(given, s.provider)
	m.extras = s.extras
	return m
}

func (t *Trial) run(ctx context.Context) error {
	news, err := t.check(ctx)
	if err != nil {
		return err
	}
	checked := t.Migration.Given
	checked.News = news
	m, err := Prepare(ctx, t.Migration.next(checked))
	if err != nil {
		return err
	}
	t.Migration = m
	t.isPrepared = true

	if t.Diff, err = compareFully(ctx, m); err != nil {
		return err
	}
	if !t.Diff.Changes {
		if m, err = run(ctx, m, upgradeUnchanged, takeAgain); err != nil {
			return err
		}
	}
	t.Migration = m
	t.Migrated = m.Now.State()
	t.Migrated.ID = resource.ID(idsOf(ctx, m).toStore())
	t.News = m.Now.News
	return nil
}

// check gives the inputs that the engine would pass to Diff.
func (t *Trial) check(ctx context.Context) (resource.PropertyMap, error) {
	given := t.Migration.Given
	given.ID = "" // Check is told of neither
	given.IgnoreChanges = nil
	_, check, err := CheckProgram(ctx, t.Migration.next(given))
	t.Rejected = len(check.Rejections) > 0
	if err = cmp.Or(err, check.refusal()); err != nil {
		return nil, err
	}
	news, err := check.Inputs()
	if news != nil && check.WithKept != nil {
		news = check.WithKept(news)
	}
	return t.Migration.remedied(news), err
}

func (s *subject) remedied(checked resource.PropertyMap) resource.PropertyMap {
	if len(s.extras.Remedies) == 0 {
		return checked
	}
	checked = checked.Copy()
	for key, v := range s.extras.Remedies {
		checked[key] = v
		if v.IsNull() {
			delete(checked, key)
		}
	}
	return checked
}

// Unchanged reports whether the provider finds nothing to do.
func (t *Trial) Unchanged() bool { return t.Err == nil && !t.Diff.Changes }

// StoredVersion is the schema version that the state has after the rules.
func (t *Trial) StoredVersion() int {
	version, _ := bridgestate.Version(t.Ruled.Outputs) // one that is malformed has failed the trial
	return version
}

// Read reads the resource as the rules leave it, unless its [Cloud] has been read before. The error may quote
// secrets, or be [ErrNoObject].
func (t *Trial) Read(ctx context.Context) (migrate.State, error) {
	m := t.Migration
	if !t.isPrepared {
		m.Now.ID = string(t.Ruled.ID)
		m.Now.Inputs = t.Ruled.Inputs
		m.Now.Outputs = t.Ruled.Outputs
	}
	read, err := readCloud(ctx, m, "to migrate it")
	if m.extras.Cloud.hasNoObject() {
		return read, ErrNoObject
	}
	return read, err
}

// NewPath is where the rules take what a program calls path, in inputs or in outputs.
func (t *Trial) NewPath(path rule.Path) rule.Path {
	return t.Migration.inputRules.Follow(path, t.Migration.ruledInputs.Changes)[0]
}

// NewOutputPath is [Trial.NewPath] for rules that act on outputs.
func (t *Trial) NewOutputPath(path rule.Path) rule.Path {
	skipsOutputs := func(r rule.Rule) bool { return !r.AppliesTo(rule.Outputs) }
	return slices.DeleteFunc(slices.Clone(t.Migration.entry.Rules), skipsOutputs).Move(path)
}

// OldIDsGiven lists the inputs in which the program gives an old ID that the provider rejects.
func (t *Trial) OldIDsGiven() []string { return t.Migration.noted.Substituted }
