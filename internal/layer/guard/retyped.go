package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/secrets"
)

// noteCreated keeps a new ID for [Layer.refuseOtherType]. A linked shim does not, since it has no moves to offer.
func (l *Layer) noteCreated(r operation.Resource) {
	if l.process.Hosted() && !bridgestate.IsPlaceholder(r.ID) {
		l.process.Operation().AddCreated(r.URN, r.ID)
	}
}

// refuseOtherType stops a Delete whose ID a resource of another type has just been created with. That may be a
// renamed type whose Create adopts, and no Diff compares two types. A declared identity says that the ID means nothing.
func (l *Layer) refuseOtherType(ctx context.Context, doomed operation.Resource) error {
	o := l.process.Operation()
	state, ids, err := l.migrator.Current(ctx, doomed)
	if err != nil || len(l.entry(doomed.URN).Identity.Paths) > 0 {
		return err
	}
	for _, id := range append([]string{doomed.ID}, ids...) {
		created := slices.DeleteFunc(o.CreatedAs(id), func(urn resource.URN) bool {
			return l.entry(urn).Type == l.entry(doomed.URN).Type
		})
		if len(created) == 0 {
			continue
		}
		sameName := slices.IndexFunc(created, func(urn resource.URN) bool { return urn.Name() == doomed.URN.Name() })
		heir, advice := created[max(sameName, 0)], ""
		if record := o.Record(doomed.URN); record.Live == nil && !record.AwaitsDiff { // else the program still has it
			advice = " In a stack that has not had this update, rename it with the move `" +
				move(doomed.URN, heir) + "`."
		}
		return fmt.Errorf("%s has the ID %q, and %s has just been created with that ID, so it was not deleted. "+
			"If they are two objects, run the update again, and declare an `identity` for %s to be asked no more. "+
			"If they are one, first run `pulumi state delete %s`.%s",
			operation.Describe(doomed.URN), secrets.Of(state.Inputs, state.Outputs).Redact(id), operation.Describe(heir),
			l.entry(doomed.URN).Type, doomed.URN.Quote(), advice)
	}
	return nil
}

// move is an entry for a move file, with no stack in it.
func move(from, to resource.URN) string {
	name := ""
	if from.Name() != to.Name() {
		name = fmt.Sprintf(" to: %q,", to.Name())
	}
	return fmt.Sprintf("{from: %q,%s type: %q, when: {type: %q}}", from.Name(), name, to.Type(), from.Type())
}
