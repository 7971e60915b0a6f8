package synthetic

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// upstream is the Terraform provider that has the resource, for the SDK that will serve it.
func (r *Resource) upstream(framework bool) adapter.Provider {
	described := adapter.Resource{
		Name: TypeName, Attributes: r.Versions[r.version()].describe(framework), Version: r.version(),
		Framework: adapter.FrameworkOptions{Verbatim: true},
		Create:    func(adapter.Object) (adapter.Object, error) { return adapter.Object{"id": ID}, nil },
		Read: func(adapter.Object) (adapter.Object, error) {
			found := adapter.Object{}
			for name, text := range r.Found {
				found[name] = text
			}
			return found, nil
		},
		Update: func(_, _ adapter.Object) (adapter.Object, error) {
			r.Writes++
			return adapter.Object{}, nil
		},
		Delete: func(adapter.Object) error {
			r.Writes++
			return nil
		},
	}
	for from, prior := range r.Versions[:r.version()] {
		upgrade := func(state adapter.Object, _ any) error { return r.Versions[from+1].upgrade(state) }
		described.Upgraders = append(described.Upgraders,
			adapter.Upgrader{From: from, Prior: prior.describe(framework), Upgrade: upgrade})
	}
	return adapter.Provider{Name: packageName, Resources: []adapter.Resource{described}}
}

// describe gives the Plugin Framework a block, with no limit, for each top-level list of at most one object. Other
// objects are nested attributes there.
func (v Version) describe(framework bool) adapter.Attributes {
	all := describeAll(v.Attributes)
	for name, a := range all {
		if framework && a.Kind == adapter.ObjectList && a.MaxItems == 1 {
			all[name] = adapter.Attribute{Kind: adapter.Blocks, Block: a.Block}
		}
	}
	return all
}

var (
	valueKinds = map[schema.ValueType]adapter.Kind{
		schema.TypeString: adapter.Text, schema.TypeInt: adapter.Integer, schema.TypeFloat: adapter.Decimal,
		schema.TypeBool: adapter.Boolean, AnyType: adapter.Dynamic,
		schema.TypeList: adapter.List, schema.TypeSet: adapter.Set, schema.TypeMap: adapter.Map,
	}
	objectKinds = map[schema.ValueType]adapter.Kind{schema.TypeList: adapter.ObjectList, schema.TypeSet: adapter.ObjectSet}
)

func describeAll(source Attributes) adapter.Attributes {
	all := adapter.Attributes{}
	for name, s := range source {
		all[name] = describe(s)
	}
	return all
}

func describe(s *schema.Schema) adapter.Attribute {
	a := adapter.Attribute{Kind: valueKinds[s.Type], Sensitive: s.Sensitive, MaxItems: s.MaxItems}
	switch elem := s.Elem.(type) {
	case *schema.Resource:
		a.Kind = objectKinds[s.Type]
		a.Block = describeAll(elem.Schema)
	case *schema.Schema:
		element := describe(elem)
		a.Element = &element
	}
	return a
}
