package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// A subject is one resource in the preview: the engine's step, and the planner's outcome if there is one.
type subject struct {
	pulumicli.Step
	*outcome
	urn resource.URN
	// stored is its entry in the export, without inputs and outputs.
	stored apitype.ResourceV3
	// declared is set if any of its steps shows that the program has it.
	declared bool
}

// A judge gives each resource its verdict: it migrates, is left for `pulumi up`, or blocks.
type judge struct {
	*preview
	allowed allowance
	report  *StackReport

	stored   []apitype.ResourceV3
	subjects []*subject
	renames  renames
	// leavers has the resources that the move file forgets.
	leavers map[resource.URN]moves.Leaver
	// movedIDs has the resources whose ID changes, by their old one.
	movedIDs map[string][]*subject
	// blockedBy leads from a blocked resource to its finding, or to that of its cause.
	blockedBy map[resource.URN]*Finding
	expected  map[resource.URN]bool
	hidden    secrets.Set
}

func newJudge(p *preview, stored []apitype.ResourceV3, allowed allowance, report *StackReport) *judge {
	j := &judge{
		preview: p, allowed: allowed, report: report, stored: stored, hidden: secrets.Set{},
		movedIDs: map[string][]*subject{}, blockedBy: map[resource.URN]*Finding{}, expected: map[resource.URN]bool{},
	}
	headers, byURN := map[resource.URN]apitype.ResourceV3{}, map[resource.URN]*subject{}
	for _, r := range stored {
		if !r.Delete {
			headers[r.URN] = r
		}
	}
	for _, step := range p.Steps {
		s := byURN[step.URN]
		if s == nil {
			s = &subject{Step: step, urn: step.URN, outcome: p.outcomes[step.URN]}
			byURN[step.URN], j.subjects = s, append(j.subjects, s)
		}
		// A replacement has several steps, and a copy that awaits deletion one of its own.
		if severity(step.Op) > severity(s.Op) {
			s.Step = step
		}
		s.stored, s.declared = headers[s.OldState.URN], s.declared || step.NewState.URN != ""
	}
	// A preview that fails ends before it shows all that was judged.
	for _, urn := range slices.Sorted(maps.Keys(p.outcomes)) {
		o := p.outcomes[urn]
		if byURN[urn] == nil {
			byURN[urn] = &subject{Step: pulumicli.Step{Op: apitype.OpSame}, urn: urn, outcome: o, stored: headers[urn]}
			j.subjects = append(j.subjects, byURN[urn])
		}
		maps.Copy(j.hidden, secrets.Of(o.Stored.Inputs, o.Stored.Outputs, o.Program, o.plan.State.Outputs))
		if o.migrates() && o.plan.State.ID != o.Stored.ID {
			j.movedIDs[string(o.Stored.ID)] = append(j.movedIDs[string(o.Stored.ID)], byURN[urn])
		}
	}
	maps.Copy(j.hidden, p.secretConfig)
	return j
}

func severity(op apitype.OpType) int {
	return slices.Index([]apitype.OpType{
		apitype.OpUpdate, apitype.OpCreate, apitype.OpDelete, apitype.OpDeleteReplaced,
		apitype.OpCreateReplacement, apitype.OpImportReplacement, apitype.OpReplace,
	}, op)
}

func (s *subject) isReplaced() bool { return severity(s.Op) > severity(apitype.OpDelete) }

func (s *subject) isProvider() bool { return providers.IsProviderType(s.urn.Type()) }

func (s *subject) isComponent() bool { return s.NewState.URN != "" && !s.NewState.Custom }

func (j *judge) judgeAll() {
	j.judgeConfigs()
	j.findRenames()
	forgotten := j.judgeForgotten()
	for _, s := range j.subjects {
		if forgotten[s] || j.judgeRename(s) {
			continue
		}
		j.judge(s)
		s.markSecretOutputs()
	}
	j.report.Providers = j.providerChanges()
	if j.savesRules {
		j.vetSharedRules()
	}
	if j.failure != nil && len(j.report.Blocked) > 0 {
		if others := j.Errors(j.expected); others != "" {
			j.report.note(Finding{What: "The preview ended early, so there may be more:\n" + j.hidden.Redact(others)})
		}
	}
}

