package yaml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// An origin is where a value comes from. At most one field is set.
type origin struct {
	// read leads into a resource, an invoke or the config of a wanted package.
	read *source.Read
	// node is the value as the program writes it.
	node *node
	// form is what the program declares for its own config.
	form source.Form
}

// trace finds the reads, and the values that must keep their form.
func (s *scope) trace(uses []use) {
	for _, u := range uses {
		s.consume(u.args, !s.wanted(u.target()))
		for _, option := range u.options.all() {
			namesPaths := slices.ContainsFunc(pathOptions, func(name string) bool { return strings.EqualFold(name, option.name()) })
			s.consume(option.value, !namesPaths || !s.wanted(u.target()))
		}
	}
	for _, resource := range s.root.get("resources").all() {
		s.consume(resource.value.get("get", "id"), true)
	}
	s.consume(s.root.get("outputs"), true)

	// Reads that only lead to longer ones, or that nothing uses, must be right too.
	walkScope(s.root, func(n *node) {
		for _, ref := range n.references() {
			s.record(s.followReference(ref, nil), true)
		}
		if _, ok := asInvoke(n); ok {
			s.record(s.follow(n, nil), true)
		}
	})
}

// record notes a read, unless it is known. Those that are not followed come first.
func (s *scope) record(from origin, followed bool) {
	if from.read == nil || len(from.read.Steps) == 0 {
		return
	}
	read := *from.read
	read.Followed = followed
	var starts []int
	for _, step := range read.Steps {
		starts = append(starts, step.Span.Start)
	}
	if way := fmt.Sprint(starts); !s.recorded[way] {
		s.recorded[way] = true
		s.reads = append(s.reads, read)
	}
}

type consumption struct {
	node *node
	pin  bool
}

// consume notes that the whole of a value is used. It is pinned if that use has no schema to follow.
func (s *scope) consume(n *node, pin bool) {
	if n == nil || s.consumed[consumption{n, pin}] {
		return
	}
	s.consumed[consumption{n, pin}] = true
	if pin {
		s.pinned[n] = true
	}
	if _, ok := asInvoke(n); ok {
		s.record(s.follow(n, nil), false)
		return
	}

	for _, ref := range n.references() {
		from := s.followReference(ref, nil)
		if ref.whole {
			s.record(from, false)
		}
		s.consume(from.node, pin || !ref.whole)
	}
	s.consume(n.anchor, pin)
	builtin, _ := n.builtin()
	for _, child := range n.children() {
		s.consume(child, pin || builtin != "" && !passesOn(builtin))
	}
}

// follow finds where the value at some steps below a node comes from. It pins what it passes through.
func (s *scope) follow(n *node, steps []source.Step) origin {
	return (&follower{scope: s}).node(n, steps)
}

func (s *scope) followReference(ref reference, steps []source.Step) origin {
	return (&follower{scope: s}).reference(ref, steps)
}

// A follower follows one value.
type follower struct {
	*scope
	hops int
}

// maxHops ends the way through variables that refer to each other, which Pulumi refuses.
const maxHops = 1000

func (f *follower) node(n *node, steps []source.Step) origin {
	n = n.resolved()
	if u, ok := asInvoke(n); ok {
		if u.returns != nil {
			f.values.syntax.nodes[u.returns.span()] = u.returns
			steps = slices.Concat([]source.Step{{Name: u.returns.Value, Span: u.returns.span(), Style: returned}}, steps)
		}
		return f.into(u.target(), steps)
	}
	if ref, ok := n.wholeReference(); ok {
		return f.reference(ref, steps)
	}
	if len(steps) == 0 {
		return origin{node: n}
	}
	if builtin, argument := n.builtin(); passesOn(builtin) {
		return f.node(argument, steps)
	} else if builtin != "" {
		f.consume(n, true)
		return origin{}
	}

	if i := steps[0].Index; i != nil && *i >= 0 && *i < len(n.items) {
		f.pinned[n] = true
		return f.node(n.items[*i], steps[1:])
	}
	for _, e := range n.all() {
		if e.name() == steps[0].Name {
			f.pinned[e.key] = true
			return f.node(e.value, steps[1:])
		}
	}
	return origin{}
}

func (f *follower) reference(ref reference, further []source.Step) origin {
	steps := slices.Concat(ref.steps, further)
	name := ref.root.Name
	if f.hops++; f.hops > maxHops {
		return origin{}
	}
	if variable, has := f.variables[name]; has {
		return f.node(variable, steps)
	}
	if resource, has := f.resources[name]; has {
		if u, ok := asResource(resource); ok && len(steps) > 0 {
			return f.into(u.target(), steps)
		}
		return origin{}
	}
	if pkg, key, has := strings.Cut(name, ":"); has && f.wanted(providerOf(pkg)) {
		step := ref.root
		step.Name = key
		if step.Style == dotted {
			step.Span.Start += len(pkg) + len(":")
		} else {
			step.Style = ""
		}
		return f.into(providerOf(pkg), slices.Concat([]source.Step{step}, steps))
	}
	if len(steps) > 0 {
		return origin{}
	}
	return origin{form: f.configured(name)}
}

func (s *scope) into(target source.Target, steps []source.Step) origin {
	if !s.wanted(target) {
		return origin{}
	}
	return origin{read: &source.Read{Target: target, Steps: steps}}
}

var declaredForms = map[string]source.Form{
	"string": source.String, "number": source.Number, "integer": source.Number, "boolean": source.Bool,
	"array": source.List, "list": source.List, "object": source.Object,
}

// configured is the form of a config value or a component's input, if its declaration tells.
func (s *scope) configured(name string) source.Form {
	for _, section := range []string{"config", "configuration", "inputs"} {
		declaration := byName(s.root.get(section))[name].resolved()
		if declaration == nil {
			continue
		}
		if declared := declaration.get("type").text(); declared != "" {
			outermost, _, _ := strings.Cut(strings.ToLower(declared), "<")
			return declaredForms[outermost]
		}
		form := formOf(cmp.Or(declaration.get("default"), declaration.get("value"), declaration).resolved())
		if form != source.Object && form != source.Nothing {
			return form
		}
	}
	return ""
}
