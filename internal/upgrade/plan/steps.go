package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// changing has the steps that change something, the gravest last. All after the delete belong to a replacement.
var changing = []apitype.OpType{
	apitype.OpUpdate, apitype.OpImport, apitype.OpCreate, apitype.OpDelete, apitype.OpDeleteReplaced,
	apitype.OpCreateReplacement, apitype.OpImportReplacement, apitype.OpReplace,
}

// IsGraver orders the engine's steps. Those that change nothing are all alike.
func IsGraver(a, b apitype.OpType) bool { return slices.Index(changing, a) > slices.Index(changing, b) }

// A Surprise is a resource for which a plain preview has another step than the plan.
type Surprise struct {
	URN           resource.URN
	Planned, Seen apitype.OpType
}

// A SurpriseError has all of them.
type SurpriseError []Surprise

func (e SurpriseError) Error() string { return fmt.Sprint([]Surprise(e)) }

// Surprises compares a plain preview of the stored plan with the plan. One that ended early may lack steps.
func (p *Plan) Surprises(preview pulumicli.Digest, endedEarly bool) (all SurpriseError) {
	seen := map[resource.URN]apitype.OpType{}
	var order []resource.URN
	for _, step := range preview.Steps {
		if IsGraver(step.Op, seen[step.URN]) {
			seen[step.URN], order = step.Op, append(order, step.URN)
		}
	}
	parts := map[resource.URN]*Resource{}
	for _, r := range p.Resources {
		parts[r.URN], order = r, append(order, r.URN)
	}
	for _, urn := range slices.Compact(slices.Sorted(slices.Values(order))) {
		r := cmp.Or(parts[urn], &Resource{Next: apitype.OpSame})
		op := cmp.Or(seen[urn], apitype.OpSame)
		isSameStep := !IsGraver(op, r.Next) && !IsGraver(r.Next, op)
		isOnlyState := r.Next == "" && !IsGraver(op, apitype.OpCreate) || providers.IsDefaultProvider(urn)
		if !isSameStep && !isOnlyState && !r.MayFail && (!endedEarly || op != apitype.OpSame) {
			all = append(all, Surprise{urn, cmp.Or(r.Next, apitype.OpSame), op})
		}
	}
	return all
}

// MayFail has the resources on which a plain preview may fail, as it did before: those that are allowed.
func (p *Plan) MayFail() map[resource.URN]bool {
	urns := map[resource.URN]bool{}
	for _, r := range p.Resources {
		urns[r.URN] = r.Verdict == Allowed
	}
	return urns
}
