package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// explain says why a resource is left or blocks, and what to do about it.
func explain(r *plan.Resource) Finding {
	switch c := r.Cause.(type) {
	case plan.Creates:
		return Finding{Kind: KindCreate, What: string(c.Op)}
	case plan.Updates:
		return explainUpdate(c)
	case plan.Retries:
		return Finding{Kind: KindUpdate, What: "retry the update that failed"}
	case plan.Deleted:
		return Finding{
			Kind: KindDelete, What: "would be deleted: the program no longer has it",
			Fix: "If it was renamed, give it an alias or use --moves. " + allowHint(r),
		}
	case plan.Fails:
		return Finding{
			Kind: KindError, What: "would fail: " + c.Message, Details: editWords(r.Edits),
			Fix: cmp.Or(editFix(r), "Change the program, or declare a rule and give it with --rules."),
		}
	case plan.Replaced:
		return explainReplacement(r, c)
	case plan.FollowsID:
		return explainID(c)
	case plan.MigratedByProgram:
		return Finding{
			Kind: KindWaits, What: "has a state migration of the program's own that no update has stored yet",
			Fix: "Run `pulumi up` with that migration on the old provider version first. " + allowHint(r),
		}
	case plan.NotKnownYet, plan.HoldsUnseenID, plan.UnknownConfig:
		return explainUnknown(r)
	case plan.NeedsShim, plan.ExposesSecret, plan.Orphaned:
		return explainEdit(r)
	case plan.Renamed, plan.Split, plan.Exists, plan.NotAdopted, plan.StillDeclared:
		return explainMove(r)
	case plan.OrphanedConfig, plan.OldConfig, plan.Downgrade, plan.NewProvider, plan.HiddenPlugin:
		return explainProvider(r)
	}
	return Finding{What: fmt.Sprintf("has a cause with no words, %T", r.Cause)}
}

func explainUnknown(r *plan.Resource) Finding {
	f := Finding{Kind: KindNotKnown}
	switch c := r.Cause.(type) {
	case plan.NotKnownYet:
		f.What = "is not known yet: the program makes it only once a changing value is known"
		if c.Input != "" {
			f.What = fmt.Sprintf("is not known yet: %s is unknown in a preview, and a new value would replace it", c.Input)
		}
		f.Fix = "Upgrade first, and then make the change that it waits for."
		if len(c.WaitsFor) > 0 {
			f.Fix = fmt.Sprintf("It waits for the change to %s. Upgrade first, and then make that change.", describeAll(c.WaitsFor))
		}
	case plan.HoldsUnseenID:
		f.What = fmt.Sprintf("cannot be judged: %s holds the ID of %s, which changes, and its component "+
			"does not run behind stateshim", c.Place, describe(c.Of))
		f.Fix = allowHint(r)
	case plan.UnknownConfig:
		f.What = fmt.Sprintf("cannot be judged: the config of its provider %q is not known in a preview", c.Provider.Name())
		f.Fix = "Make the changes that this config depends on before the upgrade, or after it. " + allowHint(r)
	}
	return f
}

func explainEdit(r *plan.Resource) Finding {
	f := Finding{Kind: KindEdit, Details: editWords(r.Edits)}
	switch c := r.Cause.(type) {
	case plan.NeedsShim:
		f.What = "works only as stateshim translates the program; without it, " + c.Without
		f.Fix = cmp.Or(editFix(r), "Change the program to the provider's new names and forms.")
	case plan.ExposesSecret:
		f.What = fmt.Sprintf("has %s in additionalSecretOutputs, and that value is now in %s", c.Old, listed(c.Heirs))
		f.Fix = "List the new name there, or a replacement would store the value in plain text."
	case plan.Orphaned:
		var drops []string
		for _, o := range c.Orphans {
			drops = append(drops, "`"+ruletext.Item(rule.Rule{Kind: rule.Drop, Path: o.From}.On(rule.Inputs))+"`")
		}
		f.What = "would lose a value that the program gave under an old name"
		f.Fix = editFix(r) + " If the value is meant to go, declare " + strings.Join(drops, " and ") + " as its first rule."
	}
	return f
}

