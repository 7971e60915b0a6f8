package aliases

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/moves"
)

// A missWatch keeps a program from deleting a resource that an entry may have missed.
type missWatch struct {
	// early stops the program as soon as it registers a possible successor. It is set when no preview has shown that
	// the program still declares the stored resource too.
	early bool

	mu sync.Mutex
	// undeclared holds the misses whose resource the program has not registered so far.
	undeclared map[resource.URN]moves.MissedMove
	// added holds what the program has registered and state lacks.
	added   map[resource.URN]bool
	stopped error
}

func newMissWatch(missed []moves.MissedMove, early bool) *missWatch {
	w := &missWatch{early: early, undeclared: map[resource.URN]moves.MissedMove{}, added: map[resource.URN]bool{}}
	for _, miss := range missed {
		w.undeclared[miss.URN] = miss
	}
	return w
}

// see hears of each registration. stored is empty for a new resource.
func (w *missWatch) see(urn, stored resource.URN) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if stored != "" {
		delete(w.undeclared, stored)
		delete(w.added, urn)
		return nil
	}
	w.added[urn] = true
	for _, miss := range w.undeclared {
		if w.early && miss.MayBecome(urn) {
			w.stopped = missError(miss)
			return w.stopped
		}
	}
	return nil
}

// verdict is asked when the program has registered everything, which is before the engine deletes.
func (w *missWatch) verdict() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped != nil {
		return w.stopped
	}
	added := slices.Collect(maps.Keys(w.added))
	for _, urn := range slices.Sorted(maps.Keys(w.undeclared)) {
		if miss := w.undeclared[urn]; miss.Stack != "" || slices.ContainsFunc(added, miss.MayBecome) {
			err = errors.Join(err, missError(miss))
		}
	}
	return err
}

func missError(miss moves.MissedMove) error {
	if miss.Stack != "" {
		return fmt.Errorf("stateshim stopped the run: %s moves %q in stack %s only, so here it would be deleted. "+
			"Write its logical name in `from`, or remove the entry if it is meant to go",
			miss.Where, miss.URN.Name(), miss.Stack)
	}
	return fmt.Errorf("stateshim stopped the run: an update may have moved %q by %s, and ended before its child %q, "+
		"which would now be deleted. Move that with `stateshim mv --suggest`. If all has moved, leave out --moves",
		miss.Ancestor.Name(), miss.Where, miss.URN.Name())
}
