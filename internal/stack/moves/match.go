package moves

import (
	"fmt"
	"maps"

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
	compiled, err := m.compile()
	if err != nil {
		return false, err
	}
	found := compiled.find(t)
	if !m.Regex && len(found) > 1 {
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
		n.move, n.name, n.parentName = m, compiled.newName(n), compiled.expand(m.Parent, n)
		if n.name == "" && m.To != "" || n.parentName == "" && m.Parent != "" {
			return false, fmt.Errorf("the pattern gives %q an empty name or parent; make it narrower", n.urn)
		}
	}
	return len(found) > 0, nil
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
