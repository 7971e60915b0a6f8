// Package moves decides how resources are renamed, re-parented and forgotten, and rewrites an export to match.
// All moves of a [Set] are matched against the original state, and apply at once.
package moves

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A Set is a move file, or what one command line asks for.
type Set struct {
	// Project and Stack replace that part of every URN.
	Project    string      `json:"project,omitempty"`
	Stack      string      `json:"stack,omitempty"`
	Components []Component `json:"components,omitempty"`
	Moves      []Move      `json:"moves"`
	// Adoptions are for `stateshim upgrade` alone. No [Plan] has them.
	Adoptions []Adoption `json:"-"`
	// Once allows a file that would change its own result.
	Once bool `json:"-"`

	fromFile bool
}

// A Component is added to the state if something moves into it and it is not there yet.
type Component struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Parent string `json:"parent,omitempty"`
}

// A Move gives the resources that it matches a new name, parent or type. An empty field changes nothing.
type Move struct {
	// From is a logical name or a URN. With Regex it is a pattern for whole names, and To and Parent
	// may use its groups.
	From   string `json:"from"`
	Regex  bool   `json:"regex,omitempty"`
	To     string `json:"to,omitempty"`
	Parent string `json:"parent,omitempty"`
	Type   string `json:"type,omitempty"`
	// Forget takes the resources out of state instead, and leaves their objects.
	Forget bool      `json:"forget,omitempty"`
	When   Condition `json:"when,omitzero"`

	// where is the file and line. A move that has none must match something.
	where string
	// cause is the deleted resource for which the move was suggested.
	cause resource.URN
}

// A Condition narrows a move by what the original state says. An empty field holds for every resource.
type Condition struct {
	Type       string `json:"type,omitempty"`
	ParentType string `json:"parentType,omitempty"`
	// Parent is the parent's name, or a pattern for it if the move has Regex.
	Parent string `json:"parent,omitempty"`
	ID     string `json:"id,omitempty"`
	// Not is a pattern for names to skip.
	Not string `json:"not,omitempty"`
}

// Validate reports the mistakes that show without a state.
func (s Set) Validate() error {
	if s.Project != "" {
		if err := tokens.ValidateProjectName(s.Project); err != nil {
			return fmt.Errorf("cannot move to project %q: %w", s.Project, err)
		}
	}
	if s.Stack != "" {
		if _, err := tokens.ParseStackName(s.Stack); err != nil {
			return fmt.Errorf("cannot move to stack %q: %w", s.Stack, err)
		}
	}
	for _, c := range s.Components {
		if err := c.check(); err != nil {
			return err
		}
	}
	for _, m := range s.Moves {
		if _, err := m.compile(); err != nil {
			return err
		}
	}
	return nil
}

func (c Component) check() error {
	switch {
	case resource.URN(c.Name).IsValid() || c.Name == string(resource.RootStackType):
		return fmt.Errorf("cannot add a component named %q; give its logical name", c.Name)
	case providers.IsProviderType(tokens.Type(c.Type)):
		return fmt.Errorf("cannot add a component of type %q, which is a provider's; give the component's type", c.Type)
	}
	return checkType(c.Type)
}

// check reports the mistakes of a move, other than those in its patterns.
func (m Move) check() error {
	changes := m.To != "" || m.Parent != "" || m.Type != ""
	switch {
	case m.From == "":
		return errors.New("the name to move is empty; give a logical name or a URN")
	case m.Forget && changes:
		return fmt.Errorf("%q is both forgotten and moved; remove `forget`, or `to`, `parent` and `type`", m.From)
	case m.Forget && m.When.Type == "" && m.When.ID == "":
		return fmt.Errorf("forgetting %q needs `when.type` or `when.id`, "+
			"so that it cannot match the resource that takes its place", m.From)
	case !m.Forget && !changes:
		return fmt.Errorf("the move of %q changes nothing; give a new name, a parent or a type", m.From)
	case resource.URN(m.To).IsValid():
		return fmt.Errorf("the new name %q is a URN; give the logical name, and the parent or type apart", m.To)
	case resource.URN(m.When.Parent).IsValid():
		return fmt.Errorf("`when.parent` is the URN %q; give the logical name, and the type as `when.parentType`",
			m.When.Parent)
	case m.Type != "":
		return checkType(m.Type)
	}
	return nil
}

func checkType(token string) error {
	if token == "" || strings.Contains(token+":", resource.URNNameDelimiter) || strings.HasPrefix(token, ":") ||
		strings.Contains(token, resource.URNTypeDelimiter) || token == string(resource.RootStackType) {
		return fmt.Errorf("%q cannot be a resource's type; write a token such as package:module:Name", token)
	}
	return nil
}

// locate puts the move's file and line before err.
func (m Move) locate(err error) error {
	if m.where == "" {
		return err
	}
	return fmt.Errorf("%s: %w", m.where, err)
}
