package moves

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/textfile"
)

// parentPlaceholder in a new name stands for the name that `when.parent` has matched.
const parentPlaceholder = "{parent}"

// A matcher is a move with its patterns compiled. A pattern that the move does not have is nil.
type matcher struct {
	Move
	from, parent, not *regexp.Regexp
}

func compilePattern(text string) (*regexp.Regexp, error) {
	if text == "" {
		return nil, nil
	}
	return textfile.WholePattern("(?s)", text)
}

// compile reports every mistake in the move that shows without a state.
func (m Move) compile() (c matcher, err error) {
	c.Move = m
	if err := m.check(); err != nil {
		return c, err
	}
	if c.not, err = compilePattern(m.When.Not); err != nil || !m.Regex {
		return c, err
	}
	if c.from, err = compilePattern(m.From); err != nil {
		return c, err
	}
	c.parent, err = compilePattern(m.When.Parent)
	return c, errors.Join(err, textfile.CheckGroups(c.from, m.To), textfile.CheckGroups(c.from, m.Parent))
}

// find returns the nodes that the move matches.
func (m matcher) find(t *tree) (found []*node) {
	candidates := t.nodes
	if !m.Regex {
		candidates = t.find(m.From)
	}
	for _, n := range candidates {
		if (!m.Regex || m.from.MatchString(n.urn.Name()) && !engineNamed(n.urn)) && m.holds(n) {
			found = append(found, n)
		}
	}
	return found
}

func (m matcher) holds(n *node) bool {
	when, ids := m.When, n.ids
	// A copy that awaits deletion is the rest of a replacement, and is never forgotten.
	if m.Forget && n.live == nil {
		return false
	} else if m.Forget {
		ids = []resource.ID{n.live.ID}
	}
	return (when.Type == "" || when.Type == string(n.urn.Type())) &&
		(when.ParentType == "" || when.ParentType == n.parentType()) &&
		(when.Parent == "" || m.isParent(n.parent)) &&
		(when.ID == "" || slices.Contains(ids, resource.ID(when.ID))) &&
		(m.not == nil || !m.not.MatchString(n.urn.Name()))
}

func (n *node) parentType() string {
	if n.parent == nil {
		return string(resource.RootStackType)
	}
	return string(n.parent.urn.Type())
}

// isParent never matches the stack's root, whose name differs from stack to stack.
func (m matcher) isParent(parent *node) bool {
	switch {
	case parent == nil || isRoot(parent.urn):
		return false
	case m.Regex:
		return m.parent.MatchString(parent.urn.Name())
	}
	return m.When.Parent == parent.urn.Name()
}

// newName fills in To. Neither the parent's name nor a group is read as a template again.
func (m matcher) newName(n *node) string {
	if m.When.Parent == "" {
		return m.expand(m.To, n)
	}
	pieces := m.splitAtParent()
	for i, piece := range pieces {
		pieces[i] = m.expand(piece, n)
	}
	return strings.Join(pieces, n.parent.urn.Name())
}

// In a pattern's template `$$` is a dollar sign, and `${parent}` is a group.
var templateToken = regexp.MustCompile(`\$\$|\$?` + regexp.QuoteMeta(parentPlaceholder))

// splitAtParent returns the parts of To around each placeholder.
func (m Move) splitAtParent() (pieces []string) {
	if !m.Regex {
		return strings.Split(m.To, parentPlaceholder)
	}
	start := 0
	for _, at := range templateToken.FindAllStringIndex(m.To, -1) {
		if m.To[at[0]:at[1]] == parentPlaceholder {
			pieces, start = append(pieces, m.To[start:at[0]]), at[1]
		}
	}
	return append(pieces, m.To[start:])
}

func (m matcher) expand(template string, n *node) string {
	if !m.Regex {
		return template
	}
	name := n.urn.Name()
	return string(m.from.ExpandString(nil, template, name, m.from.FindStringSubmatchIndex(name)))
}
