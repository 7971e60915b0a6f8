package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/value"
)

// Validate returns the first mistake in the rules, and the index of the rule that has it.
func (c Chain) Validate(config bool) (int, error) {
	targets := map[string]int{} // the last rename to each path
	for i := range c {
		if c[i].Kind == Rename {
			targets[c[i].To.String()] = i
		}
	}
	for i := range c {
		r := &c[i]
		err := r.validate()
		switch {
		case err != nil:
		case config && (!r.AppliesTo(Inputs) || c[i:i+1].NeedsVersion()):
			err = errors.New(
				"provider config has no outputs and no schema version; use rename, set or another rule for inputs")
		case c.losesKept(i):
			err = errors.New("a kept name cannot get its old shape back after this rule; remove `keep` from the rename")
		case r.Kind == Rename && len(r.When) == 0 && targets[r.Path.String()] > i:
			err = fmt.Errorf("a later rule puts a value at %s, which this one would move on the next run; "+
				"add a `when` that holds only for old state", value.PathString(r.Path))
		}
		if err != nil {
			return i, err
		}
	}
	return 0, nil
}

func (r *Rule) validate() error {
	if r.Err != nil {
		return r.Err
	}
	for _, c := range r.When {
		if c.Err != nil {
			return c.Err
		}
		if c.Test == "" {
			return errors.New("a condition is empty; make it with a function of package migrate")
		}
	}
	if (r.Kind == Set || r.Kind == SchemaVersion || r.Kind == Refresh) && len(r.When) == 0 {
		return fmt.Errorf("%s would also apply to current state; add a `when` that holds only for old state", r.Kind)
	}
	if !r.AppliesTo(Inputs) && !r.AppliesTo(Outputs) {
		return fmt.Errorf("%s acts on outputs alone; remove `only: inputs`", r.Kind)
	}
	if r.Keep != KeepNothing && r.Kind != Rename {
		return errors.New("only a rename can keep a name")
	}
	switch r.Kind {
	case "":
		return errors.New("the rule is empty; make it with a function of package migrate")
	case Rename:
		return r.validateRename()
	case Enum:
		seen := map[string]bool{}
		for _, v := range r.Values {
			if seen[strings.ToLower(v)] {
				return fmt.Errorf("%q is listed twice, letter case aside; remove one", v)
			}
			seen[strings.ToLower(v)] = true
		}
	case Default, Set:
		sources := []Path{r.Source.From}
		for _, part := range r.Source.Template {
			sources = append(sources, part.Path)
		}
		for _, source := range sources {
			if _, rest := bind(source, r.Path, r.Path); wildcards(rest) > 0 {
				return unpaired(source, r.Path)
			}
		}
	default:
	}
	return nil
}

func (r *Rule) validateRename() error {
	switch {
	case !slices.Equal(wildPrefix(r.Path), wildPrefix(r.To)):
		return unpaired(r.Path, r.To)
	case slices.Equal(r.Path, r.To):
		return errors.New("`from` and `to` are the same; change one, or remove the rule")
	case !isKey(r.To[len(r.To)-1]) && r.To[len(r.To)-1] != Wildcard:
		return errors.New("`to` must end in a name; to make a list, rename and then wrap")
	case Within(r.To, r.Path) && slices.ContainsFunc(r.To[len(r.Path):], func(step any) bool { return !isKey(step) }):
		return errors.New("a rename cannot make a list; rename and then wrap")
	case Within(r.To, r.Path) && len(r.When) == 0:
		return fmt.Errorf(
			"%s holds its own `to`, so it would move again on every run; add a `when`, such as {is: {%[1]s: string}}",
			value.PathString(r.Path))
	case Overlap(r.Path, r.To) && r.Keep == KeepBoth:
		return errors.New("one name lies inside the other, so an output cannot have both; use `keep: input`")
	}
	return nil
}

func unpaired(a, b Path) error {
	return fmt.Errorf("the wildcards of %s and %s do not pair; both paths must be the same up to their last [*]",
		value.PathString(a), value.PathString(b))
}

// CheckRelabels refuses a schemaVersion rule that would match current state. couldHold says whether a
// condition on shape is sure to hold for some current state; if nil, none is.
func (c Chain) CheckRelabels(current int, couldHold func(Condition) bool) error {
	for i := range c {
		r := &c[i]
		rulesOutCurrent := func(w Condition) bool {
			if w.Test == AtVersion || w.Test == Newer {
				return w.Test == Newer || w.Version != current
			}
			return couldHold == nil || !couldHold(w)
		}
		switch {
		case r.Kind != SchemaVersion || r.Version == current:
		case r.Version > current:
			return fmt.Errorf("rule %s names a version above the provider's, which is %d", r.Title(), current)
		case !slices.ContainsFunc(r.When, rulesOutCurrent):
			return fmt.Errorf("rule %s would match current state, at version %d, and upgraders would run twice; "+
				"narrow its `when` to what only old state has", r.Title(), current)
		}
	}
	return nil
}
