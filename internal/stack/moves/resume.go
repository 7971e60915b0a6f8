package moves

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A Remainder is what may be left of a set after an update that moved a parent, and ended before its children.
// The entries for those children no longer match. State cannot tell that from a set that is done, but the program can.
type Remainder struct {
	// OldURNs leads from a URN that the program may have to the stored resource that it would be.
	OldURNs map[resource.URN]resource.URN
	// Unforgotten has the resources that would have been forgotten.
	Unforgotten []Stray
}

// Remainder plans the set again, with each parent under the name and type that it would have had before the set.
func (p *Plan) Remainder() Remainder {
	r := Remainder{OldURNs: map[resource.URN]resource.URN{}}
	t := p.rewound()
	if t == nil {
		return r
	}
	taken := map[resource.URN]bool{}
	for _, n := range p.tree.nodes {
		taken[n.urn], taken[n.newURN] = true, true
	}
	for _, n := range t.nodes {
		switch planned := p.tree.byURN[n.urn]; {
		case n.added || planned.forgotten() || n.place(p.set, nil) != nil:
		case n.forgotten() && planned.move == nil:
			r.Unforgotten = append(r.Unforgotten, Stray{Where: n.move.where, URN: n.urn})
		case !n.forgotten() && !taken[n.newURN]:
			r.OldURNs[n.newURN], taken[n.newURN] = n.urn, true
		}
	}
	return r
}

// rewound returns a tree whose nodes have their moves, or nil if no parent looks moved.
func (p *Plan) rewound() *tree {
	var matchers []matcher
	var inverses []inverse
	for _, m := range p.set.Moves {
		c, _ := m.compile() // the plan has checked it
		if matchers = append(matchers, c); m.To != "" || m.Type != "" {
			inverses = append(inverses, newInverse(c))
		}
	}
	t, found := newTree(p.stored, p.pending), false
	isParent := map[*node]bool{}
	for _, n := range t.nodes {
		isParent[n.parent] = true
	}
	// The engine changes the types in a child's URN with its parent's, so an entry's URN may be an earlier one.
	byEarlierURN := map[resource.URN]*node{}
	for _, n := range t.nodes { // a parent comes before its children
		if isParent[n] && !engineNamed(n.urn) && p.tree.byURN[n.urn].move == nil {
			n.rewind(inverses)
			found = found || n.was != n.urn
		}
		byEarlierURN[n.underEarlierParent(n.urn.Type(), n.urn.Name())] = n
	}
	if !found {
		return nil
	}
	for _, m := range matchers {
		if n := byEarlierURN[resource.URN(m.From)]; n != nil && !m.Regex {
			m.From = string(n.urn)
		}
		for _, n := range m.find(t) {
			if n.move == nil {
				n.move, n.name, n.parentName = &m.Move, m.newName(n), m.expand(m.Parent, n)
			}
		}
	}
	_ = t.reparent(p.set.Components) // what cannot be placed gets no alias
	return t
}

// rewind sets was, if an entry or the parent's new name could have given the node its name and type.
func (n *node) rewind(inverses []inverse) {
	for _, i := range inverses {
		if n.was = i.undo(n); n.was != n.urn {
			return
		}
	}
	name := n.urn.Name()
	if n.parent != nil {
		if rest, follows := strings.CutPrefix(name, n.parent.urn.Name()); follows {
			name = n.parent.was.Name() + rest
		}
	}
	n.was = n.underEarlierParent(n.urn.Type(), name)
}

func (n *node) underEarlierParent(typ tokens.Type, name string) resource.URN {
	var above tokens.Type
	if n.parent != nil {
		above = qualifier(n.parent.was)
	}
	return resource.NewURN(n.urn.Stack(), n.urn.Project(), above, typ, name)
}

// An inverse reads an entry backwards.
type inverse struct {
	matcher
	// result matches the names that a pattern's To gives. Its groups stand for those in groups.
	result *regexp.Regexp
	groups []int
	source *syntax.Regexp
}

var templatePart = regexp.MustCompile(`(?s)\$\$|\$\{(\w+)\}|\$(\w+)|\{parent\}|.`)

func newInverse(m matcher) inverse {
	i := inverse{matcher: m}
	if m.To == "" {
		return i
	}
	var pattern strings.Builder
	for _, part := range templatePart.FindAllStringSubmatch(m.To, -1) {
		switch group := part[1] + part[2]; {
		case part[0] == parentPlaceholder && m.When.Parent != "":
			pattern.WriteString(".*?")
		case m.Regex && part[0] == "$$":
			pattern.WriteString(`\$`)
		case m.Regex && group != "":
			number, err := strconv.Atoi(group)
			if err != nil {
				number = m.from.SubexpIndex(group)
			}
			i.groups = append(i.groups, number)
			pattern.WriteString("(.*)")
		default:
			pattern.WriteString(regexp.QuoteMeta(part[0]))
		}
	}
	i.result, _ = compilePattern(pattern.String()) // its text is quoted
	if m.Regex {
		i.source, _ = syntax.Parse(m.From, syntax.Perl) // it has been compiled
	}
	return i
}

// undo returns the URN from which the entry would have made the node's, or the node's own if there is none.
func (i inverse) undo(n *node) resource.URN {
	typ, name := n.urn.Type(), n.urn.Name()
	if i.Type != "" && i.Type != string(typ) {
		return n.urn
	} else if i.Type != "" && i.When.Type != "" {
		typ = tokens.Type(i.When.Type)
	}
	var groups []string
	if i.result != nil {
		if groups = i.result.FindStringSubmatch(name); groups == nil {
			return n.urn
		}
	}
	switch from := resource.URN(i.From); {
	case !i.Regex && from.IsValid():
		typ, name = from.Type(), from.Name()
	case !i.Regex:
		name = i.From
	case groups != nil:
		name = i.fill(&syntax.Regexp{Op: syntax.OpCapture, Sub: []*syntax.Regexp{i.source}}, groups[1:])
	}
	earlier := &node{urn: n.underEarlierParent(typ, name), parent: n.parent, ids: n.ids}
	forward := i.matcher
	if i.Parent != "" { // its earlier parent is not known
		forward.When.Parent, forward.When.ParentType = "", ""
	}
	if i.Regex && !i.from.MatchString(name) || !forward.holds(earlier) ||
		cmp.Or(forward.newName(earlier), name) != n.urn.Name() ||
		cmp.Or(tokens.Type(i.Type), typ) != n.urn.Type() {
		return n.urn
	}
	return earlier.urn
}

// fill spells a pattern with the texts that its groups have matched. It leaves out what neither fixes.
func (i inverse) fill(part *syntax.Regexp, texts []string) string {
	if at := slices.Index(i.groups, part.Cap); part.Op == syntax.OpCapture && at >= 0 {
		return texts[at]
	}
	var text strings.Builder
	switch part.Op {
	case syntax.OpLiteral:
		text.WriteString(string(part.Rune))
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range part.Sub {
			text.WriteString(i.fill(sub, texts))
		}
	}
	return text.String()
}
