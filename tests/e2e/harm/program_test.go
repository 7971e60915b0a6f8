package harm

import (
	"maps"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// single is a program with one resource, whose logical name is its kind.
func single(release acme.Release, kind string, inputs engine.Map) engine.Program {
	return engine.Program{Release: release}.With(kind, programs.Resource(kind, inputs))
}

// upgraded is the same program for the new release.
func upgraded(p engine.Program) engine.Program {
	p.Release = acme.New
	return p
}

func without(p engine.Program, names ...string) engine.Program {
	p.Resources = maps.Clone(p.Resources)
	for _, name := range names {
		delete(p.Resources, name)
	}
	return p
}

// renamed gives a resource another logical name, and no alias.
func renamed(p engine.Program, from, to string) engine.Program {
	return without(p, from).With(to, p.Resources[from])
}

// updatedBy is a resource that is updated in place when the value changes.
func updatedBy(value string) engine.Resource {
	return programs.Resource("dns_record", engine.Map{"name": "www", "value": value})
}

// replacedBy is a resource that is replaced when the value changes.
func replacedBy(value string) engine.Resource {
	return programs.Resource("role_assignment", engine.Map{"name": "reader", "principal": value})
}
