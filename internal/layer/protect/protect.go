// Package protect decides what `stateshim run --protect` stops: every replacement and every delete.
//
// No call tells a provider that a resource is being replaced. But the engine always checks a replacement as if the
// resource were new, before it creates or deletes anything for it. So a Check with no old inputs, of a resource that
// exists, is a replacement (watch.go). Create and Delete are refused too, whatever came before.
package protect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/operation"
)

// A Run remembers what was stopped, in any Pulumi command, since a script may swallow Pulumi's exit status.
// The zero value is ready for use.
type Run struct {
	mu       sync.Mutex
	findings map[resource.URN]finding
	refusals []error
}

// A finding is why a resource stops the run. It holds no value of any property.
type finding struct {
	urn     resource.URN
	what    string
	details []string
	fix     string
}

func (f finding) String() string {
	lines := slices.Concat([]string{operation.Describe(f.urn) + " " + f.what + "."}, f.details, []string{f.fix})
	return strings.Join(lines, "\n  ")
}

const headline = "--protect stopped the run"

// stop notes findings, and returns the error for the engine. Its code says that the call changed nothing.
func (r *Run) stop(findings ...finding) error {
	if len(findings) == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.findings == nil {
		r.findings = map[resource.URN]finding{}
	}
	for _, f := range findings {
		r.findings[f.urn] = f
	}
	return status.Errorf(codes.FailedPrecondition, "stateshim %s: %s", headline, findings[0])
}

// Refuse notes why a command cannot be protected, and returns that error.
func (r *Run) Refuse(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.refusals, func(known error) bool { return known.Error() == err.Error() }) {
		r.refusals = append(r.refusals, err)
	}
	return err
}

// Err lists all that was stopped or refused; it is nil if nothing was.
func (r *Run) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(report(r.findings), errors.Join(r.refusals...))
}

func report(findings map[resource.URN]finding) error {
	if len(findings) == 0 {
		return nil
	}
	const most = 20
	var text strings.Builder
	urns := slices.Sorted(maps.Keys(findings))
	for i, urn := range urns[:min(len(urns), most)] {
		if i == 0 || urn.Stack() != urns[i-1].Stack() {
			fmt.Fprintf(&text, "\nIn stack %s:", urn.Stack())
		}
		text.WriteString("\n  " + strings.ReplaceAll(findings[urn].String(), "\n", "\n  "))
	}
	if len(urns) > most {
		fmt.Fprintf(&text, "\n  And %d more.", len(urns)-most)
	}
	return fmt.Errorf("%s.%s\nNothing was replaced or deleted, and earlier creates and updates stay.\n"+
		"If this is meant, run the command without --protect.", headline, text.String())
}
