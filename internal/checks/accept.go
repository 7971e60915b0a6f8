package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// An Acceptance makes a known failure a note.
type Acceptance struct {
	Type  tokens.Type
	Check Check
	// Path is empty for any.
	Path   string
	Reason string
}

func (a Acceptance) String() string {
	if a.Path == "" {
		return fmt.Sprintf("%s of %s", a.Check, a.Type)
	}
	return fmt.Sprintf("%s of %s at %s", a.Check, a.Type, a.Path)
}

func (a Acceptance) validate() error {
	switch {
	case strings.Count(string(a.Type), ":") != 2:
		return fmt.Errorf("cannot accept a failure of %q: give the type token, such as acme:index/disk:Disk", a.Type)
	case !slices.Contains(Checks, a.Check):
		return fmt.Errorf("cannot accept a failure of %s: %q is none of the checks %v", a.Type, a.Check, Checks)
	case strings.TrimSpace(a.Reason) == "":
		return fmt.Errorf("the accepted failure %s has no reason; say why it may be released", a)
	}
	return nil
}

func (a Acceptance) covers(t target, f Finding) bool {
	isOfType := a.Type == t.urn.Type() || a.Type == t.stored.URN.Type()
	return isOfType && a.Check == f.Check && (a.Path == "" || a.Path == f.Path)
}

func isKnown(t target, f Finding) bool {
	return slices.ContainsFunc(t.kit.accepted, func(a Acceptance) bool { return a.covers(t, f) })
}

// accept makes notes of the failures that are known, and returns the acceptances that it used.
func accept(t trial) (_ trial, used []Acceptance) {
	t.findings = t.findings.editFailures(func(f Finding) Finding {
		for _, a := range t.kit.accepted {
			if a.covers(t.target, f) {
				f.acceptedFor = a.Reason
				used = append(used, a)
			}
		}
		return f
	})
	return t, used
}
