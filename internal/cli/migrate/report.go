package migrate

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const (
	changed   = "changed"
	unchanged = "unchanged"
	failed    = "failed"
)

// A Report says what migrating did. It holds no property value and no ID.
type Report struct {
	Total   int `json:"total"`
	Changed int `json:"changed"`
	Failed  int `json:"failed"`
	// Resources are those with something to say, in the export's order.
	Resources []Outcome `json:"resources"`
	// Notes are the limits of the result.
	Notes []string `json:"notes"`
}

// An Outcome is what happened to one resource.
type Outcome struct {
	URN    resource.URN `json:"urn"`
	Status string       `json:"status"`
	Rules  []string     `json:"rules,omitempty"`
	// Inputs and Outputs name the top-level properties that change.
	Inputs   []string `json:"inputs,omitempty"`
	Outputs  []string `json:"outputs,omitempty"`
	ID       bool     `json:"idChanged,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Error    string   `json:"error,omitempty"`
}

func newReport(outcomes []Outcome, pending int) Report {
	r := Report{Total: len(outcomes), Resources: []Outcome{}, Notes: []string{
		"Upstream upgraders, `refresh` rules and `schemaVersion: newer` need the provider, " +
			"and are not part of this result.",
	}}
	for _, o := range outcomes {
		switch {
		case o.Status == changed:
			r.Changed++
		case o.Status == failed:
			r.Failed++
		case len(o.Warnings)+len(o.Notes) == 0:
			continue
		}
		r.Resources = append(r.Resources, o)
	}
	if r.Changed > 0 {
		r.Notes = append(r.Notes, "A migrated export is only for the new provider version.")
	}
	if pending > 0 {
		r.Notes = append(
			r.Notes, "Pending operations are left as they were. Resolve them first, with `pulumi refresh`.")
	}
	return r
}

// WriteText writes the outcomes and their count for a person, without the report's notes.
func (r Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w) // Flush reports the first error
	lines := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				_, _ = fmt.Fprintf(out, "    %s%s\n", label, strings.ReplaceAll(text, "\n", "\n    "))
			}
		}
	}
	for _, o := range r.Resources {
		_, _ = fmt.Fprintf(out, "%s %s\n", o.Status, o.URN)
		lines("", o.Rules...)
		lines("inputs: ", strings.Join(o.Inputs, ", "))
		lines("outputs: ", strings.Join(o.Outputs, ", "))
		lines("warning: ", o.Warnings...)
		lines("note: ", o.Notes...)
		lines("error: ", o.Error)
	}
	_, _ = fmt.Fprintf(out, "%d changed, %d unchanged, %d failed\n", r.Changed, r.Total-r.Changed-r.Failed, r.Failed)
	return out.Flush()
}
