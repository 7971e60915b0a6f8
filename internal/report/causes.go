package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

// explain says why a resource is left or blocks, and what to do about it.
func explain(r *plan.Resource) (f Finding) {
	switch c := r.Cause.(type) {
	case plan.Creates:
		f.What = string(c.Op)
	case plan.Updates:
		f = explainUpdate(c)
	case plan.Retries:
		f.What = "retry the update that failed"
	case plan.Deleted:
		f.What = "would be deleted: the program no longer has it"
		f.Fix = "If it was renamed, give it an alias or use --moves. " + allowHint(r)
	case plan.Renamed:
		f = explainRename(r, c)
	case plan.StillDeclared:
		f.What = "cannot be forgotten: the program still has it"
		f.Fix = fmt.Sprintf("Remove it from the program, or remove the entry at %s.", c.Entry)
	case plan.Fails:
		f.What, f.Details = "would fail: "+c.Message, editWords(r.Edits)
		f.Fix = "Change the program, or declare a rule and give it with --rules."
	case plan.Replaced:
		f = explainReplacement(r, c)
	case plan.FollowsID:
		f = explainID(c)
	case plan.HoldsUnseenID:
		f.What = fmt.Sprintf("cannot be judged: %s holds the ID of %s, which changes, and its component "+
			"does not run behind stateshim", c.Place, describe(c.Of))
		f.Fix = allowHint(r)
	case plan.UnknownConfig:
		f.What = fmt.Sprintf("cannot be judged: the config of its provider %q is not known in a preview", c.Provider.Name())
		f.Fix = "Make the changes that this config depends on before the upgrade, or after it. " + allowHint(r)
	case plan.MigratedByProgram:
		f.What = "has a state migration of the program's own that no update has stored yet"
		f.Fix = "Run `pulumi up` with that migration on the old provider version first. " + allowHint(r)
	case plan.NeedsShim:
		f.What, f.Details = "works only as stateshim translates the program; without it, "+c.Without, editWords(r.Edits)
		f.Fix = "Change the program to the provider's new names and forms."
	case plan.ExposesSecret:
		f.What = fmt.Sprintf("has %s in additionalSecretOutputs, and that value is now in %s", c.Old, listed(c.Heirs))
		f.Fix = "List the new name there, or a replacement would store the value in plain text."
	case plan.Orphaned:
		f = explainOrphans(c.Orphans)
	default:
		f = explainProvider(r)
	}
	f.URN = r.URN
	return f
}

func explainProvider(r *plan.Resource) (f Finding) {
	switch c := r.Cause.(type) {
	case plan.OrphanedConfig:
		f.What = "has config that the new version lacks, and that the program gives under no other name: " + listed(c.Keys)
		f.Fix = "Give the same value under its new name. If it is meant to go, confirm that with a `drop` among the `config` rules."
	case plan.OldConfig:
		f.What = "has config that only the rules make right: " + listed(c.Keys)
		f.Fix = "Change that config to the provider's new names and shapes."
	case plan.Downgrade:
		f.What = fmt.Sprintf("would go down from %s to %s, and an older version drops what it does not know", c.From, c.To)
		f.Fix = fmt.Sprintf("Bring this checkout up to date, so that it uses %s %s or later.", c.Name, c.From)
	case plan.NewProvider:
		f.What = "is new, and either its parent is too, or its resources come from providers with different config"
		f.Fix = fmt.Sprintf("Create it first, with `pulumi up --target %s`.", r.URN.Quote())
	case plan.HiddenPlugin:
		f.What = "cannot be stored: the preview hides a part of its plugin, which equals a secret in the config"
		f.Fix = "If that value is no secret, set it as plain config."
	}
	return f
}

func allowHint(r *plan.Resource) string {
	return fmt.Sprintf("To leave it to `pulumi up`, add `--allow %s`.", shellquote.Join(r.URN.Name()))
}

func explainUpdate(c plan.Updates) Finding {
	f := Finding{What: strings.TrimSpace("update " + listed(value.Roots(c.Diff.Paths)))}
	var keys []resource.PropertyKey
	var ways []string
	for _, d := range c.ByUpgrade {
		keys = append(keys, rule.Root(d.Path))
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
	if f.Fix = strings.Join(ways, " "); len(keys) > 0 {
		f.What += " (the upgrade causes that of " + listed(slices.Compact(keys)) + ")"
	} else if _, byProvider := c.Diff.Sides.Describe(c.Diff.Paths); byProvider {
		f.What += " (caused, at least in part, by the provider)"
	}
	return f
}

func explainRename(r *plan.Resource, c plan.Renamed) Finding {
	f := Finding{What: "would be deleted, and looks renamed to " + describe(c.To)}
	if describe(c.To) == describe(r.URN) {
		f.What = "would be deleted, and looks renamed to " + moves.Printable(c.To.QualifiedType())
	}
	f.Fix = "If it is the same object, it follows the move of its parent. " + allowHint(r)
	if len(c.Entries.Moves) > 0 {
		f.Details = c.Entries.Lines()
		f.Fix = "If it is the same object, put that in a move file and give it with --moves. " + allowHint(r)
	}
	return f
}

func explainID(c plan.FollowsID) Finding {
	f, fate := Finding{Fix: "Give it the old value in the program."}, "would be updated"
	if c.Failure != "" {
		fate, f.Details = "would fail", []string{c.Failure}
	} else if c.Op != apitype.OpUpdate {
		fate = "would be replaced"
	}
	if c.ID.Stack != "" {
		f.What = fmt.Sprintf("%s: %s is given an output of stack %q, which changes with an ID there", fate, c.Place, c.ID.Stack)
		f.Fix = "Have that stack export the old value."
		return f
	}
	f.What = fmt.Sprintf("%s: %s is given the ID of %s, which changes", fate, c.Place, describe(c.ID.Of))
	if c.ID.StillIn != "" {
		f.Fix = fmt.Sprintf("That resource's output %s still holds the old value. Use that in the program.", c.ID.StillIn)
	}
	if c.Failure == "" {
		f.Fix += " If it wants the new form, declare a `rewrite` rule for " + c.Place + "."
	}
	return f
}

func explainOrphans(orphans []repair.Orphan) Finding {
	f := Finding{What: "would lose a value that the program gave under an old name"}
	var drops []string
	for _, o := range orphans {
		f.Details = append(f.Details, fmt.Sprintf("the program no longer gives %s; if that is not meant, write %s",
			value.PathString(o.From), value.PathString(o.To)))
		drops = append(drops, "`"+ruletext.Item(rule.Rule{Kind: rule.Drop, Path: o.From}.On(rule.Inputs))+"`")
	}
	f.Fix = "If it is meant, declare " + strings.Join(drops, " and ") + " as its first rule."
	return f
}

func editWords(edits []plan.Edit) (lines []string) {
	for _, e := range edits {
		lines = append(lines, map[plan.EditKind]string{
			plan.InOption:      fmt.Sprintf("%s has %s; write %s", e.Option, e.Old, e.New),
			plan.OldName:       fmt.Sprintf("the program gives %s; write %s", e.Old, e.New),
			plan.NoLongerGiven: fmt.Sprintf("the program no longer gives %s; if that is not meant, write %s", e.Old, e.New),
			plan.OldID:         fmt.Sprintf("the program gives %s an ID in its old form; use the resource's id", e.Old),
		}[e.Kind])
	}
	slices.Sort(lines)
	return lines
}
