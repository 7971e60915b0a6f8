package moves

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/textfile"
)

// match gives each node its move, and returns the places of a file's entries that match nothing.
func (t *tree) match(moves []Move) (unmatched []string, err error) {
	for i := range moves {
		m := &moves[i]
		found, err := t.matchOne(m)
		switch {
		case err != nil:
			return nil, m.locate(err)
		case !found && m.where == "":
			return nil, fmt.Errorf("no resource matches %q%s", m.From, t.nearest(m.From))
		case !found:
			unmatched = append(unmatched, fmt.Sprintf("%s: %q matches nothing", m.where, m.From))
		}
	}
	return unmatched, nil
}

func (t *tree) matchOne(m *Move) (bool, error) {
	pattern, err := m.compile()
	if err != nil {
		return false, err
	}
	candidates := t.nodes
	if pattern == nil {
		candidates = t.find(m.From)
	}
	var found []*node
	for _, n := range candidates {
		if (pattern == nil || pattern.MatchString(n.urn.Name()) && !engineNamed(n.urn)) && m.when.holds(n) {
			found = append(found, n)
		}
	}
	if pattern == nil && len(found) > 1 {
		return false, fmt.Errorf("%q is ambiguous; give one of these URNs, or in a move file `when: {type: …}`:%s",
			m.From, list(found...))
	}
	for _, n := range found {
		if engineNamed(n.urn) {
			return false, fmt.Errorf("%q cannot move: Pulumi names the stack and default providers itself", n.urn)
		}
		if n.move != nil {
			return false, fmt.Errorf("%q is also moved by %s; merge the two entries, or narrow one with `when`",
				n.urn, n.move.where)
		}
		n.move, n.name, n.parentName = m, expand(pattern, m.To, n), expand(pattern, m.Parent, n)
		if n.name == "" && m.To != "" || n.parentName == "" && m.Parent != "" {
			return false, fmt.Errorf("the pattern gives %q an empty name or parent; make it narrower", n.urn)
		}
	}
	return len(found) > 0, nil
}

func expand(pattern *regexp.Regexp, template string, n *node) string {
	if pattern == nil {
		return template
	}
	name := n.urn.Name()
	return string(pattern.ExpandString(nil, template, name, pattern.FindStringSubmatchIndex(name)))
}

func (c condition) holds(n *node) bool {
	parentType := resource.RootStackType
	if n.parent != nil {
		parentType = n.parent.urn.Type()
	}
	return (c.typ == "" || c.typ == string(n.urn.Type())) &&
		(c.parentType == "" || c.parentType == string(parentType)) &&
		(c.id == "" || slices.Contains(n.ids, resource.ID(c.id))) &&
		(c.not == nil || !c.not.MatchString(n.urn.Name()))
}

// nearest ends a message with the resources that a name may have meant.
func (t *tree) nearest(name string) string {
	if len(t.byName) == 0 {
		return "; the stack is empty"
	}
	if urn := resource.URN(name); urn.IsValid() {
		name = urn.Name()
	}
	return "; the nearest name is that of:" + list(t.byName[textfile.Nearest(name, maps.Keys(t.byName))]...)
}
