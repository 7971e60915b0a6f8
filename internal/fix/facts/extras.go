package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/inflector"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Extra is what becomes of a name that the new SDK is known to lack, and that no schema explains. SDKs have such names
// written by hand. Most stand for an enum's constant, as Sizes.Small and SmallSize do for Size.Small. The old value is
// not known, so the successor is a guess. It is nil if the new schema has the name.
func (p *Package) Extra(path []string) *Member {
	if p.newNames.knows(path) {
		return nil
	}
	m := &Member{Token: p.old.Name + "." + strings.Join(path, ".")}
	var found []Member
	for _, token := range slices.Sorted(maps.Keys(p.new.Types)) {
		constants := p.new.Types[token].Enum
		if len(constants) == 0 {
			continue
		}
		enum := p.newNames.pathOf(token)
		for _, constant := range constants {
			if standsFor(path, enum, constant) {
				found = append(found, Member{Token: m.Token, Successor: token, Path: append(slices.Clone(enum), nameOf(constant)), Inferred: true})
			}
		}
	}
	if len(found) == 1 {
		return &found[0]
	}
	return m
}

func standsFor(path, enum []string, constant schema.EnumValueSpec) bool {
	last := len(enum) - 1
	if len(path) <= last || keyOfPath(path[:last]) != keyOfPath(enum[:last]) {
		return false
	}
	name := nameOf(constant)
	switch rest := path[last:]; len(rest) {
	case 1:
		return rest[0] == name+enum[last]
	case 2:
		return rest[1] == name && rest[0] == inflector.Pluralize(enum[last])
	}
	return false
}
