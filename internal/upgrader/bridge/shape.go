package bridge

import (
	"slices"
	"sync"

	"github.com/pulumi/inflector"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/walk"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

type kind int

const (
	anything kind = iota
	scalar
	list
	dictionary
	object
)

// A shape is what the current schema says of one attribute. Some schemas are enormous, so a shape
// learns its children only when state leads there.
type shape struct {
	kind      kind
	name      string               // in Terraform
	key       resource.PropertyKey // in Pulumi
	flattened bool                 // a list that Pulumi shows as its only element
	set       bool                 // a list whose order means nothing to upstream
	scalar    string               // the Pulumi type of a scalar; empty if the provider overrides it
	info      *tfbridge.SchemaInfo

	element func() *shape
	fields  func() fieldShapes
}

type fieldShapes struct {
	byKey  map[resource.PropertyKey]*shape
	byName map[string]*shape
	// formerly has the keys that the bridge gave these attributes under other MaxItemsOne settings.
	formerly map[resource.PropertyKey]*shape
}

type schemas struct {
	attributes tfshim.SchemaMap
	infos      map[string]*tfbridge.SchemaInfo
}

func (s schemas) root() *shape {
	return &shape{kind: object, fields: s.fieldsOf(walk.NewSchemaPath(), s.attributes)}
}

func (s schemas) shapeAt(path walk.SchemaPath) *shape {
	schema, info, err := tfbridge.LookupSchemas(path, s.attributes, s.infos)
	result := &shape{info: info}
	if err != nil || schema == nil {
		return result
	}
	result.element = sync.OnceValue(func() *shape { return s.shapeAt(path.Element()) })
	switch schema.Type() {
	case tfshim.TypeList, tfshim.TypeSet:
		result.kind = list
		result.flattened = tfbridge.IsMaxItemsOne(schema, info)
		result.set = schema.Type() == tfshim.TypeSet
	case tfshim.TypeMap:
		result.kind = dictionary
		if block, isObject := schema.Elem().(tfshim.Resource); isObject {
			result.kind, result.fields = object, s.fieldsOf(path, block.Schema())
		}
	case tfshim.TypeString:
		result.kind, result.scalar = scalar, "string"
	case tfshim.TypeInt, tfshim.TypeFloat:
		result.kind, result.scalar = scalar, "number"
	case tfshim.TypeBool:
		result.kind, result.scalar = scalar, "bool"
	default:
	}
	if info != nil && (info.Type != "" || info.Asset != nil) {
		result.scalar = ""
	}
	return result
}

func (s schemas) fieldsOf(path walk.SchemaPath, attributes tfshim.SchemaMap) func() fieldShapes {
	return sync.OnceValue(func() fieldShapes {
		f := fieldShapes{map[resource.PropertyKey]*shape{}, map[string]*shape{}, map[resource.PropertyKey]*shape{}}
		attributes.Range(func(name string, _ tfshim.Schema) bool {
			field := s.shapeAt(path.GetAttr(name))
			plain := tfbridge.TerraformToPulumiNameV2(name, nil, nil)
			key, err := tfbridge.TerraformToPulumiNameAtPath(path.GetAttr(name), s.attributes, s.infos)
			if err != nil {
				key = plain
			}
			field.name, field.key = name, resource.PropertyKey(key)
			f.byKey[field.key], f.byName[name], f.formerly[resource.PropertyKey(plain)] = field, field, field
			return true
		})
		for name, field := range f.byName {
			plural := resource.PropertyKey(tfbridge.TerraformToPulumiNameV2(inflector.Pluralize(name), nil, nil))
			if field.flattened && f.formerly[plural] == nil {
				f.formerly[plural] = field
			}
		}
		for key := range f.byKey {
			delete(f.formerly, key)
		}
		delete(f.formerly, bridgestate.IDKey)
		return f
	})
}

// field returns the shape for a key, present or former; nil if the schema has none.
func (s *shape) field(key resource.PropertyKey) *shape {
	if s == nil || s.kind != object {
		return nil
	}
	if field := s.fields().byKey[key]; field != nil {
		return field
	}
	return s.fields().formerly[key]
}

func (s *shape) item() *shape {
	if s == nil || s.kind != list && s.kind != dictionary {
		return nil
	}
	return s.element()
}

// isSet reports whether the list at path is a set.
func (s *shape) isSet(path resource.PropertyPath) bool {
	for s != nil && s.flattened {
		s = s.element()
	}
	switch {
	case s == nil:
		return false
	case len(path) == 0:
		return s.set
	case s.kind == object:
		return s.field(rule.Root(path)).isSet(path[1:])
	}
	return s.item().isSet(path[1:])
}

// fits reports whether the current provider could have written v.
func (s *shape) fits(v resource.PropertyValue) bool {
	if s.kind == anything || v.IsNull() || value.IsUnknown(v) {
		return true
	}
	switch {
	case s.flattened:
		return s.element().fits(v)
	case s.kind == scalar:
		return s.scalar == "" || value.TypeOf(v) == s.scalar
	case s.kind == list:
		return v.IsArray() && !slices.ContainsFunc(v.ArrayValue(), func(item resource.PropertyValue) bool {
			return !s.element().fits(item)
		})
	case !v.IsObject():
		return false
	case s.kind == object:
		return s.fitsFields(v.ObjectValue(), nil)
	}
	element := s.element()
	for _, field := range v.ObjectValue() {
		if !element.fits(field) {
			return false
		}
	}
	return true
}

// fitsFields is fits for an object, which may have extra keys that are not upstream's.
func (s *shape) fitsFields(m resource.PropertyMap, extra func(resource.PropertyKey) bool) bool {
	known := s.fields().byKey
	for key, v := range m {
		if field := known[key]; field != nil {
			if !field.fits(v) {
				return false
			}
		} else if !bridgestate.IsReserved(key) && !value.IsBlank(v) && (extra == nil || !extra(key)) {
			return false
		}
	}
	return true
}

// reshape appends the rules that bring v, which is at path, to this shape. They are of the kinds that
// the bridge causes by itself: a name, or a list of one in place of its element.
func (s *shape) reshape(v resource.PropertyValue, path resource.PropertyPath, rules *[]migrate.Rule) {
	if s == nil || s.kind == anything || s.kind == scalar || v.IsNull() || value.IsUnknown(v) {
		return
	}
	switch {
	case s.kind == list:
		items := []resource.PropertyValue{v}
		nested := s.element().kind == list && !s.element().flattened
		if v.IsArray() && (!s.flattened || !nested) {
			items = v.ArrayValue()
			if s.flattened {
				*rules = append(*rules, migrate.Unwrap(value.PathString(path)))
			}
		} else if !s.flattened {
			*rules = append(*rules, migrate.Wrap(value.PathString(path)))
		}
		if !s.flattened {
			path = append(path, "*")
		}
		for _, item := range items {
			s.element().reshape(item, path, rules)
		}
	case !v.IsObject():
	case s.kind == dictionary:
		for _, field := range v.ObjectValue() {
			s.element().reshape(field, append(path, "*"), rules)
		}
	default:
		for key, item := range v.ObjectValue() {
			field := s.field(key)
			if field == nil || field.key == key && field.kind == scalar {
				continue
			}
			if field.key != key {
				from := value.PathString(append(path, string(key)))
				*rules = append(*rules, migrate.Rename(from, value.PathString(append(path, string(field.key)))))
			}
			field.reshape(item, append(path, string(field.key)), rules)
		}
	}
}

// collectAssets finds the assets in v, so that the bridge can put them back in place of the file
// names and bytes that upstream holds.
func (s *shape) collectAssets(v resource.PropertyValue, assets tfbridge.AssetTable) {
	switch {
	case s == nil:
	case s.info != nil && s.info.Asset != nil && (v.IsAsset() || v.IsArchive()):
		assets[s.info] = v
	case v.IsArray():
		for _, item := range v.ArrayValue() {
			s.item().collectAssets(item, assets)
		}
	case s.kind == list:
		s.item().collectAssets(v, assets)
	case v.IsObject():
		for key, field := range v.ObjectValue() {
			s.field(key).collectAssets(field, assets)
		}
	}
}
