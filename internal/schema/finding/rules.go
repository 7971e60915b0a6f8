package finding

import (
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// verdictOn says how far a change settles its rules. Rules run before the provider's upgraders and hooks, so one is
// certain only if it is right for all old state, and leaves an upgrader what it reads.
func verdictOn(c compare.Change) Verdict {
	carriesValue := isOneOf(c, compare.Renamed, compare.MovedIn, compare.Retyped, compare.EnumRespelled)
	switch {
	case carriesValue && c.Caveat == compare.NoCaveat:
		return Certain
	case carriesValue && !c.Caveat.Blocks():
		return Guess
	case c.Kind == compare.Removed && len(c.Leads) == 0 && !c.WasRequired:
		return Guess // nothing suggests that an upgrader reads the value
	case c.Kind == compare.AddedReplacing && !c.NewDefault.IsNull():
		return Guess
	}
	return Undecided
}

// rulesFor lists the rules that make a change in state.
func rulesFor(c compare.Change) []rule.Rule {
	if verdictOn(c) == Undecided {
		return nil
	}
	switch c.Kind {
	case compare.Renamed, compare.MovedIn:
		rename := rule.Renaming(c.At, c.To)
		if rule.Within(c.To, c.At) {
			// Without the condition, a second run would move the object into itself.
			return []rule.Rule{rename.If(rule.Condition{Test: rule.Is, Path: c.At, Type: string(c.OldShape)})}
		}
		return append([]rule.Rule{rename}, reshaping(c.To, c)...)
	case compare.Retyped:
		return reshaping(c.At, c)
	case compare.Removed:
		return []rule.Rule{{Kind: rule.Drop, Path: c.At}}
	case compare.EnumRespelled:
		return []rule.Rule{{Kind: rule.Enum, Path: c.At, Values: newValues(c.Members)}}
	case compare.AddedReplacing:
		return []rule.Rule{rule.Defaulting(c.At, c.NewDefault)}
	default:
		return nil
	}
}

func reshaping(path rule.Path, c compare.Change) []rule.Rule {
	if r, exists := rule.Reshaping(path, string(c.OldShape), string(c.NewShape)); exists {
		return []rule.Rule{r}
	}
	return nil
}

func newValues(members []compare.MemberChange) []string {
	var values []string
	for _, member := range members {
		if !slices.Contains(values, member.New.Value) {
			values = append(values, member.New.Value)
		}
	}
	return values
}
