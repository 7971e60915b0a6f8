package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// A writer puts a plan into words. All that it adds goes through [writer.add], which hides the secrets.
type writer struct {
	Stack
	shower
}

// Of reports a plan that has not been stored.
func Of(stack string, p *plan.Plan, hidden secrets.Set) Stack {
	w := &writer{Stack{Stack: stack, Status: Planned}, shower{hidden.Redactor()}}
	if p.IsBlocked() {
		w.Status = Blocked
	} else if p.IsEmpty() {
		w.Status = Current
	}
	for _, v := range p.Versions {
		w.Providers = append(w.Providers, ProviderChange{v.Name, cmp.Or(v.From, unpinned), cmp.Or(v.To, unpinned)})
	}
	for _, r := range p.Resources {
		w.resource(r)
		w.repairs(r)
	}
	w.blockers(p.Resources)
	w.notes(p)
	if _, outputs := p.StackOutputs(); w.Status == Planned {
		for _, name := range outputs.StableKeys() {
			w.Outputs = append(w.Outputs, string(name))
		}
	}
	return w.Stack
}

const unpinned = "unpinned"

// add takes the resource that a finding is about, or nil.
func (w *writer) add(list *[]Finding, r *plan.Resource, f Finding) {
	if r != nil {
		f.URN = cmp.Or(f.URN, r.URN)
		f.Position = Position(r.Position)
	}
	f.What = w.redact(f.What)
	f.Fix = w.redact(f.Fix)
	for i, line := range f.Details {
		f.Details[i] = w.redact(line)
	}
	*list = append(*list, f)
}

func (w *writer) resource(r *plan.Resource) {
	if r.Verdict == plan.Blocked {
		w.editNotes(r, 1)
		return
	}
	w.migration(r)
	switch {
	case r.Verdict == plan.Allowed && r.Cause == nil:
		w.add(&w.Left, r, Finding{Kind: KindAllowed, What: "is allowed, and stays as stored"})
	case r.Verdict == plan.Allowed:
		w.add(&w.Left, r, Finding{Kind: KindAllowed, What: "is allowed: it " + explain(r).What})
	case r.Verdict == plan.Left:
		f := w.explained(r)
		if f.Kind != KindUpdate { // the way out of a block
			f.Fix = ""
		}
		w.add(&w.Left, r, f)
		w.editNotes(r, 0)
	default:
		w.editNotes(r, 0)
	}
}

func (w *writer) migration(r *plan.Resource) {
	switch r.Presence {
	case plan.Forgotten:
		const what = "is forgotten; its object stays"
		w.add(&w.Migrates, r, Finding{URN: r.StoredURN, Kind: KindForget, What: what, Details: []string{"forget, and keep the object"}})
	case plan.Adopted:
		const what = "is adopted; its object exists"
		w.add(&w.Migrates, r, Finding{Kind: KindAdopt, What: what, Details: []string{"adopt the object that exists"}, Changes: w.stored(r.Changes)})
	default:
		words := migrationWords(r)
		f := Finding{Kind: KindMigrate, What: strings.Join(slices.Concat(words.whole, words.properties), "; "), Details: words.whole}
		if providers.IsProviderType(r.URN.Type()) {
			f.Changes = w.stored(r.Config)
		} else {
			f.Changes = w.stored(r.Changes)
		}
		if f.What != "" {
			w.add(&w.Migrates, r, f)
		}
	}
}

// explained is [explain] with the values.
func (w *writer) explained(r *plan.Resource) Finding {
	f := explain(r)
	if len(r.Edits) > 0 {
		f.Edit = w.edit(r.Edits[0])
	}
	switch c := r.Cause.(type) {
	case plan.Updates:
		f.Changes = w.pending(c.Diff, c.Authors)
	case plan.Replaced:
		authors := map[resource.PropertyKey]replacement.Author{}
		for _, key := range value.Roots(c.Diff.Paths) {
			authors[key] = c.Diff.Sides.AuthorOf(resource.PropertyPath{string(key)})
		}
		f.Changes = w.pending(c.Diff, authors)
	case plan.FollowsID:
		if c.ID.Stack == "" {
			f.Edit = w.edit(plan.Edit{Old: c.Place, New: c.Place, Value: resource.NewProperty(c.ID.From)})
		}
	case plan.ExposesSecret:
		f.Edit = w.edit(plan.Edit{Option: "additionalSecretOutputs", Old: string(c.Old), New: string(c.Heirs[0])})
	}
	return f
}

// editNotes has a note for each edit, if there are more than some.
func (w *writer) editNotes(r *plan.Resource, moreThan int) {
	if len(r.Edits) <= moreThan {
		return
	}
	for _, e := range r.Edits {
		w.add(&w.Notes, r, Finding{Kind: KindEdit, What: editSentence(e), Edit: w.edit(e)})
	}
}

// blockers lists a resource under the one that its trouble comes from.
func (w *writer) blockers(all []*plan.Resource) {
	var findings []Finding
	dependents := map[resource.URN][]resource.URN{}
	for _, r := range all {
		if r.Verdict == plan.Blocked && r.BlockedBy == "" {
			w.add(&findings, r, w.explained(r))
		} else if r.Verdict == plan.Blocked {
			dependents[r.BlockedBy] = append(dependents[r.BlockedBy], r.URN)
		}
	}
	for _, f := range findings {
		f.Dependents = dependents[f.URN]
		w.Blocked = append(w.Blocked, &f)
	}
}

