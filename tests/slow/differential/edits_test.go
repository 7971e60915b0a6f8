package differential

import (
	"slices"

	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

// An editor changes one thing of a group, for a step. Each edit reports whether it applied to that thing.
type editor struct {
	*dealer
	*group
	step step
	at   int
}

// edits are what a user does to a program. Those that seldom apply weigh more.
var edits = []struct {
	weight int
	apply  func(editor) bool
}{
	{1, editor.grow},
	{2, editor.changeNote},
	{2, editor.changeAnchor},
	{1, editor.changeOwner},
	{1, editor.changeMembers},
	{1, editor.changePassword},
	{1, editor.changeRegion},
	{1, editor.changeIgnored},
	{1, editor.changeName},
	{8, editor.changeNameInPlace},
	{40, editor.retypeNames},
	{4, editor.renameWithoutAlias},
	{2, editor.add},
	{1, editor.addTwin},
	{1, editor.remove},
	{10, editor.removeTwin},
}

// edited returns the group as it is in a step.
func (d *dealer) edited(g group, s step) group {
	g.things = slices.Clone(g.things)
	if !s.reaches(g.index) {
		// This waits for a later step. Any other edit could leave the program without an output that it needs.
		editor{d, &g, s, d.IntN(len(g.things))}.grow()
		return g
	}
	var lots []func(editor) bool
	for _, edit := range edits {
		for range edit.weight {
			lots = append(lots, edit.apply)
		}
	}
	for left := d.IntN(3); left > 0; {
		if pick(d, lots...)(editor{d, &g, s, d.IntN(len(g.things))}) {
			left--
		}
	}
	return g
}

func (e editor) thing() *thing { return &e.things[e.at] }

func (e editor) grow() bool {
	e.thing().size++
	return true
}

func (e editor) changeNote() bool {
	e.thing().note = e.drawValue(e.things[:e.at], "password")
	return true
}

func (e editor) changeAnchor() bool {
	e.thing().anchor = e.drawValue(e.things[:e.at])
	return true
}

func (e editor) changeOwner() bool {
	before := e.thing().owner
	e.thing().owner = e.drawOwner(e.things[:e.at])
	return e.thing().owner != before
}

func (e editor) changeMembers() bool {
	e.thing().members = e.drawMembers()
	return true
}

func (e editor) changePassword() bool {
	e.thing().password = e.fresh("secret")
	return true
}

func (e editor) changeRegion() bool {
	t := e.thing()
	t.region = e.fresh("west")
	if !t.isTwin && e.oneIn(2) {
		t.region = ""
	}
	return true
}

func (e editor) changeIgnored() bool {
	e.thing().ignored = e.drawIgnored()
	return true
}

func (e editor) changeName() bool {
	e.thing().name = e.fresh(prefix(e.index) + "n")
	return true
}

func (e editor) changeNameInPlace() bool {
	return e.thing().kind.ID == habits.MutableID && e.changeName()
}

// retypeNames brings the names that were typed into a thing's inputs up to date.
func (e editor) retypeNames() (applied bool) {
	for _, v := range e.thing().values() {
		if source, found := e.find(v.source); found && v.literal != "" && v.literal != source.name {
			v.literal, applied = source.name, true
		}
	}
	return applied
}

// renameWithoutAlias is what the delete guard is for. It applies only where the guard promises to help:
// the ID must tell objects apart, and in an upgrade the Delete would go to another process than the Create.
func (e editor) renameWithoutAlias() bool {
	t := e.thing()
	if !t.kind.Adopts || e.step.upgrades || t.kind.ID != habits.UniqueID && t.kind.ID != habits.SharedID {
		return false
	}
	t.logicalName = e.fresh(prefix(e.index) + "r")
	return true
}

func (e editor) add() bool {
	e.things = append(e.things, e.drawThing(*e.group))
	return true
}

func (e editor) addTwin() bool {
	e.things = append(e.things, e.drawTwin(*e.group, *e.thing()))
	return true
}

func (e editor) remove() bool {
	if len(e.things) == 1 {
		return false
	}
	removed := e.thing().handle
	e.things = slices.Delete(e.things, e.at, e.at+1)
	for i := range e.things {
		for _, v := range e.things[i].values() {
			if v.source == removed {
				*v = value{}
			}
		}
	}
	return true
}

func (e editor) removeTwin() bool { return e.thing().isTwin && e.remove() }
