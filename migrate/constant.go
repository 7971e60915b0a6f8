package migrate

import (
	"math"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/textfile/yamlfile"
)

// constant reads a value for `value:` or `equals:`.
func constant(n yamlfile.Node) resource.PropertyValue {
	switch n.Kind() {
	case yaml.SequenceNode:
		items := []resource.PropertyValue{}
		for _, item := range n.List() {
			items = append(items, constant(item))
		}
		return resource.NewProperty(items)
	case yaml.MappingNode:
		fields := resource.PropertyMap{}
		for _, entry := range n.Entries() {
			fields[resource.PropertyKey(entry.Key.Text())] = constant(entry.Value)
		}
		return resource.NewProperty(fields)
	}
	switch n.Tag() {
	case "!!null":
		return resource.NewNullProperty()
	case "!!bool":
		return resource.NewProperty(n.Bool())
	case "!!int", "!!float":
		number, err := strconv.ParseFloat(n.Text(), 64)
		digits := strings.TrimLeft(n.Text(), "+-")
		if err != nil || math.Abs(number) >= 1<<53 ||
			len(digits) > 1 && digits[0] == '0' && !strings.ContainsAny(digits, ".eE") {
			n.Fail("%s is not a plain decimal below 2^53; if it is meant as text, put it in quotes", n.Text())
		}
		return resource.NewProperty(number)
	}
	return resource.NewProperty(n.Text())
}
