package export

import (
	"encoding/json"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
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

// NewComponent returns a component with no inputs or outputs. parent may be empty.
func NewComponent(urn, parent resource.URN) (*Resource, error) {
	text, err := json.Marshal(apitype.ResourceV3{URN: urn, Type: urn.Type(), Parent: parent})
	if err != nil {
		return nil, err
	}
	return newResource(gjson.ParseBytes(text))
}
