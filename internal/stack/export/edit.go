package export

import (
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/value"
)

// Edit rewrites the fields that edit sets. It must not change the values that it is given.
func (r *Resource) Edit(edit func(fields resource.PropertyMap) error) error {
	before, err := r.Fields()
	if err != nil {
		return err
	}
	after := before.Copy()
	if err := edit(after); err != nil {
		return err
	}
	return r.Update(before, after)
}

// Files is the assets and archives of a resource, by hash. The engine leaves their contents out of what it
// sends to a provider.
type Files map[string]value.Verbatim

// FilesIn collects them from a resource's fields.
func FilesIn(fields resource.PropertyMap) Files {
	files := Files{}
	value.Map(resource.NewProperty(fields), func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		if text, isSpecial := v.V.(value.Verbatim); isSpecial {
			files[gjson.Get(string(text), "hash").Str] = text
		}
		return v
	})
	delete(files, "")
	return files
}

// AsStored returns a value as an export holds it. A secret stays in plain text under its mark, so the result must
// never be written to a file.
func (f Files) AsStored(v resource.PropertyValue) resource.PropertyValue {
	return value.Map(v, f.serialize)
}

func (f Files) serialize(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
	var special map[string]any
	switch {
	case v.IsAsset():
		special = v.AssetValue().Serialize()
	case v.IsArchive():
		special = v.ArchiveValue().Serialize()
	case v.IsResourceReference():
		ref := v.ResourceReferenceValue()
		special = map[string]any{
			resource.SigKey: resource.ResourceReferenceSig, "urn": ref.URN, "packageVersion": ref.PackageVersion,
		}
		if id, hasID := ref.IDString(); hasID {
			special["id"] = id
		}
	default:
		return v
	}
	if hash, _ := special["hash"].(string); f[hash] != "" {
		return resource.PropertyValue{V: f[hash]}
	}
	text, _ := json.Marshal(special) // it holds only strings, maps and lists
	return resource.PropertyValue{V: value.Verbatim(text)}
}
