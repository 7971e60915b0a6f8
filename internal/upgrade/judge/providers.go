package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// judgeProviders plans the entry of each provider that the program uses, and leads its resources to it.
func (j *judge) judgeProviders() {
	users := map[resource.URN][]*subject{}
	for _, s := range j.subjects {
		if (s.stored.URN != "" || j.isAdopting(s)) && s.NewState.URN != "" && !j.Allowed.Has(s.urn) {
			users[observed.ProviderOf(s.NewState)] = append(users[observed.ProviderOf(s.NewState)], s)
		}
	}
	for _, urn := range slices.Sorted(maps.Keys(j.Preview.Providers)) {
		if seen := j.Preview.Providers[urn]; seen.Inputs != nil {
			j.judgeProvider(j.providerSubject(urn), seen, users[urn])
		}
	}
}

// providerSubject adds a default provider, which a preview does not show.
func (j *judge) providerSubject(urn resource.URN) *subject {
	if j.byURN[urn] == nil {
		s := &subject{Step: pulumicli.Step{Op: apitype.OpSame, URN: urn}, urn: urn, stored: j.entries[urn]}
		s.part = &plan.Resource{URN: urn, StoredURN: s.stored.URN}
		if s.stored.URN == "" {
			s.part.Presence = plan.Absent
		}
		j.byURN[urn], j.subjects = s, slices.Insert(j.subjects, 0, s)
	}
	return j.byURN[urn]
}

func (j *judge) judgeProvider(p *subject, seen *observed.Provider, users []*subject) {
	if len(seen.OldNames) > 0 {
		j.block(p, plan.OldConfig{Keys: seen.OldNames})
		return
	}
	for _, s := range users {
		change := j.versionChange(s)
		change.To = cmp.Or(change.To, seen.Version)
		if observed.IsBelow(change.To, change.From) && j.staysInPackage(s) {
			j.block(p, plan.Downgrade{VersionChange: change})
			return
		}
	}
	if seen.Checked == nil || p.isReplaced() || j.Allowed.Has(p.urn) {
		return // its resources were not judged, or block
	}
	// A resource that changes its provider and not its plugin has a real edit.
	movers := slices.DeleteFunc(slices.Clone(users), func(s *subject) bool {
		if j.isAdopting(s) {
			return false
		}
		old := j.entries[observed.ProviderOf(s.stored.ResourceV3)]
		isJudged := s.Outcome != nil || s.NewState.External || s.isComponent()
		return !isJudged || old.URN == "" || old.URN == p.stored.URN || old.Type == p.urn.Type() && hasPlugin(old, seen)
	})
	if p.stored.URN == "" && len(movers) == 0 {
		return
	}
	if cause := j.planEntry(p, seen, movers); cause != nil {
		j.block(p, cause)
		return
	}
	for _, s := range movers {
		reference := string(p.urn) + resource.URNNameDelimiter + string(j.idOf(p))
		s.part.Changes = append(s.part.Changes, textChange(plan.Provider, s.stored.Provider, reference, plan.NewVersion))
	}
	i := slices.IndexFunc(users, func(s *subject) bool {
		return s.stored.Custom && (slices.Contains(movers, s) || observed.ProviderOf(s.stored.ResourceV3) == p.stored.URN)
	})
	if i >= 0 && len(p.part.Changes) > 0 {
		j.plan.Loads = append(j.plan.Loads, users[i].urn)
	}
}

// hasPlugin reports whether a stored provider loads the plugin that the program uses.
func hasPlugin(stored observed.Entry, seen *observed.Provider) bool {
	old, wanted := stored.Values.Inputs, seen.Inputs
	internal := wanted[pulumicli.InternalKey]
	return value.Equal(old[observed.VersionKey], wanted[observed.VersionKey]) &&
		(value.IsBlank(internal) || value.Equal(old[pulumicli.InternalKey], internal))
}

// idOf makes the ID of a new entry from the state that it goes into, so that one stack always gives one plan.
func (j *judge) idOf(p *subject) resource.ID {
	if p.stored.URN != "" {
		return p.stored.ID
	}
	return resource.ID(uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, p.urn, j.Stored[0].Created)).String())
}

// planEntry gives a provider its plugin and its config. It returns what blocks that, if anything does.
func (j *judge) planEntry(p *subject, seen *observed.Provider, movers []*subject) plan.Cause {
	inputs, cause := j.configOf(p, seen, movers)
	if cause != nil {
		return cause
	}
	stored, plugin := p.stored.Values, p.stored.Values.Inputs
	if p.stored.URN == "" || !hasPlugin(p.stored, seen) {
		plugin = seen.Inputs
	}
	for _, key := range observed.PluginKeys {
		if strings.Contains(plugin[key].String(), masked) {
			return plan.HiddenPlugin{}
		} else if plugin.HasValue(key) {
			inputs[key] = plugin[key]
		}
	}
	changes := differences(plan.Inputs, stored.Inputs, inputs, byVersion)
	for _, c := range slices.Clone(changes) {
		if c.Key != pulumicli.InternalKey {
			c.Field, c.From = plan.Outputs, stored.Outputs[c.Key]
			changes = append(changes, c)
		}
	}
	if p.stored.URN == "" {
		parent := p.NewState.Parent
		if parent != "" && j.byURN[parent].stored.URN == "" {
			return plan.NewProvider{}
		} else if parent != "" {
			changes = append(changes, textChange(plan.Parent, "", string(parent), plan.NewVersion))
		}
		p.part.Presence = plan.Added
		changes = append(changes, textChange(plan.ID, "", string(j.idOf(p)), plan.NewVersion))
	}
	if pending := pendingConfig(inputs, seen.Checked); len(pending) > 0 && len(changes) > 0 {
		j.note(plan.Note{URN: p.urn, Kind: plan.ConfigPending, Keys: pending})
	}
	p.part.Changes = changes
	return nil
}

// dropUnusedProviders removes the default providers that the plan has taken the last resource from, so that nothing
// loads an old version again.
func (j *judge) dropUnusedProviders() {
	used, left := map[resource.URN]bool{}, map[resource.URN]bool{}
	moved := map[resource.URN]bool{}
	for _, r := range j.plan.Resources {
		moved[r.StoredURN] = r.Presence == plan.Forgotten ||
			slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return c.Field == plan.Provider })
	}
	for _, r := range j.Stored {
		if provider := observed.ProviderOf(r.ResourceV3); moved[r.URN] && !r.Delete {
			left[provider] = true
		} else {
			used[provider] = true
		}
	}
	for _, r := range j.Stored {
		if left[r.URN] && !used[r.URN] && providers.IsDefaultProvider(r.URN) && j.Preview.Providers[r.URN] == nil {
			j.plan.Resources = slices.DeleteFunc(j.plan.Resources, func(part *plan.Resource) bool { return part.URN == r.URN })
			j.plan.Resources = append(j.plan.Resources, &plan.Resource{URN: r.URN, StoredURN: r.URN, Presence: plan.Unused})
		}
	}
}
