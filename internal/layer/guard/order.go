package guard

import (
	"context"
	"strings"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/value"
)

// takeTurn orders a Create and a Delete that may concern the same object: the later waits for the earlier.
// Otherwise a Delete could be allowed before a parallel Create adopts its object, and be carried out after.
// Call end when the work is over and its result is noted.
func (l *Layer) takeTurn(ctx context.Context, r operation.Resource, creates bool) (end func(), err error) {
	earlier, end := l.process.Operation().Begin(r, creates)
	for _, work := range earlier {
		creating, doomed := r, work.Resource
		if !creates {
			creating, doomed = work.Resource, r
		}
		if !l.mayAdopt(ctx, creating, doomed) {
			continue
		}
		select {
		case <-work.Done:
		case <-ctx.Done():
			end()
			return nil, ctx.Err()
		}
	}
	return end, nil
}

// mayAdopt reports whether a Create could return the object of doomed. It asks the provider nothing: a Diff
// between unrelated resources may fail, and the engine would show that as an error.
func (l *Layer) mayAdopt(ctx context.Context, creating, doomed operation.Resource) bool {
	entry := l.entry(doomed.URN)
	if l.entry(creating.URN).Type != entry.Type {
		return false
	}
	planned, _, plannedErr := l.migrator.Current(ctx, creating)
	existing, _, existingErr := l.migrator.Current(ctx, doomed)
	if plannedErr != nil || existingErr != nil {
		return true
	}
	if len(entry.Identity.Paths) > 0 {
		a := identityOf(entry.Identity, planned)
		b := identityOf(entry.Identity, existing)
		return a == "" || b == "" || a == b
	}
	// A Create that adopts finds its object by the inputs that make up the ID.
	inID := value.Strings(existing.Inputs, func(text string) bool {
		return text != "" && strings.Contains(doomed.ID, text)
	})
	for _, leaf := range inID {
		if !value.Equal(value.Get(planned.Inputs, leaf.Path), value.Get(existing.Inputs, leaf.Path)) {
			return false
		}
	}
	return len(inID) > 0 || len(value.ChangedKeys(planned.Inputs, existing.Inputs)) == 0
}
