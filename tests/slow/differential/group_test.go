package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

// A group is a few resources that refer only to each other, and only to earlier ones. A stack has many, so
// that one run of the CLI tries many cases, and a difference in one group leaves the others comparable.
type group struct {
	index  int
	things []thing
}

// prefix starts the logical and the physical names of all that belongs to a group.
func prefix(group int) string { return fmt.Sprintf("g%d-", group) }

func belongs(name string, group int) bool { return strings.HasPrefix(name, prefix(group)) }

// A thing is a resource in a program. Steps share its slices, so they are replaced and never changed.
type thing struct {
	// handle stays the same when the names change.
	handle      string
	logicalName string
	kind        habits.Type

	name, region, password string
	size                   int
	members                []string
	note, anchor, owner    value

	ignored      []string
	deletesFirst bool
	// isTwin means that it began with another thing's name, so it must keep a region of its own.
	isTwin bool
}

// A value is a literal, or an output of the thing whose handle is source. With both a source and a literal,
// it is that thing's name as someone once typed it. The zero value is an input that is left out.
type value struct{ literal, source, output string }

func (g group) find(handle string) (thing, bool) {
	i := slices.IndexFunc(g.things, func(t thing) bool { return t.handle == handle })
	if i < 0 {
		return thing{}, false
	}
	return g.things[i], true
}

func (t *thing) values() []*value { return []*value{&t.note, &t.anchor, &t.owner} }

func (d *dealer) drawGroup(index int) group {
	g := group{index: index}
	for range 3 {
		g.things = append(g.things, d.drawThing(g))
	}
	if d.oneIn(3) {
		g.things = append(g.things, d.drawTwin(g, pick(d, g.things...)))
	}
	return g
}

// drawThing draws a thing for the end of a group.
func (d *dealer) drawThing(g group) thing {
	handle := d.fresh(prefix(g.index) + "r")
	return thing{
		handle: handle, logicalName: handle, kind: pick(d, d.provider.Types...),
		name:         d.fresh(prefix(g.index) + "n"),
		region:       pick(d, "", "", "east", d.fresh("west")),
		password:     d.fresh("secret"),
		size:         1 + d.IntN(3),
		members:      d.drawMembers(),
		note:         d.drawValue(g.things, "password"),
		anchor:       d.drawValue(g.things),
		owner:        d.drawOwner(g.things),
		ignored:      d.drawIgnored(),
		deletesFirst: d.oneIn(8),
	}
}

// drawTwin draws a thing like the original, in another region.
func (d *dealer) drawTwin(g group, original thing) thing {
	twin := original
	twin.handle = d.fresh(prefix(g.index) + "r")
	twin.logicalName, twin.region, twin.size, twin.isTwin = twin.handle, d.fresh("west"), 1+d.IntN(3), true
	return twin
}

func (d *dealer) drawMembers() []string {
	everyone := []string{"ann", "bob", "cyd", "dan"}
	d.Shuffle(len(everyone), func(i, j int) { everyone[i], everyone[j] = everyone[j], everyone[i] })
	return everyone[:3]
}

func (d *dealer) drawIgnored() []string {
	if d.oneIn(6) {
		return []string{pick(d, "note", "anchor", "size", "members")}
	}
	return nil
}

func (d *dealer) drawValue(earlier []thing, moreOutputs ...string) value {
	if len(earlier) == 0 || d.oneIn(6) {
		return value{literal: pick(d, "", d.fresh("text"))}
	}
	source := pick(d, earlier...)
	if d.oneIn(4) {
		return value{source: source.handle, literal: source.name}
	}
	outputs := append([]string{"name", "ip", "ip", "subnets[0]", "members[0]", "endpoint", "url"}, moreOutputs...)
	// An ID that gains a prefix is rightly a real change in an input that accepts both forms.
	if source.kind.Change != habits.PrefixesID {
		outputs = append(outputs, "id")
	}
	return value{source: source.handle, output: pick(d, outputs...)}
}

func (d *dealer) drawOwner(earlier []thing) value {
	for _, t := range earlier {
		if t.kind.Change == habits.PrefixesID && !d.oneIn(3) {
			return value{source: t.handle, output: "id"}
		}
	}
	return value{}
}
