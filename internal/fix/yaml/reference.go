package yaml

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// The styles of a step.
const (
	dotted    = "dotted"    // .name
	subscript = "subscript" // ["name"], whose span is the whole of it
	returned  = "return"    // the `return` of an invoke
)

// A reference is one `${root.a[0]}` in a string.
type reference struct {
	root  source.Step
	steps []source.Step
	// whole means that the string has nothing else, so that it stands for the value and not for its text.
	whole bool
}

var accessor = regexp.MustCompile(`^\.*(?:\["((?:\\"|[^"])*)"\]|\[([+-]?\d+)\]|([^.\[}]+))`)

// references lists those in a scalar, up to the first that Pulumi would refuse.
func (n *node) references() []reference {
	if !strings.Contains(n.Value, "${") {
		return nil
	}
	places, _, err := n.align()
	if err != nil {
		return nil // such a file is not opened
	}

	var found []reference
	for at := 0; at < len(n.Value); at++ {
		if strings.HasPrefix(n.Value[at:], "$$") {
			at++
		} else if strings.HasPrefix(n.Value[at:], "${") {
			steps, end := n.steps(at+len("${"), places)
			if len(steps) == 0 || !strings.HasPrefix(n.Value[end:], "}") {
				break
			}
			found = append(found, reference{root: steps[0], steps: steps[1:], whole: at == 0 && end == len(n.Value)-1})
			at = end
		}
	}
	return found
}

// steps parses the accessors that start at an offset of a scalar's value.
func (n *node) steps(at int, places []place) (steps []source.Step, end int) {
	for {
		match := accessor.FindStringSubmatch(n.Value[at:])
		if match == nil {
			return steps, at
		}
		first := at + len(match[0]) - len(strings.TrimLeft(match[0], "."))
		at += len(match[0])

		step := source.Step{Span: n.doc.span(places[first].start, places[at-1].end), Name: match[3], Style: dotted}
		if index, err := strconv.Atoi(match[2]); err == nil {
			step.Index = &index
		} else if match[3] == "" {
			step.Name = strings.ReplaceAll(match[1], `\"`, `"`)
			step.Style = subscript
		}
		steps = append(steps, step)
	}
}

// wholeReference is the reference that a node consists of, if it does.
func (n *node) wholeReference() (reference, bool) {
	if found := n.references(); len(found) == 1 && found[0].whole {
		return found[0], true
	}
	return reference{}, false
}
