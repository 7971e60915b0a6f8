// Package yamlfile reads YAML that people write, and reports the first mistake with its file and line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// A File is being read. After the first mistake its nodes read as empty, so callers check [File.Err]
// once, at the end.
type File struct {
	name string
	err  error
}

// Err is the first mistake found.
func (f *File) Err() error { return f.err }

// A Node is a value in a file. The zero content stands for a key that is absent.
type Node struct {
	file  *File
	node  *yaml.Node
	line  int
	depth int
}

var libraryError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// Open parses one YAML document.
func Open(name string, data []byte) (*File, Node, error) {
	if len(data) > limit.RuleFile {
		return nil, Node{}, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit.RuleFile>>20)
	}
	text, err := textfile.Decode(name, data)
	if err != nil {
		return nil, Node{}, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, next yaml.Node
	err = decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, Node{}, fmt.Errorf("%s is empty; it must start with `version: 1`", name)
	}
	for err == nil {
		err = decoder.Decode(&next)
		if err == nil && next.Content[0].Tag != "!!null" {
			return nil, Node{}, fmt.Errorf("%s:%d: a second YAML document starts here; merge the two, or use two files",
				name, next.Line)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, Node{}, syntaxError(name, err)
	}
	if err := CheckAliases(name, &document); err != nil {
		return nil, Node{}, err
	}
	f := &File{name: name}
	return f, Node{file: f}.child(document.Content[0]), nil
}

// syntaxHint lists the usual causes, since the library's messages name few of them.
const syntaxHint = "look for tabs, no-break spaces and ``` lines, put paths with [ and patterns in single quotes, " +
	"and save the file as UTF-8"

// syntaxError rewrites an error of the library in the form FILE:LINE: MESSAGE.
func syntaxError(name string, err error) error {
	where := name
	message := err.Error()
	if m := libraryError.FindStringSubmatch(message); m != nil {
		message = message[len(m[0]):]
		if m[1] != "" {
			where += ":" + m[1]
		}
	}
	if strings.Contains(message, "max depth") { // the library's limit is above ours
		return fmt.Errorf("%s: values nest deeper than the limit of %d", where, limit.Nesting)
	}
	return fmt.Errorf("%s: not valid YAML: %s; %s", where, message, syntaxHint)
}

func (n Node) child(node *yaml.Node) Node {
	child := Node{file: n.file, node: node, line: node.Line, depth: n.depth + 1}
	if node.Kind == yaml.AliasNode {
		child.node = node.Alias
	}
	if child.depth > limit.Nesting {
		child.Fail("values nest deeper than the limit of %d", limit.Nesting)
	}
	return child
}

// Where is the node's file and line.
func (n Node) Where() string { return n.file.name + ":" + strconv.Itoa(n.line) }

// Fail records a mistake at the node, unless there already is one.
func (n Node) Fail(format string, args ...any) {
	if n.file.err == nil {
		n.file.err = fmt.Errorf("%s: %w", n.Where(), fmt.Errorf(format, args...))
	}
}

// Present reports whether the node's key is there, even with no value.
func (n Node) Present() bool { return n.node != nil && n.file.err == nil }

// Kind is 0 for a node that is absent.
func (n Node) Kind() yaml.Kind {
	if !n.Present() {
		return 0
	}
	return n.node.Kind
}

// Tag is the node's YAML type, such as "!!str".
func (n Node) Tag() string {
	if !n.Present() {
		return "!!null"
	}
	return n.node.ShortTag()
}

func (n Node) is(kind yaml.Kind, expected string) bool {
	if n.Tag() != "!!null" && n.Kind() != kind {
		n.Fail("expected %s here", expected)
	}
	return n.Kind() == kind && n.Tag() != "!!null"
}

// Text is a scalar as it was typed.
func (n Node) Text() string {
	if !n.is(yaml.ScalarNode, "a single value; if it holds brackets or braces, put it in quotes") {
		return ""
	}
	return n.node.Value
}

// Bool reads true or false. An absent node is false.
func (n Node) Bool() bool {
	text := strings.ToLower(n.Text())
	if n.Present() && text != "true" && text != "false" {
		n.Fail("expected true or false, not %q", n.Text())
	}
	return text == "true"
}

// Int reads a whole number.
func (n Node) Int() int {
	number, err := strconv.Atoi(n.Text())
	if err != nil {
		n.Fail("expected a whole number, not %q", n.Text())
	}
	return number
}

// List reads a list.
func (n Node) List() []Node {
	if !n.is(yaml.SequenceNode, "a list; start each item with `- `") {
		return nil
	}
	items := make([]Node, len(n.node.Content))
	for i, item := range n.node.Content {
		items[i] = n.child(item)
	}
	return items
}

// OneOrList reads a list, or a single value as a list of one.
func (n Node) OneOrList() []Node {
	if n.Kind() == yaml.ScalarNode && n.Tag() != "!!null" {
		return []Node{n}
	}
	return n.List()
}

// An Entry is a key and its value.
type Entry struct{ Key, Value Node }

// Entries reads a map with any keys.
func (n Node) Entries() []Entry {
	if !n.is(yaml.MappingNode, "`key: value` pairs") {
		return nil
	}
	entries := make([]Entry, 0, len(n.node.Content)/2)
	lines := make(map[string]int, cap(entries))
	for pair := range slices.Chunk(n.node.Content, 2) {
		key := n.child(pair[0])
		if line, repeated := lines[key.Text()]; repeated {
			key.Fail("%q is already on line %d; merge the two", key.Text(), line)
		}
		if key.Tag() == "!!merge" {
			key.Fail("merge keys are not supported; write the keys out, or use an alias for the whole value")
		}
		lines[key.Text()] = key.line
		entries = append(entries, Entry{key, n.child(pair[1])})
	}
	return entries
}

// Fields is a map with known keys.
type Fields struct {
	Node
	entries []Entry
}

// Fields reads a map that may have only the given keys.
func (n Node) Fields(known ...string) Fields {
	if n.Tag() != "!!null" && n.Kind() != yaml.MappingNode {
		n.Fail("expected `key: value` pairs here; the keys are %s", strings.Join(known, ", "))
	}
	entries := n.Entries()
	for _, entry := range entries {
		if key := entry.Key.Text(); !slices.Contains(known, key) {
			entry.Key.Fail("unknown key %q; did you mean %q? The keys here are %s",
				key, textfile.Nearest(key, slices.Values(known)), strings.Join(known, ", "))
		}
	}
	return Fields{n, entries}
}

// Get returns the value of a key, which may be absent.
func (f Fields) Get(key string) Node {
	for _, entry := range f.entries {
		if entry.Key.Text() == key {
			return entry.Value
		}
	}
	return Node{file: f.file, line: f.line}
}

// Need returns the value of a key that must have one.
func (f Fields) Need(key string) Node {
	n := f.Get(key)
	if n.Tag() == "!!null" {
		n.Fail("%q is missing; add it", key)
	}
	return n
}

// CheckVersion requires the format version, before any other key: a newer file may have keys that
// this release does not know.
func (n Node) CheckVersion(newest int) {
	for _, entry := range n.Entries() {
		if entry.Key.Text() != "version" {
			continue
		}
		if version := entry.Value.Int(); version > newest {
			entry.Value.Fail("the file has version %d, and this stateshim reads up to version %d; upgrade stateshim",
				version, newest)
		} else if version < 1 {
			entry.Value.Fail("there is no version %d; write `version: %d`", version, newest)
		}
		return
	}
	n.Fail("the file has no version; start it with `version: %d`", newest)
}
