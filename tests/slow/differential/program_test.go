package differential

import (
	"maps"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

// program is a step's program as written for a release. It means the same in both.
func (h history) program(s step, release habits.Release) engine.Program {
	p := engine.Program{Release: release, Resources: engine.Resources{}}
	for _, g := range s.groups {
		for i, t := range g.things {
			options := t.options()
			// A chain keeps the steps within a group in one order, so that no result depends on timing.
			if i > 0 {
				options["dependsOn"] = []string{"${" + g.things[i-1].logicalName + "}"}
			}
			p.Resources[t.logicalName] = engine.Resource{
				Type: t.kind.Token(), Properties: g.inputs(t, release), Options: options,
			}
		}
	}
	if h.explicitProvider {
		explicit := engine.Resource{Type: "pulumi:providers:" + habits.Name}
		return p.WithOption("provider", "${explicit}").With("explicit", explicit)
	}
	return p
}

func (s step) flags() []string {
	var flags []string
	if s.refresh {
		flags = append(flags, "--refresh")
	}
	for _, group := range s.targets {
		flags = append(flags, "--target", "**::"+prefix(group)+"*")
	}
	return flags
}

func (t thing) options() engine.Map {
	options := engine.Map{}
	if t.ignored != nil {
		options["ignoreChanges"] = t.ignored
	}
	if t.deletesFirst {
		options["deleteBeforeReplace"] = true
	}
	return options
}

func (g group) inputs(t thing, release habits.Release) engine.Map {
	inputs := engine.Map{
		"name": t.name, "region": t.region, "password": t.password, "size": t.size, "members": t.members,
		"note":   g.expression(t.note, release),
		"anchor": g.expression(t.anchor, release),
		"owner":  g.expression(t.owner, release),
	}
	maps.DeleteFunc(inputs, func(_ string, input any) bool { return input == "" })
	return inputs
}

func (g group) expression(v value, release habits.Release) string {
	if v.output == "" {
		return v.literal
	}
	source, _ := g.find(v.source) // removing a thing clears the values that refer to it
	reference := func(output string) string { return "${" + source.logicalName + "." + output + "}" }
	switch {
	case v.output == "endpoint":
		return reference(source.kind.Endpoint(release))
	case v.output == "url" && (source.kind.Change != habits.AddsURL || release == habits.Old):
		return habits.URL(reference("region"))
	}
	return reference(v.output)
}
