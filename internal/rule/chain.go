package rule

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// A Chain is the valid rules of one resource type, or of provider config, in order. Its methods
// never change the maps that they are given, and return those very maps if no rule applies.
type Chain []Rule

// Context is what rules may know besides the map that they work on.
type Context struct {
	ID      string // for outputs
	Stored  *int   // for inputs: the schema version of the outputs, if they are at hand
	Current *int   // the provider's schema version, if known
}

// A Result is a migrated map, and what was done to it.
type Result struct {
	Properties resource.PropertyMap
	ID         string
	Changes    []Change
	Warnings   []string
	Refresh    *Rule // a refresh rule whose conditions held
}

// Apply migrates one side of stored state. Kept names are not in the result; see [Chain.WithKept].
func (c Chain) Apply(side Side, m resource.PropertyMap, ctx Context) (Result, error) {
	hasCopy := side == Outputs && len(c) > 0 && m.HasValue(copyKey)
	if m == nil || !hasCopy && !c.mayChange(side, m) {
		return Result{Properties: m, ID: ctx.ID}, nil
	}
	if side == Outputs && c.NeedsVersion() {
		version, err := bridgestate.Version(m)
		if err != nil {
			return Result{}, err
		}
		ctx.Stored = &version
	}
	result, err := c.apply(m, pass{side: side, id: ctx.ID, version: ctx.Stored, current: ctx.Current}, false)
	if err != nil || !hasCopy {
		return result, err
	}
	return c.applyToCopy(result, ctx)
}

// mayChange is false if a look at the top of m shows that no rule has anything to do, as with most
// current state.
func (c Chain) mayChange(side Side, m resource.PropertyMap) bool {
	for i := range c {
		if r := &c[i]; r.AppliesTo(side) && r.mayChange(m) {
			return true
		}
	}
	return false
}

func (r *Rule) mayChange(m resource.PropertyMap) bool {
	if r.Path == nil || r.Path[0] == Wildcard || r.rewritesID() {
		return true
	}
	v, has := m[Root(r.Path)]
	switch {
	case len(r.Path) > 1:
		return has
	case r.Kind == Default || r.Kind == Set:
		return true
	case r.Kind == Wrap || r.Kind == Keys:
		return has && !v.IsArray()
	case r.Kind == Unwrap || r.Kind == KeyBy:
		return has && !v.IsObject()
	}
	return has
}

// ApplyBoth migrates the inputs and the outputs of a resource.
func (c Chain) ApplyBoth(inputs, outputs resource.PropertyMap, ctx Context) (in, out Result, err error) {
	if out, err = c.Apply(Outputs, outputs, ctx); err != nil {
		return in, out, err
	}
	in, err = c.Apply(Inputs, inputs, Context{Stored: c.StoredVersion(outputs), Current: ctx.Current})
	if err != nil {
		return in, out, err
	}
	return in, out, checkCopyIsOpen(in, out)
}

// StoredVersion is the schema version of outputs, if it matters to the rules and can be read.
func (c Chain) StoredVersion(outputs resource.PropertyMap) *int {
	if outputs == nil || !c.NeedsVersion() {
		return nil
	}
	version, err := bridgestate.Version(outputs)
	if err != nil {
		return nil
	}
	return &version
}

// ApplyConfig migrates provider config.
func (c Chain) ApplyConfig(m resource.PropertyMap) (Result, error) {
	if len(c) == 0 || m == nil {
		return Result{Properties: m}, nil
	}
	return c.apply(m, pass{side: Inputs}, true)
}

// NeedsVersion reports whether a rule reads or writes the stored schema version.
func (c Chain) NeedsVersion() bool {
	for i := range c {
		if c[i].Kind == SchemaVersion ||
			slices.ContainsFunc(c[i].When, func(w Condition) bool { return w.Test == AtVersion || w.Test == Newer }) {
			return true
		}
	}
	return false
}

