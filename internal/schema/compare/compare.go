// Package compare lists what has changed between two versions of a Pulumi schema. It gives typed facts, and leaves
// rules and sentences to its callers.
package compare

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// A Comparison answers questions about two schemas. It compares each nested type once, however the types nest or
// recur, and so is not safe for concurrent use.
type Comparison struct {
	old, new *schema.PackageSpec
	// forPrograms adds the changes that stored state does not feel.
	forPrograms          bool
	oldMarksReplacements bool

	pairs     map[typePair]*comparedPair
	resources *catalog
	functions *catalog
}

// ForState compares schemas for what can break stored state.
func ForState(old, new *schema.PackageSpec) *Comparison {
	return &Comparison{
		old:                  old,
		new:                  new,
		oldMarksReplacements: marksReplacements(old),
		pairs:                map[typePair]*comparedPair{},
	}
}

// ForPrograms compares schemas for what can break a program or its settings. It finds what [ForState] does, and also
// [MovedOut], [EnumRenamed], [DefaultChanged], and successors by [Notice] or by an alias that is not new.
func ForPrograms(old, new *schema.PackageSpec) *Comparison {
	c := ForState(old, new)
	c.forPrograms = true
	return c
}

// Sides holds the changes to a resource, or to a function's arguments and results. In each list, a change comes
// after those that its path relies on.
type Sides struct{ Inputs, Outputs []Change }

// Config lists the changes to the provider's config.
func (c *Comparison) Config() []Change { return c.expand(configOf(c.old), configOf(c.new)) }

// Resource lists the changes from a resource type of the old schema to one of the new.
func (c *Comparison) Resource(oldToken, newToken string) Sides {
	old := c.old.Resources[oldToken]
	new := c.new.Resources[newToken]
	return Sides{
		Inputs:  c.expand(inputsOf(old), inputsOf(new)),
		Outputs: c.expand(objectOf(&old.ObjectTypeSpec), objectOf(&new.ObjectTypeSpec)),
	}
}

// Function lists the changes from a function of the old schema to one of the new. A result that is not an object
// counts as having no properties.
func (c *Comparison) Function(oldToken, newToken string) Sides {
	old := c.old.Functions[oldToken]
	new := c.new.Functions[newToken]
	return Sides{
		Inputs:  c.expand(objectOf(old.Inputs), objectOf(new.Inputs)),
		Outputs: c.expand(resultsOf(c.old, old), resultsOf(c.new, new)),
	}
}

// An object is the properties of one side of a resource or function, or of a nested type.
type object struct {
	properties map[string]schema.PropertySpec
	required   []string
}

func (o object) has(name string) bool {
	_, found := o.properties[name]
	return found
}

func objectOf(spec *schema.ObjectTypeSpec) object {
	if spec == nil {
		return object{}
	}
	return object{spec.Properties, spec.Required}
}

func configOf(spec *schema.PackageSpec) object {
	return object{pschema.Config(spec), pschema.Provider(spec).RequiredInputs}
}

func inputsOf(res schema.ResourceSpec) object { return object{res.InputProperties, res.RequiredInputs} }

func resultsOf(spec *schema.PackageSpec, function schema.FunctionSpec) object {
	switch result := function.ReturnType; {
	case result == nil:
		return objectOf(function.Outputs)
	case result.TypeSpec != nil:
		return namedObject(spec, *result.TypeSpec)
	default:
		return objectOf(result.ObjectTypeSpec)
	}
}

// namedObject is the object that a type refers to. It is empty for any other type.
func namedObject(spec *schema.PackageSpec, t schema.TypeSpec) object {
	_, named, _ := pschema.Referenced(spec, t)
	return objectOf(&named.ObjectTypeSpec)
}
