package yaml

import (
	"context"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// Program is the language of projects whose runtime is YAML.
type Program struct{}

// pathOptions are the resource options that name properties.
var pathOptions = []string{"ignoreChanges", "replaceOnChanges", "hideDiffs", "additionalSecretOutputs"}

// Read finds the uses of some packages in the program and its components.
func (Program) Read(_ context.Context, p source.Project, packages []string) (source.Program, source.Syntax, error) {
	s := newSyntax(true)
	var program source.Program
	documents, err := templates(p)
	if err != nil {
		return program, nil, err
	}
	for _, d := range documents {
		for _, root := range d.scopes() {
			newScope(root, packages, s).read(&program)
		}
	}
	return program, s, nil
}

// A scope reads a template or one of its components.
type scope struct {
	root                 *node
	packages             []string
	variables, resources map[string]*node
	values               *values

	reads    []source.Read
	recorded map[string]bool
	// pinned has the values and keys that something other than the packages' inputs depends on.
	pinned   map[*node]bool
	consumed map[consumption]bool
}

func newScope(root *node, packages []string, syntax *syntax) *scope {
	s := &scope{
		root:      root,
		packages:  packages,
		variables: byName(root.get("variables")),
		resources: byName(root.get("resources")),
		recorded:  map[string]bool{},
		pinned:    map[*node]bool{},
		consumed:  map[consumption]bool{},
	}
	s.values = newValues(syntax, s.pinned, s.expression)
	return s
}

func byName(mapping *node) map[string]*node {
	nodes := map[string]*node{}
	for _, e := range mapping.all() {
		nodes[e.name()] = e.value
	}
	return nodes
}

func (s *scope) wanted(t source.Target) bool { return slices.Contains(s.packages, t.Package) }

func (s *scope) read(program *source.Program) {
	uses := usesIn(s.root)
	s.trace(uses)
	program.Reads = append(program.Reads, s.reads...)

	for _, u := range uses {
		if !s.wanted(u.target()) {
			continue
		}
		program.Calls = append(program.Calls, s.call(u))
		if !strings.HasPrefix(u.name(), "pulumi:providers:") {
			program.Mentions = append(program.Mentions, s.values.syntax.mention(u))
		}
	}
}

func (s *scope) call(u use) source.Call {
	call := source.Call{Target: u.target(), Span: u.token.span(), Partial: u.partial, Options: map[string]*source.Value{}}
	if u.args != nil && u.args.ShortTag() != "!!null" {
		call.Args = s.values.of(u.args)
	}
	for _, name := range pathOptions {
		if paths := u.options.get(name); paths != nil {
			call.Options[name] = s.values.of(paths)
		}
	}
	return call
}

// results has the forms of what builtins return.
var results = map[string]source.Form{
	"fn::join": source.String, "fn::tojson": source.String, "fn::tobase64": source.String, "fn::frombase64": source.String,
	"fn::readfile": source.String, "fn::filebase64": source.String, "fn::filebase64sha256": source.String,
	"fn::sha1": source.String, "fn::pulumiresourcename": source.String, "fn::pulumiresourcetype": source.String,
	"fn::split": source.List, "fn::length": source.Number,
}

// expression describes a node that Pulumi computes, and reports whether it is one.
func (s *scope) expression(n *node, v *source.Value) bool {
	builtin, argument := n.builtin()
	_, isWhole := n.wholeReference()
	switch {
	case passesOn(builtin):
		s.values.comesFrom(v, argument)
	case results[builtin] != "":
		v.Type = results[builtin]
		v.Opaque = true
	case builtin != "" || isWhole:
		s.describe(v, s.follow(n, nil))
	case len(n.references()) > 0:
		v.Type = source.String
		v.Opaque = true
	default:
		return false
	}
	return true
}

func (s *scope) describe(v *source.Value, from origin) {
	if from.node != nil && from.node.span() != v.Span {
		s.values.comesFrom(v, from.node)
		return
	}
	v.IsRead = from.read != nil && len(from.read.Steps) > 0
	v.Type = from.form
	v.Opaque = true
}