func (w *writer) notes(p *plan.Plan) {
	byURN := map[resource.URN]*plan.Resource{}
	for _, r := range p.Resources {
		byURN[r.URN] = r
	}
	said := map[string]bool{}
	for _, n := range p.Notes {
		f := Finding{URN: n.URN, Kind: KindNote, What: noteWords(n)}
		if n.Kind == plan.EndedEarly {
			f.Kind = KindError
		}
		if key := string(f.URN) + f.What; !said[key] {
			said[key] = true
			w.add(&w.Notes, byURN[n.URN], f)
		}
	}
}

func (w *writer) repairs(r *plan.Resource) {
	var reasons []string
	for _, repair := range r.Repairs {
		text := ruletext.Flow(repair.Rule)
		shown := Repair{
			URN: r.URN, Type: r.Type, Rule: w.redact(text), Assumed: repair.Assumed, Unless: repair.Unless, since: r.Version,
		}
		w.Repairs = append(w.Repairs, shown)
		if shown.Rule != text {
			reasons = append(reasons, "its rule would hold a secret")
		} else if repair.Unless != "" {
			reasons = append(reasons, fmt.Sprintf("`%s` is wrong if %s", repair.Rule.String(), repair.Unless))
		}
	}
	reasons = append(reasons, map[plan.Unsavable]string{
		plan.RulesFallShort:      "rules alone would leave it otherwise",
		plan.HarmedByOthersRules: "the rules for others of its type would change it too",
	}[r.Unsavable])
	if reasons[0] != "" {
		w.add(&w.unsavable, r, Finding{What: reasons[0]})
	}
}

// An Offer is entries for a move file that would unblock a resource, and the question to ask about them.
type Offer struct {
	Question string
	Entries  moves.Set
}

// OffersOf puts the offers of a plan into words.
func OffersOf(p *plan.Plan, hidden secrets.Set) (all []Offer) {
	for _, offer := range p.Offers() {
		subject, question := describe(offer.Resource.URN), ""
		switch c := offer.Resource.Cause.(type) {
		case plan.Renamed:
			old, now := describeBoth(offer.Resource.URN, c.To)
			question = fmt.Sprintf("Is %s the same object as %s?", now, old)
		case plan.Split:
			question = fmt.Sprintf("Forget %s, and keep its object for %s?", subject, describeAll(c.Into))
		case plan.Exists:
			question = fmt.Sprintf("Adopt the object %q as %s?", c.ID, subject)
		}
		all = append(all, Offer{indent(hidden.Redact(question)), offer.Entries})
	}
	return all
}

// End gives a stack its last status, and the error that has led to it.
func (s *Stack) End(status Status, err error, hidden secrets.Set) {
	s.Status = status
	s.Error = hidden.Redact(strings.TrimSpace(err.Error()))
}

// WaitFor blocks a stack because its new outputs would block one that reads them.
func (s *Stack) WaitFor(reader string) {
	s.Status = Blocked
	s.Blocked = append(s.Blocked, &Finding{
		Kind: KindWaits,
		What: fmt.Sprintf("It waits for stack %q, which its new outputs would block: %s", reader, listed(s.Outputs)),
		Fix:  "Mend that stack first, or give this one alone with --stack.",
	})
}

// Doubt puts into words why verifying has failed.
func Doubt(err error) error {
	var surprises plan.SurpriseError
	if !errors.As(err, &surprises) {
		return err
	}
	var steps []string
	for _, s := range surprises {
		steps = append(steps, fmt.Sprintf("%s %s (planned: %s)", s.Seen, describe(s.URN), s.Planned))
	}
	slices.Sort(steps)
	return fmt.Errorf("a plain preview has steps that the plan did not: %s", listed(steps))
}

// ProgramFails says why a preview has failed. After a change of version, that is often an old name in the program.
func ProgramFails(reason string, isUpgrade bool) error {
	if isUpgrade {
		return fmt.Errorf("`pulumi preview` failed:\n%s\n%s", reason, pointerToFix)
	}
	return fmt.Errorf("`pulumi preview` failed:\n%s", reason)
}

const pointerToFix = "If the program still has the old version's names, `stateshim fix` edits it."

func noteWords(n plan.Note) string {
	switch n.Kind {
	case plan.NoSuchName:
		return fmt.Sprintf("--allow %q matches no resource", n.Text)
	case plan.NothingToAdopt:
		return fmt.Sprintf("`adopt: %s` in the move file matches no resource", n.Text)
	case plan.NoObject:
		return "no longer exists in the cloud; `pulumi refresh` takes it out of state"
	case plan.Overwritten:
		return fmt.Sprintf("has no schema version, so the provider's upgraders run, and replace %s. "+
			"If the state is current, keep it with a `schemaVersion` rule for %d", listed(n.Keys), n.Version)
	case plan.Unconfigured:
		return "has unknown config, so its resources were not judged"
	case plan.EndedEarly:
		return "The preview ended early, so there may be more:\n" + n.Text + "\n" + pointerToFix
	case plan.ReadsStack:
		return fmt.Sprintf("It reads stack %q, whose outputs change: %s", n.Text, listed(n.Keys))
	case plan.ConfigPending:
		return "keeps its stored config until `pulumi up`; the program gives another " + listed(n.Keys)
	}
	return n.Text
}
