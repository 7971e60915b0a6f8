package protect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A State is a stack's resources, without their inputs and outputs.
type State struct {
	Resources []apitype.ResourceV3
	// Moved gives the new URN of each one that the run moves.
	Moved map[resource.URN]resource.URN
}

// A Command is one call of the Pulumi CLI. It may run several operations, such as a preview and then an update.
type Command struct {
	Run *Run
	// PreviewsFirst means that its first operation is a preview, and an update follows. PreviewOnly means that
	// none does.
	PreviewsFirst, PreviewOnly bool
	// Updates means that it deletes what the program no longer has, and Destroys all that it includes.
	Updates, Destroys bool
	// Replace, Target and Exclude hold the values of those flags.
	Replace, Target, Exclude []string
	// ReadState returns the state of the stack that a URN is in. It is called once at most, and the URN may be
	// empty. An error means that the command cannot be protected.
	ReadState func(resource.URN) (State, error)

	loading sync.Once
	refusal error
	// stored has the resources under their new URNs.
	stored []apitype.ResourceV3
	moved  map[resource.URN]resource.URN
	// byURN leaves out the old copies of replaced resources, whose IDs are in oldCopies.
	byURN     map[resource.URN]apitype.ResourceV3
	oldCopies map[resource.URN][]resource.ID
	tainted   []apitype.ResourceV3

	mu         sync.Mutex
	operations map[string]*Operation
	// first is the first operation to check a resource.
	first *Operation
}

// Admit reads the state, if that has not been done, and returns an error if the command must not go on.
// A destroy is stopped here, since the engine drops from state what needs no Delete before it comes to what does.
func (c *Command) Admit(urn resource.URN) error {
	c.loading.Do(func() {
		state, err := c.ReadState(urn)
		if err != nil {
			c.refusal = c.Run.Refuse(err)
			return
		}
		c.byURN, c.oldCopies = map[resource.URN]apitype.ResourceV3{}, map[resource.URN][]resource.ID{}
		var doomed []finding
		c.moved = state.Moved
		for _, r := range state.Resources {
			r.URN = cmp.Or(c.moved[r.URN], r.URN)
			c.stored = append(c.stored, r)
			if r.Delete {
				c.oldCopies[r.URN] = append(c.oldCopies[r.URN], r.ID)
			} else {
				c.byURN[r.URN] = r
			}
			if r.Taint && !Matches(c.Exclude, r.URN) {
				c.tainted = append(c.tainted, r)
			}
			if c.Destroys && !c.PreviewOnly && NeedsDelete(r) && !r.Protect && c.includes(r.URN) {
				doomed = append(doomed, c.deletion(r.URN))
			}
		}
		c.refusal = c.Run.stop(doomed...)
	})
	return c.refusal
}

// Operation returns the one that the engine at an address runs.
func (c *Command) Operation(engine string) *Operation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.operations == nil {
		c.operations = map[string]*Operation{}
	}
	if c.operations[engine] == nil {
		c.operations[engine] = &Operation{command: c, records: map[resource.URN]record{}, ids: map[string]bool{}}
	}
	return c.operations[engine]
}

// hasLastWord reports whether no later operation of the command will judge the resources again.
func (c *Command) hasLastWord(o *Operation) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.first == nil {
		c.first = o
	}
	return !c.PreviewsFirst || c.first != o
}

func (c *Command) includes(urn resource.URN) bool {
	return (len(c.Target) == 0 || Matches(c.Target, urn)) && !Matches(c.Exclude, urn)
}

// Matches follows the CLI: `**` stands for any text, and `*` for any without a colon.
func Matches(patterns []string, urn resource.URN) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if !strings.Contains(pattern, "*") {
			return pattern == string(urn)
		}
		expression := strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^:]*`).Replace(regexp.QuoteMeta(pattern))
		matched, _ := regexp.MatchString("^"+expression+"$", string(urn)) // text that is no UTF-8 matches no URN
		return matched
	})
}

// hasObject is false for components, providers and Pulumi's own types.
func hasObject(r apitype.ResourceV3) bool {
	return r.Custom && r.ViewOf == "" && !strings.HasPrefix(string(r.Type), "pulumi:")
}

// NeedsDelete reports whether removing an entry calls its provider, whatever else is removed.
func NeedsDelete(r apitype.ResourceV3) bool {
	return hasObject(r) && !r.External && !r.RetainOnDelete && !r.PendingReplacement && r.DeletedWith == ""
}