func (j *judge) judge(s *subject) {
	j.noteSearch(s)
	blocker, blocks := j.blocker(s)
	switch {
	case blocks && j.allowed.has(s.urn) && !j.isReplacedByItsProvider(s):
		j.leave(s, "is allowed: it "+blocker.What)
		return
	case blocks:
		j.block(s, blocker)
		return
	}
	if reasons := j.migration(s); reasons != "" {
		j.report.Migrates = append(j.report.Migrates, Finding{URN: s.urn, What: reasons})
	}
	switch {
	case j.allowed.has(s.urn):
		j.leave(s, "is allowed, and stays as stored")
	case s.Op == apitype.OpCreate || s.Op == apitype.OpImport:
		j.leave(s, string(s.Op))
	case s.outcome != nil && !s.Unchanged():
		what := strings.TrimSuffix("update "+listed(s.changedInputs()), " ")
		if caused := s.found.Caused; len(caused) > 0 {
			what += " (the upgrade causes that of " + listed(causedKeys(caused)) + ")"
		} else if _, byProvider := s.describeChanges(rpc.DifferingKeys(s.Diff)); byProvider {
			what += " (caused, at least in part, by the provider)"
		}
		j.leave(s, what).Fix = j.hidden.Redact(waysOut(s.found.Caused))
	case len(s.stored.InitErrors) > 0:
		j.leave(s, "retry the update that failed")
	case s.Op == apitype.OpUpdate && s.outcome == nil && (s.isProvider() || s.isComponent()):
		// It changes only state, so it is stored with the rest, as far as its inputs are known.
		j.expected[s.urn] = s.isComponent() || len(s.NewState.Dependencies) > 0
	case s.Op == apitype.OpUpdate && s.outcome == nil:
		j.leave(s, "update")
	}
	switch {
	case j.allowed.has(s.urn):
	case s.outcome != nil:
		j.noteAdvice(s)
	case j.isUnjudged(s):
		j.report.note(Finding{URN: providerOf(s.NewState), What: "has unknown config, so its resources were not judged"})
	}
}

// isUnjudged matches a stored resource that its provider was not asked about, for lack of config.
func (j *judge) isUnjudged(s *subject) bool {
	return s.outcome == nil && s.stored.URN != "" && !s.NewState.External && j.unconfigured[providerOf(s.NewState)]
}

func (j *judge) leave(s *subject, what string) *Finding {
	j.expected[s.urn] = true
	j.report.Left = append(j.report.Left, Finding{URN: s.urn, What: j.hidden.Redact(what)})
	return &j.report.Left[len(j.report.Left)-1]
}

// block adds a finding, or lists the resource under the one that causes its trouble.
func (j *judge) block(s *subject, f Finding) {
	j.expected[s.urn] = true
	if cause := j.blockedCause(s); cause != nil {
		cause.Dependents, j.blockedBy[s.urn] = append(cause.Dependents, s.urn), cause
		return
	}
	f.URN, f.What = s.urn, j.hidden.Redact(f.What)
	j.blockedBy[s.urn] = &f
	j.report.Blocked = append(j.report.Blocked, &f)
}