func explainProvider(r *plan.Resource) Finding {
	f := Finding{Kind: KindProvider}
	switch c := r.Cause.(type) {
	case plan.OrphanedConfig:
		f.What = "has config that the new version lacks, and that the program gives under no other name: " + listed(c.Keys)
		f.Fix = "Give the same value under its new name, as `stateshim fix` does. " +
			"If it is meant to go, confirm that with a `drop` among the `config` rules."
	case plan.OldConfig:
		f.What = "has config that only the rules make right: " + listed(c.Keys)
		f.Fix = "Change that config to the provider's new names and shapes, as `stateshim fix --rules` does."
	case plan.Downgrade:
		f.What = fmt.Sprintf("would go down from %s to %s, and an older version drops what it does not know", c.From, c.To)
		f.Fix = fmt.Sprintf("Bring this checkout up to date, so that it uses %s %s or later.", c.Name, c.From)
	case plan.NewProvider:
		f.What = "is new, and either its parent is too, or its resources come from providers with different config"
		f.Fix = createFirst(r.URN)
	case plan.HiddenPlugin:
		f.What = "cannot be stored: the preview hides a part of its plugin, which equals a secret in the config"
		f.Fix = "If that value is no secret, set it as plain config."
	}
	return f
}

func createFirst(urn resource.URN) string {
	return fmt.Sprintf("Create it first, with `pulumi up --target %s`.", shellquote.Join(string(urn)))
}

func allowHint(r *plan.Resource) string {
	return fmt.Sprintf("To leave it to `pulumi up`, add `--allow %s`.", shellquote.Join(r.URN.Name()))
}

var authorWords = []struct {
	author replacement.Author
	format string
}{
	{replacement.Program, "you changed %s"},
	{replacement.Provider, "the new version changes %s"},
	{replacement.Drift, "drift that was there before changes %s"},
	{replacement.Unknown, "%s is not known yet"},
}

func explainUpdate(c plan.Updates) Finding {
	keys := slices.Sorted(maps.Keys(c.Authors))
	f := Finding{Kind: KindUpdate, What: strings.TrimSpace("update " + listed(keys))}
	for _, words := range authorWords {
		own := slices.DeleteFunc(slices.Clone(keys), func(key resource.PropertyKey) bool { return c.Authors[key] != words.author })
		if len(own) > 0 {
			f.Details = append(f.Details, fmt.Sprintf(words.format, listed(own)))
		}
	}

	var ways []string
	for _, d := range c.ByUpgrade {
		present := "the value that it has in the cloud"
		if !value.IsNull(d.Present) {
			present = ruletext.Constant(d.Present)
		}
		ways = append(ways, fmt.Sprintf("To keep %s, set it in the program to %s.", value.PathString(d.Path), present))
		if !value.IsNull(d.Wanted) {
			ways = append(ways, fmt.Sprintf("If it lives only in the provider, declare the rule `%s`.",
				ruletext.Item(rule.Defaulting(d.Path, d.Wanted))))
		}
	}
	f.Fix = strings.Join(ways, " ")
	return f
}

func explainID(c plan.FollowsID) Finding {
	f, fate := Finding{Kind: KindChangedID, Fix: "Give it the old value in the program."}, "would be updated"
	if c.Failure != "" {
		fate = "would fail"
		f.Details = []string{c.Failure}
	} else if c.Op != apitype.OpUpdate {
		fate = "would be replaced"
	}
	if c.ID.Stack != "" {
		f.What = fmt.Sprintf("%s: %s is given an output of stack %q, which changes with an ID there", fate, c.Place, c.ID.Stack)
		f.Fix = "Have that stack export the old value."
		return f
	}
	f.What = fmt.Sprintf("%s: %s is given the ID of %s, which changes from %q to %q",
		fate, c.Place, describe(c.ID.Of), c.ID.From, c.ID.To)
	if c.ID.StillIn != "" {
		f.Fix = fmt.Sprintf("That resource's output %s still holds the old value. Use that in the program.", c.ID.StillIn)
	}
	if c.Failure == "" {
		f.Fix += " If it wants the new form, declare a `rewrite` rule for " + c.Place + "."
	}
	return f
}

// editFix is empty unless the program has an old name.
func editFix(r *plan.Resource) string {
	if slices.ContainsFunc(r.Edits, func(e plan.Edit) bool { return e.Kind != plan.OldID }) {
		return "Make that edit, or run `stateshim fix`."
	}
	return ""
}

func editWords(edits []plan.Edit) (lines []string) {
	for _, e := range edits {
		lines = append(lines, editSentence(e))
	}
	slices.Sort(lines)
	return lines
}

func editSentence(e plan.Edit) string {
	switch e.Kind {
	case plan.InOption:
		return fmt.Sprintf("%s has %s; write %s", e.Option, e.Old, e.New)
	case plan.OldName:
		return fmt.Sprintf("the program gives %s; write %s", e.Old, e.New)
	case plan.NoLongerGiven:
		return fmt.Sprintf("the program no longer gives %s; if that is not meant, write %s", e.Old, e.New)
	}
	return fmt.Sprintf("the program gives %s an ID in its old form; use the resource's id", e.Old)
}
