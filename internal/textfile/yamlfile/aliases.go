package yamlfile

import (
	"fmt"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/textfile/limit"
)

const (
	// aliasBudget is how many values a file's aliases may stand for, however large the file is.
	aliasBudget = 2_000_000
	// bytesPerValue is how much text counts as one more value.
	bytesPerValue = 32
)

// CheckAliases refuses a document whose aliases would expand without bound, and expands none.
func CheckAliases(name string, document *yaml.Node) error {
	sizes := map[*yaml.Node]int{} // of the anchors that have ended
	expanded := 0
	var measure func(node *yaml.Node) (int, error)
	measure = func(node *yaml.Node) (int, error) {
		if node.Kind == yaml.AliasNode {
			size, ended := sizes[node.Alias]
			if !ended {
				return 0, fmt.Errorf("%s:%d: an alias inside its own anchor nests deeper than the limit of %d; "+
					"write the value out", name, node.Line, limit.Nesting)
			}
			if expanded += size; expanded > aliasBudget {
				return 0, fmt.Errorf("%s:%d: aliases expand to too much; write the values out", name, node.Line)
			}
			return size, nil
		}
		total := 1 + len(node.Value)/bytesPerValue
		for _, child := range node.Content {
			size, err := measure(child)
			if err != nil {
				return 0, err
			}
			total += size
		}
		if node.Anchor != "" {
			sizes[node] = total
		}
		return total, nil
	}
	_, err := measure(document)
	return err
}
