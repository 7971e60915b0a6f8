package yaml

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
)

func (n *node) span() source.Span { return n.doc.span(n.start, n.end) }

func (e *entry) span() source.Span { return e.key.doc.span(e.key.outer, e.value.end) }

func (e *entry) name() string { return e.key.text() }

func (e *entry) isMerge() bool { return e.key.Tag == "!!merge" }

// resolved is the node itself, or what it is an alias of.
func (n *node) resolved() *node {
	if n != nil && n.anchor != nil {
		return n.anchor
	}
	return n
}

// text is the value of a scalar. It is empty for any other node, and for none.
func (n *node) text() string {
	if n = n.resolved(); n == nil {
		return ""
	}
	return n.Value
}

// merged lists the mappings that a merge key brings in.
func (e *entry) merged() []*node {
	if list := e.value.resolved(); list.Kind == yaml.SequenceNode {
		return list.items
	}
	return []*node{e.value}
}

// all lists the entries that count in a mapping, which may be nil.
func (n *node) all() []*entry {
	names := map[string]bool{}
	return slices.DeleteFunc(n.written(), func(e *entry) bool {
		isOverridden := names[e.name()]
		names[e.name()] = true
		return isOverridden
	})
}

// written lists a mapping's own entries, and then those that it merges in.
func (n *node) written() []*entry {
	var entries []*entry
	seen := map[*node]bool{}
	var collect func(mapping *node)
	collect = func(mapping *node) {
		if mapping == nil || seen[mapping] {
			return
		}
		seen[mapping] = true
		var bases []*node
		for _, e := range mapping.entries {
			if e.isMerge() {
				bases = append(bases, e.merged()...)
			} else {
				entries = append(entries, e)
			}
		}
		for _, base := range bases {
			collect(base.resolved())
		}
	}
	collect(n.resolved())
	return entries
}

// get follows keywords, whose letter case Pulumi ignores. It returns nil if one is missing.
func (n *node) get(keywords ...string) *node {
	for _, keyword := range keywords {
		entries := n.all()
		i := slices.IndexFunc(entries, func(e *entry) bool { return strings.EqualFold(e.name(), keyword) })
		if i < 0 {
			return nil
		}
		n = entries[i].value
	}
	return n
}

// children are the keys, values and items that are written inside a node.
func (n *node) children() []*node {
	children := slices.Clone(n.items)
	for _, e := range n.entries {
		children = append(children, e.key, e.value)
	}
	return children
}

// walk visits a node, which may be nil, and all that is written inside it or that it has an alias of, once.
func (n *node) walk(seen map[*node]bool, visit func(*node)) {
	if n = n.resolved(); n == nil || seen[n] {
		return
	}
	seen[n] = true
	visit(n)
	for _, child := range n.children() {
		child.walk(seen, visit)
	}
}

func (n *node) hasAnchors() bool {
	return n.Anchor != "" || slices.ContainsFunc(n.children(), (*node).hasAnchors)
}

func (n *node) isFlow() bool { return n.Style&yaml.FlowStyle != 0 }

// bracketed tells a flow collection from a lone pair in a flow list, as in `[a: b]`.
func (n *node) bracketed() bool {
	return n.isFlow() && strings.ContainsRune("[{", rune(n.doc.text[n.start]))
}

func (n *node) isBlockCollection() bool { return len(n.Content) > 0 && !n.isFlow() }

func (n *node) isBlockScalar() bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *node) isQuoted() bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func (n *node) onOneLine() bool { return n.end <= n.doc.lineEnd(n.outer) }

// fitsFlow tells whether a node's text means the same between brackets.
func (n *node) fitsFlow() bool {
	if n.isBlockCollection() || n.isBlockScalar() {
		return false
	}
	return n.isQuoted() || !strings.ContainsAny(n.Value, ",[]{}?")
}

// endsOpen tells whether a node ends in a block of text whose value depends on the line breaks after it.
func (n *node) endsOpen() bool {
	if n.isBlockCollection() {
		children := n.children()
		return children[len(children)-1].endsOpen()
	}
	if !n.isBlockScalar() {
		return false
	}
	header, _, _ := strings.Cut(n.doc.text[n.start:n.doc.lineEnd(n.start)], " ")
	return strings.Contains(header, "+") || n.end == len(n.doc.text) && !strings.Contains(header, "-")
}
