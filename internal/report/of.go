package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A writer puts a plan into words. All that it adds goes through [writer.add], which hides the secrets.
type writer struct {
	Stack
	redact func(string) string
}

// Of reports a plan that has not been stored.
func Of(stack string, p *plan.Plan, hidden secrets.Set) Stack {
	w := &writer{Stack{Stack: stack, Status: Planned}, hidden.Redactor()}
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
	said := map[string]bool{}
	for _, n := range p.Notes {
		if f := (Finding{URN: n.URN, What: noteWords(n)}); !said[fmt.Sprint(f)] {
			said[fmt.Sprint(f)] = true
			w.add(&w.Notes, f)
		}
	}
	if _, outputs := p.StackOutputs(); w.Status == Planned {
		for _, name := range outputs.StableKeys() {
			w.Outputs = append(w.Outputs, string(name))
		}
	}
	return w.Stack
}

const unpinned = "unpinned"

func (w *writer) add(list *[]Finding, f Finding) {
	f.What, f.Fix = w.redact(f.What), w.redact(f.Fix)
	for i, line := range f.Details {
		f.Details[i] = w.redact(line)
	}
	*list = append(*list, f)
}

func (w *writer) resource(r *plan.Resource) {
	if r.Verdict == plan.Blocked {
		return
	}
	if r.Presence == plan.Forgotten {
		w.add(&w.Migrates, Finding{URN: r.StoredURN, What: "is forgotten; its object stays"})
	} else if what := migrationWords(r); what != "" {
		w.add(&w.Migrates, Finding{URN: r.URN, What: what})
	}
	switch {
	case r.Verdict == plan.Allowed && r.Cause == nil:
		w.add(&w.Left, Finding{URN: r.URN, What: "is allowed, and stays as stored"})
	case r.Verdict == plan.Allowed:
		w.add(&w.Left, Finding{URN: r.URN, What: "is allowed: it " + explain(r).What})
	default:
		if r.Verdict == plan.Left {
			w.add(&w.Left, explain(r))
		}
		for _, edit := range editWords(r.Edits) {
			w.add(&w.Notes, Finding{URN: r.URN, What: edit})
		}
	}
}

// blockers lists a resource under the one that its trouble comes from.
func (w *writer) blockers(all []*plan.Resource) {
	var findings []Finding
	dependents := map[resource.URN][]resource.URN{}
	for _, r := range all {
		if r.Verdict == plan.Blocked && r.BlockedBy == "" {
			w.add(&findings, explain(r))
		} else if r.Verdict == plan.Blocked {
			dependents[r.BlockedBy] = append(dependents[r.BlockedBy], r.URN)
		}
	}
	for _, f := range findings {
		f.Dependents = dependents[f.URN]
		w.Blocked = append(w.Blocked, &f)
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
		w.add(&w.unsavable, Finding{URN: r.URN, What: reasons[0]})
	}
}

// End gives a stack its last status, and the error that has led to it.
func (s *Stack) End(status Status, err error, hidden secrets.Set) {
	s.Status, s.Error = status, hidden.Redact(strings.TrimSpace(err.Error()))
}

// WaitFor blocks a stack because its new outputs would block one that reads them.
func (s *Stack) WaitFor(reader string) {
	s.Status, s.Blocked = Blocked, append(s.Blocked, &Finding{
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

func noteWords(n plan.Note) string {
	switch n.Kind {
	case plan.NoSuchName:
		return fmt.Sprintf("--allow %q matches no resource", n.Text)
	case plan.NoObject:
		return "no longer exists in the cloud; `pulumi refresh` takes it out of state"
	case plan.Overwritten:
		return fmt.Sprintf("has no schema version, so the provider's upgraders run, and replace %s. "+
			"If the state is current, keep it with a `schemaVersion` rule for %d", listed(n.Keys), n.Version)
	case plan.Unconfigured:
		return "has unknown config, so its resources were not judged"
	case plan.EndedEarly:
		return "The preview ended early, so there may be more:\n" + n.Text
	case plan.ReadsStack:
		return fmt.Sprintf("It reads stack %q, whose outputs change: %s", n.Text, listed(n.Keys))
	case plan.ConfigPending:
		return "keeps its stored config until `pulumi up`; the program gives another " + listed(n.Keys)
	}
	return n.Text
}
