package derive

import (
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/schema/finding"
)

const (
	unknowable = "; no rule can know the new value, so use `refresh` or a Go function"
	upgradable = "leave the rule out if an upgrader converts it"
)

// describe says what has changed. For a property, it is the rest of a sentence that starts with the path.
func describe(f finding.Finding) string {
	switch f.Subject {
	case finding.TypeRenamed:
		if f.Verdict == finding.Guess {
			return "may have been " + f.Formerly
		}
		return "was " + f.Formerly
	case finding.TypeAliased:
		return "the type stays, but " + f.Successors[0].Token +
			" has its alias; a program that switches needs that type's rules"
	case finding.TypeRemoved:
		return describeRemovedType(f.Successors)
	default:
		return describeProperty(f.Change, f.Sides)
	}
}

func describeRemovedType(successors []compare.Successor) string {
	var aliased []string
	for _, successor := range successors {
		if successor.Sign == compare.Alias {
			aliased = append(aliased, successor.Token)
		}
	}
	switch len(aliased) {
	case 0:
		return "the type was removed; stacks that have it must stay on the old version, or delete it first"
	case 1:
		return "the type was removed; " + aliased[0] + " has its alias, but the two types differed, " +
			"so its upgraders may misread the state"
	}
	return "the type was removed, and several have its alias: " + someOf(aliased)
}

func describeProperty(c compare.Change, sides []rule.Side) string {
	switch c.Kind {
	case compare.Renamed, compare.MovedIn, compare.Retyped:
		return describeNewForm(c) + obstacles[c.Caveat]
	case compare.Removed:
		return "was removed"
	case compare.EnumRespelled:
		return "has values whose letter case changed"
	case compare.EnumRemoved:
		return "no longer allows " + oldValues(c.Members) + "; a `set` rule can map a value"
	case compare.AddedRequired:
		return "is a new required " + describeSides(sides) +
			", which old state lacks; a `default` or `refresh` rule can fill an output"
	case compare.AddedReplacing:
		if c.NewDefault.IsNull() {
			return "is a new input; setting it replaces the resource, unless a `refresh` rule reads it first"
		}
		return "is new, and replaces the resource when it changes"
	case compare.MadeRequired:
		return "is now a required input; a program that leaves it out fails"
	case compare.MadeReplacing:
		return "now replaces the resource when it changes"
	case compare.MadeSecret:
		return "is now secret, as is whatever a program makes from it"
	case compare.MadePlain:
		return "is no longer secret; list it in `additionalSecretOutputs` to keep it so"
	case compare.Recursive:
		return "holds " + c.NewToken + " again, to any depth, and paths cannot follow that; " +
			"repeat its rules, or write a Go function"
	case compare.TooMany:
		return fmt.Sprintf("has changes inside, in more than %d places; write a Go function", compare.MostPlaces)
	default:
		return "has changed" // the other kinds concern only programs
	}
}

// describeNewForm says what name or shape a property has now.
func describeNewForm(c compare.Change) string {
	switch {
	case c.Caveat == compare.MapOrObject:
		return "has changed between a map and an object with fixed properties"
	case c.Sign == compare.NoSign:
		return fmt.Sprintf("was %s, and is now %s", article(c.OldShape), article(c.NewShape))
	case c.Sign != compare.SameName:
		return "was removed, and may now be " + c.To[len(c.At)-1:].String()
	}
	renamed := fmt.Sprint("is now ", c.To[len(c.To)-1])
	switch {
	case c.Caveat == compare.OtherKind:
		return renamed + ", of another kind"
	case c.OldShape != c.NewShape:
		return renamed + ", " + article(c.NewShape)
	}
	return renamed
}

var obstacles = map[compare.Caveat]string{
	compare.OtherKind:   unknowable,
	compare.MapOrObject: unknowable,
	compare.MayHoldUnit: ", and may have held a unit, as in 30s" + unknowable,
	compare.SpreadList:  "; like the lists beside it, it may hold several values, so use `refresh` or a Go function",
}

var doubts = map[compare.Caveat]string{
	compare.Converted:       upgradable,
	compare.MayHoldSeveral:  "use `split` instead if the string held several values, and " + upgradable,
	compare.MayBeLonger:     "the rule fails on a list of two or more, which the old schema allows",
	compare.RenamedUpstream: "the type is the same, so upstream renamed it, and an upgrader may move it",
	compare.UnderCaveat:     "it follows from the guess above",
}

var signsOfHeir = map[compare.Sign]string{
	compare.LikeName:  "that one is new, with the same type and a like name",
	compare.SameField: "the new object has a property of that name",
	compare.SameText:  "that one is new, with the same type and description",
	compare.SameWords: "that name has the same words",
	compare.Notice:    "its deprecation notice names that property",
}

var signsOfSuccessor = map[compare.Sign]string{compare.SameName: "that name", compare.SameOutputs: "the same outputs"}

// evidence says why a finding is a guess, why a removal is not one, or what the stacks show. It is empty otherwise.
func evidence(f finding.Finding) string {
	switch c := f.Change; {
	case len(f.Twins) > 0:
		return "these stacks hold the same value in " + someOf(f.Twins) + ", which may be its heir"
	case c.Kind == compare.Removed:
		return evidenceOfRemoval(c)
	case c.Kind == compare.MadeSecret && f.Resources > 0:
		return "these stacks hold it in plain text"
	case f.Verdict != finding.Guess:
		return ""
	case f.Subject == finding.TypeRenamed:
		return "it is the only new type with " + signsOfSuccessor[f.Successors[0].Sign] +
			"; it also needs an alias in the schema"
	case c.Kind == compare.AddedReplacing:
		return "existing resources probably behave as its default says"
	case signsOfHeir[c.Sign] != "":
		return signsOfHeir[c.Sign] + "; leave the rule out if an upgrader moves it"
	case c.Caveat == compare.OnlyField:
		return "the object has only " + c.Field + ", of the same type"
	default:
		return doubts[c.Caveat]
	}
}

func evidenceOfRemoval(c compare.Change) string {
	const keep = "; an upgrader may read it, so accept this rather than `drop` it"
	switch {
	case c.Sign == compare.Notice:
		return "its deprecation notice points to " + someOf(c.Leads) + keep
	case len(c.Candidates) > 0:
		var places []string
		for _, place := range c.Candidates {
			places = append(places, place.String())
		}
		return "its value may have gone into " + someOf(places) + keep
	case c.WasRequired && c.Sign != compare.NewSibling:
		return "it was required" + keep
	case len(c.Leads) > 0:
		return "its value may have gone into " + someOf(c.Leads) + keep
	}
	return "nothing new takes its place; leave the rule out if an upgrader or hook reads it"
}

func unusedAcceptance(a finding.Acceptance) string {
	entry := strings.TrimSpace(a.Type + " " + a.Path)
	return fmt.Sprintf("`accept` has %s, which is no change between these schemas", entry)
}

func describeSides(sides []rule.Side) string {
	if len(sides) > 1 {
		return "input and output"
	}
	return strings.TrimSuffix(string(sides[0]), "s")
}

func oldValues(members []compare.MemberChange) string {
	values := make([]string, len(members))
	for i, member := range members {
		values[i] = member.Old.Value
	}
	return strings.Join(values, ", ")
}

func article(shape compare.Shape) string {
	if shape == compare.Object {
		return "an object or map"
	}
	return "a " + string(shape)
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 4
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return strings.Join(names, ", ")
}
