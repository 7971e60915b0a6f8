package finding

import (
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// addProperties adds a change that inputs and outputs share once. A rule is narrowed to one side only where it would
// do harm on the other.
func (s *Set) addProperties(oldToken, token string, changes compare.Sides) {
	agreeOnRemovals(changes)
	inInputs := signaturesByRoot(changes.Inputs)
	inOutputs := signaturesByRoot(changes.Outputs)
	bothSides := []rule.Side{rule.Inputs, rule.Outputs}

	addSide := func(side, other rule.Side, changes []compare.Change) {
		otherBefore := propertiesOf(s.old, oldToken, other)
		otherAfter := propertiesOf(s.new, token, other)
		for _, change := range changes {
			f := Finding{
				Type:    token,
				Verdict: verdictOn(change),
				Change:  change,
				Sides:   []rule.Side{side},
				Rules:   rulesFor(change),
			}
			root := rootOf(change)
			_, otherHad := otherBefore[root]
			_, otherHas := otherAfter[root]
			shared := inInputs[root] == inOutputs[root]
			switch {
			case isSecrecy(change):
				f.Sides = bothSides
			case keepsShape(change):
				// These concern a resource's inputs. Config has no outputs for a default to fill.
				if side == rule.Outputs || token == Config && change.Kind != compare.MadeRequired {
					continue
				}
			case token != Config && root == string(bridgestate.IDKey) && takesAway(change):
				// Stored outputs hold the ID whether or not the schema declares it.
				if side == rule.Outputs {
					continue
				}
				f.Only = side
			case shared && side == rule.Outputs:
				continue
			case shared:
				f.Sides = bothSides
			case otherHad, otherHas && takesAway(change):
				f.Only = side
			}
			s.add(oldToken, f)
		}
	}
	addSide(rule.Inputs, rule.Outputs, changes.Inputs)
	addSide(rule.Outputs, rule.Inputs, changes.Outputs)
}

// agreeOnRemovals makes one finding of a property that both sides lose. The inputs decide, because an output is
// required, or new, for reasons that say nothing of where a value went.
func agreeOnRemovals(changes compare.Sides) {
	removedInputs := map[string]compare.Change{}
	for _, change := range changes.Inputs {
		if change.Kind == compare.Removed {
			removedInputs[change.Was.String()] = change
		}
	}
	for i := range changes.Outputs {
		output := &changes.Outputs[i]
		if input, found := removedInputs[output.Was.String()]; found && output.Kind == compare.Removed {
			output.Sign = input.Sign
			output.Leads = input.Leads
			output.WasRequired = input.WasRequired
		}
	}
}

// signaturesByRoot sums up the changes to the shape of each top-level property.
func signaturesByRoot(changes []compare.Change) map[string]string {
	byRoot := map[string]string{}
	for _, change := range changes {
		if !keepsShape(change) {
			byRoot[rootOf(change)] += signature(change)
		}
	}
	return byRoot
}

// signature is the same for two changes of one kind that have the same effect on state.
func signature(c compare.Change) string {
	text := fmt.Sprintln(c.Was, c.Kind, verdictOn(c), c.To, c.Sign == compare.SameName, c.Members)
	if c.Caveat.Blocks() {
		text += fmt.Sprintln(c.Caveat)
	}
	if c.Kind == compare.Retyped {
		text += fmt.Sprintln(c.OldShape, c.NewShape)
	}
	if c.Kind == compare.Recursive {
		text += fmt.Sprintln(c.NewToken)
	}
	for _, r := range rulesFor(c) {
		text += fmt.Sprintln(ruletext.Item(r))
	}
	return text
}

func rootOf(c compare.Change) string { return string(rule.Root(c.Was)) }

func isOneOf(c compare.Change, kinds ...compare.Kind) bool { return slices.Contains(kinds, c.Kind) }

func isSecrecy(c compare.Change) bool { return isOneOf(c, compare.MadeSecret, compare.MadePlain) }

// keepsShape reports whether a change is to a flag, so that it has no bearing on other rules.
func keepsShape(c compare.Change) bool {
	return isSecrecy(c) || isOneOf(c, compare.AddedReplacing, compare.MadeReplacing, compare.MadeRequired)
}

// takesAway reports whether a change leaves nothing at the old path.
func takesAway(c compare.Change) bool {
	return isOneOf(c, compare.Removed, compare.Renamed, compare.MovedIn) && !c.Caveat.Blocks()
}
