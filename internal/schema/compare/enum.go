package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// A Member is one value of an enum. SDKs make its constant from Name, which is the value if the schema gives none.
type Member struct{ Name, Value string }

// A MemberChange is a member before and after. For a removed value, New is the member that has its name, if any.
type MemberChange struct{ Old, New Member }

func memberOf(spec schema.EnumValueSpec) Member {
	value := fmt.Sprint(spec.Value)
	return Member{Name: cmp.Or(spec.Name, value), Value: value}
}

// compareEnums finds nothing unless both types are enums.
func (c *Comparison) compareEnums(was, at rule.Path, old, new schema.TypeSpec) []step {
	oldToken, oldType, _ := pschema.Referenced(c.old, old)
	newToken, newType, _ := pschema.Referenced(c.new, new)
	if len(newType.Enum) == 0 {
		return nil
	}
	byName := map[string]Member{}
	byLowerValue := map[string][]Member{}
	for _, spec := range newType.Enum {
		member := memberOf(spec)
		lower := strings.ToLower(member.Value)
		byName[member.Name] = member
		byLowerValue[lower] = append(byLowerValue[lower], member)
	}

	changed := map[Kind][]MemberChange{}
	contested := map[Kind]bool{}
	for _, spec := range oldType.Enum {
		before := memberOf(spec)
		alike := byLowerValue[strings.ToLower(before.Value)]
		same := slices.IndexFunc(alike, func(m Member) bool { return m.Value == before.Value })
		switch {
		case same >= 0:
			if c.forPrograms && (oldToken != newToken || !slices.Contains(alike, before)) {
				changed[EnumRenamed] = append(changed[EnumRenamed], MemberChange{before, alike[same]})
			}
		case len(alike) == 1:
			changed[EnumRespelled] = append(changed[EnumRespelled], MemberChange{before, alike[0]})
		default:
			changed[EnumRemoved] = append(changed[EnumRemoved], MemberChange{before, byName[before.Name]})
			contested[EnumRemoved] = contested[EnumRemoved] || len(alike) > 1
		}
	}

	var steps []step
	for _, kind := range []Kind{EnumRespelled, EnumRemoved, EnumRenamed} {
		if members := changed[kind]; members != nil {
			steps = append(steps, step{Change: Change{
				Kind: kind, Was: was, At: at, Contested: contested[kind],
				OldToken: oldToken, NewToken: newToken, Members: members,
			}})
		}
	}
	return steps
}
