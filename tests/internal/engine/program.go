package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/tests/internal/provider/release"
)

// A Map is an object in a program or in state.
type Map = map[string]any

// A Program is a Pulumi YAML program. Its methods return changed copies.
type Program struct {
	// Release is the provider version of every resource that names none.
	Release   release.Version
	Resources Resources
	Config    Map
	Variables Map
	Outputs   Map
}

// Resources are a program's resources by logical name.
type Resources map[string]Resource

// A Resource is an entry under a program's `resources`.
type Resource struct {
	Type       tokens.Type `json:"type"`
	Properties Map         `json:"properties,omitempty"`
	Get        Map         `json:"get,omitempty"`
	Options    Map         `json:"options,omitempty"`
}

// And joins programs for the same release.
func (p Program) And(others ...Program) Program {
	for _, other := range others {
		p.Resources = merged(p.Resources, other.Resources)
		p.Config = merged(p.Config, other.Config)
		p.Variables = merged(p.Variables, other.Variables)
		p.Outputs = merged(p.Outputs, other.Outputs)
	}
	return p
}

// With adds or replaces a resource.
func (p Program) With(name string, r Resource) Program {
	p.Resources = merged(p.Resources, Resources{name: r})
	return p
}

// WithInput sets a property of a resource.
func (p Program) WithInput(name, property string, value any) Program {
	r := p.Resources[name]
	r.Properties = merged(r.Properties, Map{property: value})
	return p.With(name, r)
}

// WithOption sets a resource option on the named resources, or on all if none is named.
func (p Program) WithOption(option string, value any, names ...string) Program {
	if len(names) == 0 {
		names = slices.Collect(maps.Keys(p.Resources))
	}
	for _, name := range names {
		r := p.Resources[name]
		r.Options = merged(r.Options, Map{option: value})
		p = p.With(name, r)
	}
	return p
}

// WithProvider puts all resources under an explicit provider of their package. There must be at least one.
func (p Program) WithProvider(name string) Program {
	for _, r := range p.Resources {
		if pkg, _, _ := strings.Cut(string(r.Type), ":"); pkg != "pulumi" {
			provider := Resource{Type: tokens.Type("pulumi:providers:" + pkg)}
			return p.WithOption("provider", "${"+name+"}").With(name, provider)
		}
	}
	panic("the program has no resource that names the provider's package")
}

// URN is the URN of a resource that has no parent.
func (p Program) URN(name string) string {
	return fmt.Sprintf("urn:pulumi:%s::%s::%s::%s", stackName, ProjectName, p.Resources[name].Type, name)
}

// Files makes the program a [Project].
func (p Program) Files() (Files, error) {
	resources := make(Resources, len(p.Resources))
	for name, r := range p.Resources {
		r.Options = merged(Map{"version": p.Release}, r.Options)
		if r.Options["version"] == "" { // a parameterized package has its version elsewhere
			delete(r.Options, "version")
		}
		resources[name] = r
	}
	text, err := json.MarshalIndent(struct {
		Name      string    `json:"name"`
		Runtime   string    `json:"runtime"`
		Config    Map       `json:"config,omitempty"`
		Variables Map       `json:"variables,omitempty"`
		Resources Resources `json:"resources,omitempty"`
		Outputs   Map       `json:"outputs,omitempty"`
	}{ProjectName, "yaml", p.Config, p.Variables, resources, p.Outputs}, "", "  ")
	return Files{"Pulumi.yaml": string(text)}, err
}

func merged[M ~map[string]V, V any](base, over M) M {
	all := make(M, len(base)+len(over))
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}
