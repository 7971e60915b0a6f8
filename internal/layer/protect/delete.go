package protect

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// RefuseDelete returns the error for a Delete that was about to reach a provider.
func (o *Operation) RefuseDelete(urn resource.URN) error {
	if f := o.record(urn).replaced; f != nil {
		return o.command.Run.stop(*f)
	}
	return o.command.Run.stop(o.command.deletion(urn))
}

// NeedsProgramEnd reports whether [Operation.ProgramEnded] has anything to decide. It follows [Command.Admit].
func (c *Command) NeedsProgramEnd() bool {
	return slices.ContainsFunc(c.stored, func(r apitype.ResourceV3) bool { return r.DeletedWith != "" })
}

// ProgramEnded is for when an update's program has registered everything, and the engine is about to delete.
// The engine would first drop from state each resource with deletedWith, trusting in a later Delete. If that is
// going to be refused, an object would be left with no entry, so the run stops here.
func (o *Operation) ProgramEnded() error { return o.command.Run.stop(o.deletesAhead()...) }

// MayDelete returns the error of [Operation.ProgramEnded] and notes nothing, for a program that may yet fail.
func (o *Operation) MayDelete() error { return new(Run).stop(o.deletesAhead()...) }

func (o *Operation) deletesAhead() (doomed []finding) {
	c := o.command
	dropsOne := false
	for _, r := range c.stored {
		switch {
		case !hasObject(r) || !r.Delete && o.accountsFor(r):
		case r.DeletedWith != "" && (c.includes(r.URN) || c.includes(r.DeletedWith)):
			dropsOne = true
		case NeedsDelete(r) && c.includes(r.URN):
			doomed = append(doomed, c.deletion(r.URN))
		}
	}
	if !dropsOne {
		return nil
	}
	return doomed
}

// accountsFor reports whether the program still has a stored resource, under any name, or its object is gone.
func (o *Operation) accountsFor(r apitype.ResourceV3) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	seen := o.records[r.URN]
	return seen.checked || seen.gone || o.ids[string(r.ID)] && !bridgestate.IsPlaceholder(string(r.ID))
}

func (c *Command) deletion(urn resource.URN) finding {
	f := finding{urn: urn, what: "would be deleted: "}
	switch {
	case c.Destroys:
		f.what, f.fix = f.what+"the command destroys it", "To keep its object, give it the option retainOnDelete."
	case len(c.oldCopies[urn]) > 0:
		f.what += "an earlier update replaced it, and left the old object"
		f.fix = "Finish that update without --protect."
	default:
		f.what += "the program no longer has it"
		f.fix = "If it was renamed, give it an alias or use --moves."
	}
	return f
}
