package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// nest moves a field into an object. group has all entries that will be in or at that object, and the first that moves
// decides for them all.
func (v visit) nest(e entry, group []entry) {
	var movers, hosts []entry
	for _, member := range group {
		if member.moves() && len(member.node.To) > 1 {
			movers = append(movers, member)
		} else {
			hosts = append(hosts, member)
		}
	}
	if movers[0].Key != e.Key {
		return
	}

	shape, obstacle := reshaping(e)
	if obstacle = cmp.Or(obstacle, obstacleToNesting(movers, hosts)); obstacle != None {
		for _, mover := range movers {
			v.leave(v.finding(mover.Key, mover.node), obstacle, mover.anchor())
		}
	} else if len(hosts) == 0 {
		v.place(e, shape, movers[1:])
	} else {
		v.join(hosts[0], movers)
	}
}

func obstacleToNesting(movers, hosts []entry) Obstacle {
	first := movers[0]
	way := first.node.To[:len(first.node.To)-1]
	names := map[string]bool{}
	for _, host := range hosts {
		if len(hosts) > 1 || len(way) > 1 || host.owner != first.owner || host.node.Changes() || !host.isPlainObject() {
			return Taken
		}
		if host.Pinned {
			return Pinned
		}
		for _, f := range host.Value.Fields {
			names[facts.Key(f.Name)] = true
		}
	}
	for i, mover := range movers {
		name := facts.Key(mover.moved().Name)
		isCut := i > 0 || len(hosts) > 0
		switch {
		case mover.Pinned:
			return Pinned
		case mover.hidesShape():
			return UnknownValue
		case names[name] || mover.owner != first.owner || !slices.Equal(mover.node.To[:len(mover.node.To)-1], way):
			return Taken
		case isCut && mover.changesValue():
			return Unspellable
		}
		names[name] = true
	}
	return None
}

// isPlainObject matches an object that is written in its field, and nowhere else.
func (e entry) isPlainObject() bool {
	return e.Value != nil && e.Value.Form == source.Object && !e.Value.Opaque && len(e.Value.Sources) == 0
}

func (e entry) changesValue() bool {
	n := e.node
	return n.Wrap || n.Unwrap || n.Convert != "" || len(n.Constants) > 0 || len(n.Inner) > 0
}

func (e entry) moved() source.Moved {
	return source.Moved{Name: e.node.To[len(e.node.To)-1], From: e.Field}
}

// join moves fields into an object that the program has already.
func (v visit) join(host entry, movers []entry) {
	wishes := map[anchor]string{}
	var fields []source.Moved
	var nodes []*facts.Node
	var parts [][]source.Edit
	for _, mover := range movers {
		wishes[mover.anchor()] = fmt.Sprint(mover.node.To, host.Key)
		fields = append(fields, mover.moved())
		nodes = append(nodes, mover.node)
		parts = append(parts, v.cut(mover))
	}
	v.edit(v.finding(movers[0].Key, nodes...), wishes, append(parts, v.syntax.Add(host.Value, fields))...)
}