func (c Chain) start(m resource.PropertyMap, p pass, config bool) (*pass, error) {
	p.document = newDocument(m)
	p.config, p.hidden = config, p.secret
	return &p, p.run(c)
}

func (c Chain) apply(m resource.PropertyMap, setup pass, config bool) (Result, error) {
	first, err := c.start(m, setup, config)
	if err != nil {
		return Result{}, err
	}
	result := Result{Properties: first.close(), ID: first.id, Changes: first.changes, Refresh: first.refresh}
	if len(first.changes) == 0 {
		return result, nil
	}
	again := setup
	again.id, again.version = first.id, first.version
	second, err := c.start(result.Properties, again, config)
	if err != nil {
		return Result{}, err
	}
	if len(second.changes) > 0 {
		r := second.changes[0].Rule
		return Result{}, &Error{
			Problem: fmt.Sprintf("rule %s changes state that is already migrated", r.Title()),
			Fix:     "Narrow it, or reorder the rules, so that a second run finds nothing to do.",
		}
	}
	for _, change := range c.conflicts(m, setup, config, result) {
		if change.Rule.Keep == KeepNothing || config {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s and %s differ, and %[2]s wins",
				value.PathString(change.Rule.Path), value.PathString(change.Rule.To)))
		}
	}
	result.Warnings = slices.Compact(result.Warnings)
	return result, nil
}

// conflicts lists the renames whose two names held different values. Later rules may still reshape
// the old one, so the chain runs once more with the old value winning, and the results are compared.
func (c Chain) conflicts(m resource.PropertyMap, setup pass, config bool, result Result) []Change {
	var contested []Change
	for _, change := range result.Changes {
		if change.contested {
			contested = append(contested, change)
		}
	}
	if len(contested) == 0 {
		return nil
	}
	setup.oldWins = true
	other, err := c.start(m, setup, config)
	if err != nil {
		return contested
	}
	winner := newDocument(result.Properties)
	winner.config = config
	return slices.DeleteFunc(contested, func(change Change) bool {
		at := c.final(change)
		return value.Equal(winner.read(at), other.read(at))
	})
}

// Applied lists the rules that have done something. Of those that read alike it has the first.
func Applied(changes []Change) (rules []*Rule) {
	for i, change := range changes {
		movesNothing := change.Rule.Kind == Rename && change.before.IsNull()
		if movesNothing || i > 0 && changes[i-1].Rule == change.Rule && !changes[i-1].before.IsNull() {
			continue
		}
		if !slices.ContainsFunc(rules, func(r *Rule) bool { return r.String() == change.Rule.String() }) {
			rules = append(rules, change.Rule)
		}
	}
	return rules
}

// Edit returns m with the given values written in, and its delta adjusted. A value stays as secret
// as the one that it replaces. A path that cannot be reached is skipped.
func Edit(m resource.PropertyMap, edits []Assignment) resource.PropertyMap {
	if len(edits) == 0 {
		return m
	}
	d := newDocument(m)
	for _, edit := range edits {
		if _, blocker := d.obstacle(edit.Path); blocker != nil {
			continue
		}
		old, _ := d.find(edit.Path)
		d.replace(edit.Path, edit.Value)
		n, _ := d.find(edit.Path)
		n.raw.flattened = old != nil && old.raw.isFlattened()
	}
	return d.close()
}

// An Assignment is a value for a path without wildcards.
type Assignment struct {
	Path  Path
	Value resource.PropertyValue
}

// HasFunc reports whether a rule is a Go function, which may take any time.
func (c Chain) HasFunc() bool {
	for i := range c {
		if c[i].Kind == Func {
			return true
		}
	}
	return false
}

// Relabels reports whether a schemaVersion rule is among the changes.
func Relabels(changes []Change) bool {
	return slices.ContainsFunc(changes, func(change Change) bool { return change.Rule.Kind == SchemaVersion })
}