// blockedCause finds the blocked resource that all of this one's trouble comes from, if there is one.
func (j *judge) blockedCause(s *subject) *Finding {
	first := func(urns ...resource.URN) *Finding {
		for _, urn := range urns {
			if f := j.blockedBy[urn]; f != nil {
				return f
			}
		}
		return nil
	}
	switch {
	case s.Op == apitype.OpDelete:
		return nil
	case j.isReplacedByItsProvider(s) && !s.isProvider():
		return first(providerOf(s.NewState))
	case s.outcome != nil && s.Err != nil:
		return first(s.NewState.Dependencies...)
	}
	cause := first(slices.Concat(s.NewState.ReplaceWith, []resource.URN{s.NewState.DeletedWith})...)
	if cause != nil && s.outcome == nil {
		return cause
	}
	keys := s.ReplaceReasons
	if !s.isReplaced() {
		keys = s.DiffReasons
	}
	for _, key := range keys {
		if cause = first(s.NewState.PropertyDependencies[key]...); cause == nil {
			return nil
		}
	}
	return cause
}

// isReplacedByItsProvider matches an explicit provider that is replaced, and its resources. The provider's new
// config would be stored with the plan, which would erase their replacement.
func (j *judge) isReplacedByItsProvider(s *subject) bool {
	provider := providerOf(s.NewState)
	ofExplicit := provider != "" && !providers.IsDefaultProvider(provider) && provider == providerOf(s.stored)
	return s.isReplaced() && (s.isProvider() || ofExplicit && slices.Contains(s.ReplaceReasons, "provider"))
}

func providerOf(r apitype.ResourceV3) resource.URN {
	ref, err := providers.ParseReference(r.Provider)
	if err != nil {
		return ""
	}
	return ref.URN()
}

// migration says what changes in a resource's state; it is empty if nothing does.
func (j *judge) migration(s *subject) string {
	var reasons []string
	if old := s.OldState.URN; old != "" && old != s.urn && (old.Type() != s.urn.Type() || !j.allowed.has(s.urn)) {
		reasons = append(reasons, describeMove(old, s.urn))
	}
	if s.outcome != nil && s.migrates() {
		if old, id := string(s.Stored.ID), string(s.plan.State.ID); id != old {
			reasons = append(reasons, describeID(old, id))
		}
		for _, reason := range s.plan.Reasons {
			isRepair := slices.ContainsFunc(s.found.Repairs, func(r repair.Repair) bool { return r.Rule.String() == reason })
			if reason != "upgrade id" && reason != "rewrite id" && !isRepair {
				reasons = append(reasons, reason)
			}
		}
		if len(s.found.Repairs) > 0 {
			reasons = append(reasons, "repair with the rules below")
		}
		if len(reasons) == 0 {
			reasons = s.plan.Reasons
		}
	}
	return j.hidden.Redact(strings.Join(reasons, "; "))
}

func (j *judge) judgeConfigs() {
	for _, urn := range slices.Sorted(maps.Keys(j.configs)) {
		switch change := j.configs[urn]; {
		case change.given != nil:
			f := &Finding{
				URN: urn, What: "has config that only the rules make right: " + listed(change.given),
				Fix: "Change that config to the provider's new names and shapes.",
			}
			j.blockedBy[urn], j.report.Blocked = f, append(j.report.Blocked, f)
		case change.stored != nil:
			j.report.Migrates = append(j.report.Migrates, Finding{URN: urn, What: "migrate the config " + listed(change.stored)})
		}
		if added := j.configs[urn].added; added != nil {
			j.report.Migrates = append(j.report.Migrates, Finding{URN: urn, What: "gain the new config " + listed(added)})
		}
	}
	for _, urn := range j.misplacedProviders() {
		j.report.Migrates = append(j.report.Migrates, Finding{URN: urn, What: "takes the plugin that the program uses"})
	}
}

// noteAdvice passes on the shim's warnings, and what the program should change although nothing blocks.
func (j *judge) noteAdvice(s *subject) {
	for _, event := range s.Events {
		switch event.(type) {
		case operation.IgnoredPathMoved, operation.Unlabelled: // the report says these in its own words
		default:
			if event.Severity() == diag.Warning {
				j.report.note(Finding{URN: s.urn, What: j.hidden.Redact(event.Message())})
			}
		}
	}
	for _, edit := range s.programEdits() {
		j.report.note(Finding{URN: s.urn, What: edit})
	}
}
