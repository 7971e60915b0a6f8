package rewrite

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A hop is what becomes of one step to a property.
type hop struct {
	// node is nil for a step that stays.
	node *facts.Node
	to   source.Placement
	// dropsIndex means that the next step goes.
	dropsIndex bool
	obstacle   Obstacle
}

// follow gives a hop for each step, and the node at the end. It stops after an obstacle.
func (v visit) follow(steps []source.Step, n *facts.Node) (hops []hop, end *facts.Node) {
	isWrapped := false
	for i, step := range steps {
		switch {
		case step.Name == "" && isWrapped:
		case step.Name == "":
			n = n.Element()
		default:
			n = objectNode(n).Child(step.Name, v.syntax.Spell)
		}
		h := hop{}
		if n.Changes() && !isWrapped {
			h = hopFor(n, step, steps[i+1:])
		}
		isWrapped = !isWrapped && n != nil && n.Wrap && i+1 < len(steps) && steps[i+1].Name == ""
		if hops = append(hops, h); h.obstacle != None {
			return hops, nil
		}
	}
	return hops, n
}

func hopFor(n *facts.Node, step source.Step, rest []source.Step) hop {
	h := hop{node: n, to: source.Placement{Path: n.Place()}}
	isElementNext := len(rest) > 0 && rest[0].Name == ""
	isNameNext := len(rest) > 0 && rest[0].Name != ""
	keepsName := n.Place()[0] == n.Name()
	switch {
	case n.Manual != nil || n.Dead || n.Name() == rule.Wildcard || step.Name == "":
		h.obstacle = NoEdit
	case keepsName && (n.Wrap && isElementNext || n.Unwrap && isNameNext):
		return hop{} // it has been edited already
	case keepsName && len(n.To) > 1 && isNameNext && facts.Key(rest[0].Name) == facts.Key(n.To[1]):
		return hop{}
	case n.Unwrap && (!isElementNext || rest[0].Index == nil || *rest[0].Index != 0):
		h.obstacle = SeveralItems
	case n.Unwrap:
		h.dropsIndex = true
	case n.Wrap:
		h.to.InList = !isElementNext
	case n.To == nil:
		return hop{}
	}
	return h
}

func (v visit) read(r source.Read, outputs *facts.Node) {
	hops, end := v.follow(r.Steps, outputs)
	for i, h := range hops {
		step := r.Steps[i]
		at := anchor{step.Span, true}
		// A longer read shows what the program does with the value.
		isDecided := r.Followed && i == len(r.Steps)-1 && len(v.wishes[at]) > 0
		switch {
		case isDecided || h.node == nil && step.Name == "":
		case h.node == nil:
			v.keep(at)
		case h.obstacle != None:
			v.leave(v.finding(step.Span, h.node), h.obstacle, at)
		default:
			v.step(r.Steps[i:], h)
		}
	}
	if end == nil || len(r.Steps) == 0 {
		return
	}
	last := r.Steps[len(r.Steps)-1].Span
	if changed := end.Changed(); len(changed) > 0 && !r.Followed {
		v.leave(v.finding(last, changed...), PassedOn)
	} else if end.Convert != "" {
		v.leave(v.finding(last, end), PassedOn)
	}
}

func (v visit) step(steps []source.Step, h hop) {
	var parts [][]source.Edit
	if h.node.To != nil || h.to.InList {
		parts = append(parts, v.syntax.Step(steps[0], h.to))
	}
	if h.dropsIndex {
		parts = append(parts, v.syntax.DropIndex(steps[1]))
	}
	wishes := map[anchor]string{{steps[0].Span, true}: fmt.Sprint(h.to.Path, h.to.InList, h.dropsIndex)}
	v.edit(v.finding(steps[0].Span, h.node), wishes, parts...)
}

// option edits the property paths in a resource option.
func (v visit) option(given *source.Value, n *facts.Node) {
	for _, origin := range origins(given) {
		if changed := n.Changed(); len(changed) > 0 && (origin.Opaque || origin.Form == source.Other) {
			v.leave(v.finding(origin.Span, changed...), UnknownValue)
		}
		switch origin.Form {
		case source.List:
			for _, item := range slices.Concat(origin.Items, origin.Sources) {
				v.option(item, n)
			}
		case source.String:
			v.optionPath(origin, n)
		}
	}
}

func (v visit) optionPath(given *source.Value, n *facts.Node) {
	at := anchor{Span: given.Span}
	path, _ := resource.ParsePropertyPath(given.Text) // the engine refuses what cannot be parsed
	hops, _ := v.follow(stepsOf(path), n)
	var moved resource.PropertyPath
	var nodes []*facts.Node
	for i, h := range hops {
		isLast := i == len(path)-1
		switch {
		case i > 0 && hops[i-1].dropsIndex:
		case h.node == nil || h.node.Dead:
			moved = append(moved, path[i])
		case h.obstacle != None && (h.obstacle != SeveralItems || !isLast):
			v.leave(v.finding(given.Span, h.node), h.obstacle, at)
			return
		default:
			nodes = append(nodes, h.node)
			moved = append(moved, v.spelledLike(path[i] == h.node.Name(), h.to.Path)...)
			if h.to.InList && !isLast {
				moved = append(moved, 0)
			}
		}
	}
	moved = append(moved, path[len(hops):]...)

	text := value.PathString(moved)
	switch {
	case slices.Equal(moved, path):
		v.keep(at)
	case given.Pinned:
		v.leave(v.finding(given.Span, nodes...), Pinned, at)
	default:
		v.edit(v.finding(given.Span, nodes...), map[anchor]string{at: text}, v.syntax.Literal(given, resource.NewProperty(text)))
	}
}

func (v visit) spelledLike(isSchemas bool, names []string) (path resource.PropertyPath) {
	for _, name := range names {
		if !isSchemas {
			name = v.syntax.Spell(name)
		}
		path = append(path, name)
	}
	return path
}

// stepsOf takes a wildcard for the first element, which is all that a list of one has.
func stepsOf(path resource.PropertyPath) (steps []source.Step) {
	for _, step := range path {
		index, _ := step.(int)
		if name, isName := step.(string); isName && name != rule.Wildcard {
			steps = append(steps, source.Step{Name: name})
		} else {
			steps = append(steps, source.Step{Index: &index})
		}
	}
	return steps
}
