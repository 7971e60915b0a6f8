package bridgestate

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const versionField = "schema_version"

// Meta is the bridge's __meta output: the upstream schema version, timeouts and private state.
type Meta map[string]json.RawMessage

// ReadMeta parses the __meta of outputs. It is empty if there is none.
func ReadMeta(outputs resource.PropertyMap) (Meta, error) {
	text := outputs[MetaKey]
	for text.IsSecret() {
		text = text.SecretValue().Element
	}
	if text.IsNull() {
		return Meta{}, nil
	}
	var meta Meta
	if !text.IsString() || json.Unmarshal([]byte(text.StringValue()), &meta) != nil || meta == nil {
		return nil, errors.New("__meta is not a string that holds a JSON object")
	}
	return meta, nil
}

// Version is the stored upstream schema version; none means 0.
func (m Meta) Version() (int, error) {
	raw, labelled := m[versionField]
	if !labelled {
		return 0, nil
	}
	var text string
	if json.Unmarshal(raw, &text) == nil {
		if version, err := strconv.Atoi(text); err == nil && version >= 0 {
			return version, nil
		}
	}
	return 0, errors.New("schema_version in __meta is not a whole number in quotes")
}

// WithVersion returns the __meta value that has the given version and every other field of m.
func (m Meta) WithVersion(version int) resource.PropertyValue {
	fields := Meta{}
	for key, raw := range m {
		fields[key] = raw
	}
	fields[versionField] = json.RawMessage(strconv.Quote(strconv.Itoa(version)))
	text, _ := json.Marshal(fields) // every field is valid JSON
	return resource.NewProperty(string(text))
}

// Version is the upstream schema version that outputs are labelled with; none means 0.
func Version(outputs resource.PropertyMap) (int, error) {
	meta, err := ReadMeta(outputs)
	if err != nil {
		return 0, err
	}
	return meta.Version()
}

// DropDelta removes the delta from outputs, in place. The SDKv2 bridge would take state with neither a delta nor a
// label for current, so outputs with no label get this version.
func DropDelta(outputs resource.PropertyMap, version int) {
	delete(outputs, DeltaKey)
	if !outputs.HasValue(MetaKey) {
		outputs[MetaKey] = Meta{}.WithVersion(version)
	}
}
