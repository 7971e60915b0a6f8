package rule

import (
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// decode enters a string that holds a JSON object or list, as nested provider config does.
func (n *node) decode() {
	text, isString := n.value.V.(string)
	if start := strings.TrimSpace(text); !isString || !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return
	}
	if decoded, err := value.FromJSON([]byte(text)); err == nil {
		n.value, n.encoded, n.source = decoded, true, text
	}
}

// encode makes the string again. One that was only looked at keeps its exact text.
func (n *node) encode(v resource.PropertyValue) resource.PropertyValue {
	if !n.dirty && n.source != "" {
		return resource.NewProperty(n.source)
	}
	if v.ContainsUnknowns() {
		return v
	}
	plain := value.Plain(resource.PropertyMap{"v": v})["v"]
	text, _ := json.Marshal(value.ToJSON(plain)) // it holds nothing that JSON cannot
	return resource.NewProperty(string(text))
}
