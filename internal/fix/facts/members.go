package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// A Member is what becomes of a name that only the old SDK has.
type Member struct {
	Token string
	// Subject is nil for a module, a nested type or a constant.
	Subject *Subject
	// Successor and Path are empty if nothing takes its place.
	Successor string
	Path      []string
	// Inferred means that a constant's successor is a guess. A subject says so itself.
	Inferred bool
}

// Member is nil unless a path has left the SDK. Ask for the program's subjects first, which lead to the nested types.
func (p *Package) Member(path []string) *Member {
	if len(path) == 0 || p.newNames.knows(path) {
		return nil
	}
	callable, suffix := lookUp(p.oldNames.callable, path)
	nested, nestedSuffix := lookUp(p.oldNames.types, path)
	switch {
	case callable != "" && p.heirs[nested] == "":
		s := p.subjectOf(callable)
		return &Member{Token: callable, Subject: s, Successor: s.Successor, Path: p.newPath(path, s.Successor, suffix)}
	case nested != "":
		return &Member{Token: nested, Successor: p.heirs[nested], Path: p.newPath(path, p.heirs[nested], nestedSuffix)}
	case p.oldNames.modules[keyOfPath(path)] && !p.newNames.modules[keyOfPath(path)]:
		return &Member{Token: p.old.Name + ":" + strings.Join(path, "/")}
	}
	return p.constant(path)
}

// newPath keeps each name that stays as it is written.
func (p *Package) newPath(written []string, token, suffix string) []string {
	if token == "" {
		return nil
	}
	path := p.newNames.pathOf(token)
	path[len(path)-1] += suffix
	for i := range min(len(path), len(written)) {
		if Key(written[i]) == Key(path[i]) {
			path[i] = written[i]
		}
	}
	return path
}

// constant follows an enum's constant by its value.
func (p *Package) constant(path []string) *Member {
	last := len(path) - 1
	token := p.oldNames.types[keyOfPath(path[:last])]
	isWritten := func(v schema.EnumValueSpec) bool { return Key(nameOf(v)) == Key(path[last]) }
	members := p.old.Types[token].Enum
	i := slices.IndexFunc(members, isWritten)
	if i < 0 {
		return nil
	}

	successor := cmp.Or(p.newNames.types[keyOfPath(path[:last])], p.heirs[token])
	now := p.new.Types[successor].Enum
	hasValue := func(v schema.EnumValueSpec) bool {
		return strings.EqualFold(fmt.Sprint(v.Value), fmt.Sprint(members[i].Value))
	}
	name := path[last]
	if same := slices.IndexFunc(now, isWritten); same < 0 || !hasValue(now[same]) {
		found := slices.IndexFunc(now, hasValue)
		if found < 0 {
			return &Member{Token: token}
		}
		name = nameOf(now[found])
	}
	to := append(p.newPath(path[:last], successor, ""), name)
	if slices.Equal(to, path) {
		return nil
	}
	return &Member{Token: token, Successor: successor, Path: to}
}

func nameOf(v schema.EnumValueSpec) string { return cmp.Or(v.Name, fmt.Sprint(v.Value)) }

// pairTypes notes which nested type stands where each old one stood.
func (p *Package) pairTypes(old, now map[string]schema.PropertySpec, n *Node) {
	for name, property := range old {
		child := n.Child(name, func(own string) string { return own })
		place := name
		if child != nil && child.Manual == nil && len(child.To) == 1 {
			place = child.To[0]
		}
		oldToken, oldType, isNamed := pschema.Referenced(p.old, innermost(property.TypeSpec))
		newToken, newType, staysNamed := pschema.Referenced(p.new, innermost(now[place].TypeSpec))
		if !isNamed || !staysNamed {
			continue
		}
		if known, isPaired := p.heirs[oldToken]; isPaired {
			if known != newToken {
				p.heirs[oldToken] = ""
			}
			continue
		}
		p.heirs[oldToken] = newToken
		p.pairTypes(oldType.Properties, newType.Properties, cmp.Or(child.Element(), child))
	}
}

// innermost looks through lists and maps, and through a union of a string and an enum.
func innermost(t schema.TypeSpec) schema.TypeSpec {
	switch named := slices.IndexFunc(t.OneOf, func(one schema.TypeSpec) bool { return one.Ref != "" }); {
	case t.Items != nil:
		return innermost(*t.Items)
	case t.AdditionalProperties != nil:
		return innermost(*t.AdditionalProperties)
	case named >= 0:
		return t.OneOf[named]
	}
	return t
}
