package export

import (
	"encoding/json"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/tidwall/gjson"
)

// Header decodes everything but the inputs and outputs.
func (r *Resource) Header() (apitype.ResourceV3, error) {
	text := []byte{'{'}
	for _, m := range (span{text: r.text}).appendMembers(nil) {
		if m.name != "inputs" && m.name != "outputs" {
			text = fmt.Appendf(text, "%s:%s,", m.key.text, m.value.text)
		}
	}
	text[len(text)-1] = '}'
	var header apitype.ResourceV3
	if err := json.Unmarshal(text, &header); err != nil {
		return header, fmt.Errorf("resource %q: %w", r.urn, err)
	}
	return header, nil
}

// NewResource returns a resource that is in no export yet.
func NewResource(header apitype.ResourceV3) (*Resource, error) {
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	return newResource(gjson.ParseBytes(text))
}
