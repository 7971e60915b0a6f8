// Package yaml reads and edits YAML programs, and the settings of a project in any language. JSON counts as YAML.
package yaml

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/textfile/yamlfile"
)

// A document is a parsed file. The library gives only the line and column at which a node starts, so the rest of each
// node's place is found in the text.
type document struct {
	file string
	text string
	root *node
	// lines has the offset of each line, as the library counts them.
	lines []int
	nodes map[*yaml.Node]*node
	// last is the position that was last looked up. A file may be one long line.
	last position
}

type position struct{ line, column, offset int }

// A node is a value with its place.
type node struct {
	*yaml.Node
	doc *document
	// outer is where its anchor or tag starts, and start where the value itself does.
	outer, start, end int
	// in is the entry whose value it is, if any.
	in      *entry
	entries []*entry
	items   []*node
	// anchor is what an alias stands for.
	anchor *node
}

// An entry is a key of a mapping, with its value.
type entry struct {
	owner, key, value *node
	// colon is the offset after the colon, or 0 if none follows the key on its line.
	colon int
}

// open parses a file of the project. The root of an empty one is nil.
func open(files *source.Files, name string) (*document, error) {
	text, err := files.Text(name)
	if err != nil {
		return nil, err
	}
	var top yaml.Node
	if err := yaml.Unmarshal(text, &top); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := yamlfile.CheckAliases(name, &top); err != nil {
		return nil, err
	}

	d := &document{file: name, text: string(text), lines: []int{0}, nodes: map[*yaml.Node]*node{}}
	for i, r := range d.text {
		if isBreak(r) && !strings.HasPrefix(d.text[i:], "\r\n") {
			d.lines = append(d.lines, i+utf8.RuneLen(r))
		}
	}
	if len(top.Content) > 0 {
		d.root, err = d.locate(top.Content[0], 0)
	}
	return d, err
}

// locate finds the place of a node and of all that it holds. A value that is left out gets the empty place `after`.
func (d *document) locate(y *yaml.Node, after int) (*node, error) {
	n := &node{Node: y, doc: d, outer: after, start: after, end: after}
	if y.Kind == yaml.ScalarNode && y.Value == "" && y.Style == 0 && y.Anchor == "" {
		return n, nil
	}
	n.outer = d.offset(y.Line, y.Column)
	n.start = d.pastProperties(n)

	var err error
	switch y.Kind {
	case yaml.AliasNode:
		n.end = n.start + len("*") + len(y.Value)
		n.anchor = d.nodes[y.Alias]
	case yaml.ScalarNode:
		_, n.end, err = n.align()
	default:
		err = d.locateContent(n)
	}
	d.nodes[y] = n
	return n, err
}

func (d *document) locateContent(n *node) error {
	n.end = n.start
	if n.bracketed() {
		n.end++
	}
	var key *node
	for _, y := range n.Content {
		colon := 0
		if key != nil {
			if rest := strings.TrimLeft(d.text[key.end:], " \t"); strings.HasPrefix(rest, ":") {
				colon = len(d.text) - len(rest) + 1
			}
		}
		child, err := d.locate(y, max(n.end, colon))
		if err != nil {
			return err
		}
		n.end = child.end

		switch {
		case n.Kind == yaml.SequenceNode:
			n.items = append(n.items, child)
		case key == nil:
			key = child
		default:
			child.in = &entry{owner: n, key: key, value: child, colon: colon}
			n.entries = append(n.entries, child.in)
			key = nil
		}
	}
	if n.bracketed() {
		n.end = min(d.skip(n.end, ",:")+1, len(d.text))
	}
	return nil
}

// offset turns a line and a column, which counts characters, into bytes.
func (d *document) offset(line, column int) int {
	if line > len(d.lines) {
		return len(d.text)
	}
	if d.last.line != line || d.last.column > column {
		d.last = position{line, 1, d.lines[line-1]}
	}
	for ; d.last.column < column; d.last.column++ {
		_, size := utf8.DecodeRuneInString(d.text[d.last.offset:])
		d.last.offset += size
	}
	return d.last.offset
}

// pastProperties skips a node's own anchor and tag.
func (d *document) pastProperties(n *node) int {
	count := 0
	if n.Anchor != "" {
		count++
	}
	if n.Style&yaml.TaggedStyle != 0 {
		count++
	}
	at := n.outer
	for range count {
		at = d.skip(at, "")
		for at < len(d.text) && !strings.ContainsRune(" \t\r\n,]}", rune(d.text[at])) {
			at++
		}
	}
	isEmpty := n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
	if count == 0 || isEmpty {
		return at
	}
	return d.skip(at, "")
}

// skip passes white space, comments and some further characters.
func (d *document) skip(at int, further string) int {
	for at < len(d.text) {
		switch c := rune(d.text[at]); {
		case c == '#':
			at = d.lineEnd(at)
		case strings.ContainsRune(" \t\r\n"+further, c):
			at++
		default:
			return at
		}
	}
	return at
}

func (d *document) lineStart(at int) int { return strings.LastIndexAny(d.text[:at], "\r\n") + 1 }

// lineEnd is the offset of the next line break.
func (d *document) lineEnd(at int) int {
	if i := strings.IndexAny(d.text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(d.text)
}

func (d *document) column(at int) int { return at - d.lineStart(at) }

// indentation is the white space that a line starts with.
func (d *document) indentation(at int) string {
	line := d.text[d.lineStart(at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *document) startsLine(at int) bool { return len(d.indentation(at)) == d.column(at) }

func (d *document) blank(from, to int) bool { return strings.TrimSpace(d.text[from:to]) == "" }

// newline is a line break like the file's first, and an indentation.
func (d *document) newline(columns int) string {
	lineBreak := "\n"
	if strings.HasPrefix(d.text[d.lineEnd(0):], "\r\n") {
		lineBreak = "\r\n"
	}
	return lineBreak + strings.Repeat(" ", columns)
}

func (d *document) span(start, end int) source.Span {
	return source.Span{File: d.file, Start: start, End: end}
}

func (d *document) edit(start, end int, text string) source.Edit {
	return source.Edit{Span: d.span(start, end), Text: text}
}

func isBreak(r rune) bool { return strings.ContainsRune("\r\n\u0085\u2028\u2029", r) }
