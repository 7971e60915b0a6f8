// Package export reads and edits the output of `pulumi stack export`. It works on the text, so
// whatever is not edited is written back byte for byte.
package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// An Export is a stack's state. Its resources may be edited, reordered, removed and, if it had any, added to.
type Export struct {
	Resources []*Resource
	// Pending holds the resource of each operation that was interrupted.
	Pending []*Resource

	text  string
	slots []slot
	// snippets holds the `references` object of each snippet. Only their text is set.
	snippets []*Resource
	// stored is how many of Resources have a slot.
	stored int
}

// A slot is the place in the text of an element of Resources or Pending.
type slot struct {
	start, end int
	list       *[]*Resource
	index      int
}

// Read reads an export from a file, or from stdin if path is "-".
func Read(path string, stdin io.Reader) (*Export, error) {
	text, err := textfile.Read(path, stdin, limit.Export)
	if err != nil {
		return nil, err
	}
	return Parse(textfile.Name(path), text)
}

// Parse reads an export from UTF-8 text. name is for errors.
func Parse(name string, text []byte) (*Export, error) {
	if err := textfile.CheckJSON(name, text); err != nil {
		return nil, err
	}
	e := &Export{text: string(text)}
	if err := e.index(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return e, nil
}

func (e *Export) index() error {
	deployment, err := deploymentOf(gjson.Parse(e.text))
	if err != nil {
		return err
	}
	if err := e.indexList(&e.Resources, deployment, "resources", ""); err != nil {
		return err
	}
	if err := e.indexList(&e.Pending, deployment, "pending_operations", "resource"); err != nil {
		return err
	}
	e.stored = len(e.Resources)
	e.indexSnippets(deployment["snippets"])
	slices.SortFunc(e.slots, func(a, b slot) int { return a.start - b.start })
	return nil
}

func deploymentOf(root gjson.Result) (map[string]gjson.Result, error) {
	const fix = "make one with `pulumi stack export --file FILE`"
	top, err := fieldsOf(root)
	if err != nil {
		return nil, fmt.Errorf("not a stack export: %w; %s", err, fix)
	}
	version := top["version"]
	switch {
	case top["checkpoint"].Exists() || top["latest"].Exists():
		return nil, errors.New("this is a backend's checkpoint file, not a stack export; " + fix)
	case top["deployment"].Raw == "null": // a stack that has had no update
		return nil, nil
	case !top["deployment"].IsObject():
		return nil, errors.New(`not a stack export: it has no "deployment" object; ` + fix)
	case version.Type != gjson.Number || version.Num != float64(version.Int()):
		return nil, errors.New(`not a stack export: "version" is not a whole number; ` + fix)
	case version.Int() < apitype.DeploymentSchemaVersionCurrent:
		return nil, fmt.Errorf(
			"deployment version %s is too old; import it with a current Pulumi CLI, and export it again", version.Raw)
	case version.Int() > apitype.DeploymentSchemaVersionLatest:
		return nil, fmt.Errorf(
			"deployment version %s is newer than %d, the latest that this stateshim reads; upgrade stateshim",
			version.Raw, apitype.DeploymentSchemaVersionLatest)
	}
	deployment, err := fieldsOf(top["deployment"])
	if err != nil {
		return nil, fmt.Errorf("deployment: %w", err)
	}
	return deployment, nil
}

// indexList fills list from deployment[key]. inner is the field of an item that holds the resource,
// or empty if the item is the resource.
func (e *Export) indexList(list *[]*Resource, deployment map[string]gjson.Result, key, inner string) error {
	items := deployment[key]
	if items.Type == gjson.Null {
		return nil
	}
	if !items.IsArray() {
		return fmt.Errorf("deployment.%s is not a list", key)
	}
	for i, m := range spanOf(items).appendMembers(nil) {
		item := gjson.Parse(m.value.text)
		item.Index = m.value.start
		if inner != "" {
			fields, err := fieldsOf(item)
			if err != nil {
				return fmt.Errorf("deployment.%s[%d]: %w", key, i, err)
			}
			item = fields[inner]
		}
		r, err := newResource(item)
		if err != nil {
			return fmt.Errorf("deployment.%s[%d]: %w", key, i, err)
		}
		*list = append(*list, r)
		e.slots = append(e.slots, slot{start: item.Index, end: spanOf(item).end(), list: list, index: i})
	}
	return nil
}

// Write writes the export as UTF-8 without a byte order mark, which is all that Pulumi imports.
func (e *Export) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16) // Flush reports the first error
	done := 0
	for _, s := range e.slots {
		if s.index >= len(*s.list) {
			if s.index == 0 {
				_, _ = out.WriteString(e.text[done:s.start])
			}
			done = s.end // with the comma before it
			continue
		}
		_, _ = out.WriteString(e.text[done:s.start])
		_, _ = out.WriteString((*s.list)[s.index].text)
		done = s.end
		if s.list == &e.Resources && s.index == e.stored-1 {
			space := e.text[len(strings.TrimRight(e.text[:s.start], " \t\r\n")):s.start]
			for _, added := range e.Resources[e.stored:] {
				_, _ = out.WriteString("," + space + added.text)
			}
		}
	}
	_, _ = out.WriteString(e.text[done:])
	return out.Flush()
}
