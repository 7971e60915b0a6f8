package rule

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// Test is a condition's name in the rule file.
type Test string

// The kinds of condition.
const (
	Has       Test = "has"
	Missing   Test = "missing"
	Empty     Test = "empty"
	Is        Test = "is"
	Equals    Test = "equals"
	AtVersion Test = "schemaVersion"
	Newer     Test = "newer"
)

// A Condition narrows a rule.
type Condition struct {
	Test    Test
	Path    Path
	Type    string
	Value   resource.PropertyValue
	Version int
	Err     error
}

// holds judges a condition for the rule's match at a place. A wildcard that the rule's path does not
// share asks whether any element meets it.
func (p *pass) holds(c *Condition, rulePath, at Path) bool {
	switch c.Test {
	case AtVersion:
		return p.version != nil && *p.version == c.Version
	case Newer:
		return p.version != nil && p.current != nil && *p.version > *p.current
	default:
		return slices.ContainsFunc(p.expand(bind(c.Path, rulePath, at)), func(path Path) bool {
			return p.holdsAt(c, path)
		})
	}
}

func (p *pass) holdsAt(c *Condition, path Path) bool {
	if c.Test == Has || c.Test == Missing {
		n, _ := p.find(path)
		if _, blocker := p.obstacle(path); blocker != nil && value.IsUnknown(blocker.value) {
			return false
		}
		return n.isNull() == (c.Test == Missing)
	}
	v := p.read(path)
	switch c.Test {
	case Empty:
		return value.IsEmpty(v)
	case Is:
		return value.TypeOf(v) == c.Type
	default:
		return value.Equal(v, c.Value)
	}
}
