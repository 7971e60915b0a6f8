package compare

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// duration matches the names of strings that usually hold a unit, as in "30s".
var duration = regexp.MustCompile(`(?i)(timeout|duration|interval|keepalive)$`)

// shapeOf is empty for a union, or for any value.
func shapeOf(spec *schema.PackageSpec, t schema.TypeSpec) Shape {
	return Shape(pschema.TypeOf(spec, t))
}

// compareTypes compares the types of one property. renamed says that its name has changed too.
func (c *Comparison) compareTypes(was, at rule.Path, old, new schema.TypeSpec, renamed bool) []step {
	oldShape := shapeOf(c.old, old)
	newShape := shapeOf(c.new, new)
	retyped := step{Change: Change{Kind: Retyped, Was: was, At: at, OldShape: oldShape, NewShape: newShape}}
	switch {
	case oldShape == "" || newShape == "":
		return nil
	case oldShape != newShape:
		return c.reshape(retyped, old, new, renamed)
	case oldShape == List:
		return c.compareElements(was, at, old.Items, new.Items)
	case oldShape != Object:
		return c.compareEnums(was, at, old, new)
	}

	oldToken, _, oldIsNamed := pschema.Referenced(c.old, old)
	newToken, _, newIsNamed := pschema.Referenced(c.new, new)
	switch {
	case oldIsNamed && newIsNamed:
		return []step{{Change{Kind: nested, Was: was, At: at}, typePair{oldToken, newToken}}}
	case !oldIsNamed && !newIsNamed:
		return c.compareElements(was, at, old.AdditionalProperties, new.AdditionalProperties)
	}
	retyped.Caveat = MapOrObject
	return []step{retyped}
}

func (c *Comparison) compareElements(was, at rule.Path, old, new *schema.TypeSpec) []step {
	if old == nil || new == nil {
		return nil
	}
	return c.compareTypes(each(was), each(at), *old, *new, false)
}

// reshape completes a change of shape, and lists the changes inside it.
func (c *Comparison) reshape(s step, old, new schema.TypeSpec, renamed bool) []step {
	var inside []step
	switch {
	case s.NewShape == List && new.Items != nil:
		inside = c.compareTypes(s.Was, each(s.At), old, *new.Items, false)
		valueChanges := slices.ContainsFunc(inside, func(s step) bool { return s.Kind != EnumRenamed })
		switch {
		case s.OldShape == String && !renamed && valueChanges:
			s.Caveat = OtherKind
		case s.OldShape == String:
			s.Caveat = MayHoldSeveral
		case !sameBlock(namedObject(c.old, old), namedObject(c.new, *new.Items)):
			s.Caveat = Converted
		}
	case s.OldShape == List && old.Items != nil:
		inside = c.compareTypes(each(s.Was), s.At, *old.Items, new, false)
		s.Caveat = MayBeLonger
		// A list of values that becomes a block is usually spread over several blocks.
		if s.NewShape == Object && shapeOf(c.old, *old.Items) != Object {
			s.Caveat = OtherKind
		}
	case s.OldShape == Object || s.NewShape == Object:
		s = c.crossObject(s, old, new)
	case s.OldShape == String && s.NewShape == Number && duration.MatchString(fmt.Sprint(s.Was[len(s.Was)-1])):
		s.Caveat = MayHoldUnit
	default:
		s.Caveat = Converted
	}

	// A list of one helps nothing if its element cannot be carried over.
	if len(inside) > 0 && len(inside[0].At) <= len(s.At)+1 {
		if inside[0].Caveat.Blocks() || inside[0].Kind == EnumRemoved {
			s.Caveat = OtherKind
		}
	}
	if s.Caveat.Blocks() {
		return []step{s}
	}
	return withInside(s, inside)
}

// crossObject completes a change between an object and a plain value. It is a move if the object has one property,
// of the value's shape.
func (c *Comparison) crossObject(s step, old, new schema.TypeSpec) step {
	into := onlyField(c.new, new, s.OldShape)
	from := onlyField(c.old, old, s.NewShape)
	switch {
	case into != "":
		s.Kind = MovedIn
		s.Field = into
		s.To = child(s.At, into)
	case from != "" && c.forPrograms:
		s.Kind = MovedOut
		s.Field = from
		s.To = s.At
		s.Was = child(s.Was, from)
		s.At = child(s.At, from)
	default:
		s.Caveat = OtherKind
		return s
	}
	s.Guess = true
	s.Caveat = OnlyField
	return s
}

// onlyField is the name of an object's property, if it has just one, and that has the given shape.
func onlyField(spec *schema.PackageSpec, t schema.TypeSpec, shape Shape) string {
	fields := namedObject(spec, t).properties
	for name, field := range fields {
		if len(fields) == 1 && shapeOf(spec, field.TypeSpec) == shape && nameable(name) {
			return name
		}
	}
	return ""
}

// sameBlock reports whether a new object keeps at least half of an old one's properties. Upstream stores such a
// block as a list in both versions, so an upgrader sees no difference when it is wrapped.
func sameBlock(old, new object) bool {
	kept := 0
	for name := range new.properties {
		if old.has(name) {
			kept++
		}
	}
	return kept > 0 && 2*kept >= len(old.properties)
}
