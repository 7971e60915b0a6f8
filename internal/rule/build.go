package rule

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// Renaming is the rule that moves a value.
func Renaming(from, to Path) Rule { return Rule{Kind: Rename, Path: from, To: to} }

// Defaulting is the rule that gives an absent output a constant.
func Defaulting(path Path, v resource.PropertyValue) Rule {
	return Rule{Kind: Default, Path: path, Source: Source{Value: v}}
}

// Reshaping is the rule that makes a value of one type into one of another, if there is one.
func Reshaping(path Path, have, want string) (r Rule, exists bool) {
	switch {
	case have == want || have == "" || want == "":
	case want == "list":
		return Rule{Kind: Wrap, Path: path}, true
	case have == "list":
		return Rule{Kind: Unwrap, Path: path}, true
	case have != "object" && want != "object":
		return Rule{Kind: Convert, Path: path, Type: want}, true
	}
	return Rule{}, false
}

// If returns the rule with one more condition.
func (r Rule) If(c Condition) Rule {
	r.When = append(r.When[:len(r.When):len(r.When)], c)
	return r
}

// On returns the rule for one side alone.
func (r Rule) On(side Side) Rule {
	r.Only = side
	return r
}
