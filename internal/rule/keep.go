package rule

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// WithKept returns migrated outputs with every kept name beside its new one, in its old shape.
func (c Chain) WithKept(outputs resource.PropertyMap) resource.PropertyMap {
	return c.addOldNames(outputs, Outputs, func(i int) bool { return c[i].Keep == KeepBoth })
}

// WithKeptInputs returns migrated inputs with the kept names that the changes show to be in use. Storing
// them lets ignoreChanges on an old name go on working.
func (c Chain) WithKeptInputs(inputs resource.PropertyMap, changes []Change) resource.PropertyMap {
	return c.addOldNames(inputs, Inputs, func(i int) bool {
		return c[i].Keep != KeepNothing && !Overlap(c[i].Path, c[i].To) &&
			slices.ContainsFunc(changes, func(change Change) bool { return change.index == i })
	})
}

// Keeps reports whether any rule keeps an old name.
func (c Chain) Keeps() bool {
	for i := range c {
		if c[i].Keep != KeepNothing {
			return true
		}
	}
	return false
}

// addOldNames undoes the rules on a copy, last first, and copies out each wanted old name.
func (c Chain) addOldNames(m resource.PropertyMap, side Side, wanted func(index int) bool) resource.PropertyMap {
	if !c.Keeps() || len(m) == 0 {
		return m
	}
	// Only the properties that kept values pass through need undoing.
	var roots []resource.PropertyKey
	for i := range c {
		if wanted(i) || c[i].Kind == Rename && slices.Contains(roots, Root(c[i].Path)) {
			roots = append(roots, Root(c[i].Path), Root(c[i].To))
		}
	}
	if roots == nil {
		return m
	}
	concerns := func(path Path) bool { return Root(path) == Wildcard || slices.Contains(roots, Root(path)) }
	past, result := &pass{document: newDocument(m)}, newDocument(m)
	for i := len(c) - 1; i >= 0; i-- {
		r := &c[i]
		if !r.AppliesTo(side) || !concerns(r.Path) && !concerns(r.To) {
			continue
		}
		past.undo(r)
		if !wanted(i) {
			continue
		}
		// Earlier rules may have reshaped the value while it had its old name.
		older := past
		for j := i - 1; j >= 0; j-- {
			if c[j].AppliesTo(side) && Within(c[j].Path, r.Path) && c[j].Keep == KeepNothing {
				older = &pass{document: newDocument(older.close())}
				older.undo(&c[j])
			}
		}
		for _, at := range older.expand(nil, r.Path) {
			v := older.copyOf(at)
			home := slices.Concat(c[i+1:].MoveParent(at), at[len(at)-1:])
			if _, blocker := result.obstacle(home); !value.IsNull(v) && blocker == nil {
				n := newNode(v)
				n.raw.ignored = true
				result.put(home, n)
			}
		}
	}
	return result.close()
}

// MoveParent is where the object that holds path ends up.
func (c Chain) MoveParent(path Path) Path {
	const anyField = "\x00"
	moved := c.Move(slices.Concat(path[:len(path)-1], Path{anyField}))
	return moved[:len(moved)-1]
}

// undo restores the shape from before a rule, as far as it can be known.
func (p *pass) undo(r *Rule) {
	if r.Kind == Rename {
		back := &Rule{Kind: Rename, Path: r.To, To: r.Path}
		p.oldWins = true
		_ = p.runRule(0, back) // what cannot move back has no old name
		return
	}
	if r.Path == nil {
		return
	}
	for _, at := range p.expand(nil, r.Path) {
		n, _ := p.find(at)
		v := n.content()
		switch {
		case r.Kind == Unwrap && n != nil && !n.isSealed():
			p.wrap(at, n)
		case r.Kind == Wrap && v.IsArray() && len(v.ArrayValue()) > 0:
			p.replace(at, v.ArrayValue()[0])
		case r.Kind == Wrap && v.IsArray():
			p.replace(at, resource.NewNullProperty())
		case r.Kind == Split && v.IsArray():
			p.replace(at, join(v, r.Separator))
		case r.Kind == Convert && value.TypeOf(v) == r.Type:
			for _, oldType := range []string{"string", "number", "bool"} {
				if old, problem := convert(v, oldType); oldType != r.Type && problem == "" {
					p.replace(at, old)
					break
				}
			}
		}
	}
}

func join(list resource.PropertyValue, separator string) resource.PropertyValue {
	if list.ContainsUnknowns() {
		return resource.MakeComputed(resource.NewProperty(""))
	}
	var parts []string
	for _, item := range list.ArrayValue() {
		item, _ = value.Unwrap(item)
		text, _ := item.V.(string)
		parts = append(parts, text)
	}
	joined := resource.NewProperty(strings.Join(parts, separator))
	if list.ContainsSecrets() {
		return resource.MakeSecret(joined)
	}
	return joined
}
