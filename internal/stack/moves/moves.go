// Package moves decides how resources are renamed and re-parented, and rewrites an export to match.
// All moves of a [Set] are matched against the original state, and apply at once.
package moves

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/textfile"
)

// A Set is a move file, or what one command line asks for.
type Set struct {
	// Project and Stack replace that part of every URN.
	Project    string      `yaml:"project,omitempty" json:"project,omitempty"`
	Stack      string      `yaml:"stack,omitempty" json:"stack,omitempty"`
	Components []Component `yaml:"components,omitempty" json:"components,omitempty"`
	Moves      []Move      `yaml:"moves" json:"moves"`
	// Once allows a file that would change its own result.
	Once bool `yaml:"-" json:"-"`

	fromFile bool
}

// A Component is added to the state if something moves into it and it is not there yet.
type Component struct {
	Name   string `yaml:"name" json:"name"`
	Type   string `yaml:"type" json:"type"`
	Parent string `yaml:"parent,omitempty" json:"parent,omitempty"`
}

// A Move gives the resources that it matches a new name, parent or type. An empty field changes nothing.
type Move struct {
	// From is a logical name or a URN. With Regex it is a pattern for whole names, and To and Parent
	// may use its groups.
	From   string `yaml:"from" json:"from"`
	Regex  bool   `yaml:"regex,omitempty" json:"regex,omitempty"`
	To     string `yaml:"to,omitempty" json:"to,omitempty"`
	Parent string `yaml:"parent,omitempty" json:"parent,omitempty"`
	Type   string `yaml:"type,omitempty" json:"type,omitempty"`

	when condition
	// where is the file and line. A move that has none must match something.
	where string
}

// A condition narrows a move by what the original state says.
type condition struct {
	typ, parentType, id string
	not                 *regexp.Regexp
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

// compile checks the move, and returns its pattern if it has one.
func (m Move) compile() (*regexp.Regexp, error) {
	switch {
	case m.From == "":
		return nil, errors.New("the name to move is empty; give a logical name or a URN")
	case m.To == "" && m.Parent == "" && m.Type == "":
		return nil, fmt.Errorf("the move of %q changes nothing; give a new name, a parent or a type", m.From)
	case resource.URN(m.To).IsValid():
		return nil, fmt.Errorf("the new name %q is a URN; give the logical name, and the parent or type apart", m.To)
	case m.Type != "" && checkType(m.Type) != nil:
		return nil, checkType(m.Type)
	case !m.Regex:
		return nil, nil
	}
	pattern, err := textfile.WholePattern("(?s)", m.From)
	if err != nil {
		return nil, err
	}
	return pattern, errors.Join(textfile.CheckGroups(pattern, m.To), textfile.CheckGroups(pattern, m.Parent))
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
