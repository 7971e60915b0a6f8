package export

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/tidwall/gjson"
)

// A Resource is one entry of an export. Different resources may be used concurrently.
type Resource struct {
	text string
	typ  tokens.Type
	urn  resource.URN
}

func newResource(object gjson.Result) (*Resource, error) {
	fields, err := fieldsOf(object)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"urn", "type"} {
		if fields[name].Str == "" {
			return nil, fmt.Errorf("the resource has no %q", name)
		}
	}
	for _, name := range []string{"inputs", "outputs"} {
		if field := fields[name]; field.Type != gjson.Null && !field.IsObject() {
			return nil, fmt.Errorf("%q is not an object", name)
		}
	}
	return &Resource{text: object.Raw, typ: tokens.Type(fields["type"].Str), urn: resource.URN(fields["urn"].Str)}, nil
}

// Type is the resource's type token.
func (r *Resource) Type() tokens.Type { return r.typ }

// URN is the resource's URN. A resource that awaits deletion shares it with its replacement.
func (r *Resource) URN() resource.URN { return r.urn }

// IsCustom is false for a component.
func (r *Resource) IsCustom() bool { return gjson.Get(r.text, "custom").Bool() }

// AwaitsDeletion is true for the old copy of a resource that has been replaced.
func (r *Resource) AwaitsDeletion() bool { return gjson.Get(r.text, "delete").Bool() }

// Fields decodes every field, such as id, inputs, provider and dependencies, as value.FromJSON does.
func (r *Resource) Fields() (resource.PropertyMap, error) {
	fields, err := decode(gjson.Parse(r.text))
	if err != nil {
		return nil, err
	}
	if !fields.IsObject() {
		return nil, fmt.Errorf("the resource has the reserved key %s", resource.SigKey)
	}
	return fields.ObjectValue(), nil
}

// Update rewrites the values that differ between before, which must be what [Resource.Fields]
// returned, and after. New keys follow the ones that stay.
func (r *Resource) Update(before, after resource.PropertyMap) error {
	p := patcher{}
	p.out.Grow(len(r.text) + len(r.text)/4)
	p.patch(span{text: r.text}, resource.NewProperty(before), resource.NewProperty(after), layout{})
	if p.err != nil {
		return p.err
	}
	urn, _ := after["urn"].V.(string)
	typ, _ := after["type"].V.(string)
	*r = Resource{text: p.out.String(), typ: tokens.Type(typ), urn: resource.URN(urn)}
	return nil
}
