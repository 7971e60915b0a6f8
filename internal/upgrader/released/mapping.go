package released

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
)

// A Mapping is the part of the bridge's answer to GetMapping that has upstream's names and types.
type Mapping struct {
	Provider struct {
		Resources map[string]attributes
	}
	Resources map[string]struct {
		Tok    tokens.Type
		Fields overrides
	}
}

type attributes map[string]attribute

type attribute struct {
	Type, MaxItems int
	Element        struct {
		Schema   *attribute
		Resource attributes
	}
}

// The bridge's numbers for some types.
const (
	listType = iota + 5
	mapType
	setType
	dynamicType
)

// overrides has the Pulumi names that do not follow from upstream's.
type overrides map[string]override

type override struct {
	Name    string
	Fields  overrides
	Element *override
}

func (o overrides) over(others overrides) overrides {
	all := overrides{}
	maps.Copy(all, others)
	maps.Copy(all, o)
	return all
}

// mapping is that of a type's package. A large provider's is many megabytes, so ask only when it matters.
func (u *Upgrader) mapping(ctx context.Context, token tokens.Type) *Mapping {
	load := func() *Mapping {
		var m Mapping
		resp, _ := u.provider.GetMapping(context.WithoutCancel(ctx), &pulumirpc.GetMappingRequest{Key: "terraform"})
		_ = json.Unmarshal(resp.GetData(), &m) // without a mapping, no type is known
		return &m
	}
	pkg, _, _ := strings.Cut(string(token), ":")
	return u.mappings.Get(tokens.Package(pkg), func() *Mapping {
		if u.Share != nil {
			return u.Share(load)
		}
		return load()
	})
}

func (m *Mapping) resource(token tokens.Type) (b block, known bool) {
	for name, info := range m.Resources {
		if info.Tok == token {
			return block{m.Provider.Resources[name], info.Fields}, true
		}
	}
	return block{}, false
}

// A block is a resource, or an object in one.
type block struct {
	attributes attributes
	names      overrides
}

// A place is an attribute, or an element of one. The zero value is one that the mapping lacks.
type place struct {
	attribute
	override override
}

// field finds the attribute behind an output. Its name is empty if there is none.
func (b block) field(key string) (name string, found place) {
	for name, o := range b.names {
		if o.Name == key {
			return name, place{b.attributes[name], o}
		}
	}
	for i, form := range bridgestate.Forms(key) {
		name := bridgestate.Snake(form)
		a, exists := b.attributes[name]
		// Only a list has a name in another number than upstream's.
		if found := (place{a, b.names[name]}); exists && (i == 0 || found.isCollection()) {
			return name, found
		}
	}
	return "", place{}
}

func (p place) isCollection() bool { return p.Type == listType || p.Type == setType }

func (p place) element() (element place) {
	switch {
	case p.Type == dynamicType:
		return p
	case p.Element.Schema != nil:
		element.attribute = *p.Element.Schema
	default:
		element.Element.Resource = p.Element.Resource
	}
	if p.override.Element != nil {
		element.override = *p.override.Element
	}
	return element
}

func (p place) block() block {
	if p.isCollection() { // a list of one, which outputs have as its element
		p = p.element()
	}
	names := p.override.Fields
	if p.override.Element != nil {
		names = p.override.Element.Fields.over(names)
	}
	return block{p.Element.Resource, names}
}

// MayBeSet is false only if the provider says that the list at path is ordered.
func (u *Upgrader) MayBeSet(ctx context.Context, token tokens.Type, path rule.Path) bool {
	root, _ := u.mapping(ctx, token).resource(token)
	_, current := root.field(string(rule.Root(path)))
	for _, step := range path[1:] {
		if key, isKey := step.(string); isKey && current.block().attributes != nil {
			_, current = current.block().field(key)
		} else {
			current = current.element()
		}
	}
	return current.Type != listType
}
