package adapter

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

var sdkTypes = map[Kind]schema.ValueType{
	Text: schema.TypeString, Integer: schema.TypeInt, Decimal: schema.TypeFloat, Boolean: schema.TypeBool,
	List: schema.TypeList, Blocks: schema.TypeList, ObjectList: schema.TypeList,
	Set: schema.TypeSet, BlockSet: schema.TypeSet, ObjectSet: schema.TypeSet,
	Map: schema.TypeMap,
}

// SDKv2 is the schema in that SDK's terms.
func (all Attributes) SDKv2() map[string]*schema.Schema {
	schemas := make(map[string]*schema.Schema, len(all))
	for name, a := range all {
		s := sdkType(a)
		s.Required, s.Optional, s.Computed = a.Required, a.optional(), a.Computed
		s.ForceNew, s.Sensitive, s.Default = a.ForceNew, a.Sensitive, a.Default
		if a.Validate != nil {
			s.ValidateFunc = func(value any, _ string) ([]string, []error) {
				if err := a.Validate(fmt.Sprint(value)); err != nil {
					return nil, []error{err}
				}
				return nil, nil
			}
		}
		schemas[name] = s
	}
	return schemas
}

func sdkType(a Attribute) *schema.Schema {
	s := &schema.Schema{Type: sdkTypes[a.Kind], MaxItems: a.MaxItems}
	switch a.Kind {
	case List, Set, Map:
		s.Elem = sdkType(a.element())
	case Blocks, BlockSet, ObjectList, ObjectSet:
		s.Elem = &schema.Resource{Schema: a.Block.SDKv2()}
	}
	return s
}
