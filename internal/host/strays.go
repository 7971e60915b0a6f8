package host

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/moves"
)

// A strayWatch keeps a program from deleting a resource that an entry has only just missed.
type strayWatch struct {
	// early stops the program as soon as it registers the new name. It is set when no preview has shown that the
	// program still declares the old name too.
	early bool

	mu sync.Mutex
	// undeclared holds the strays whose resource the program has not registered so far.
	undeclared []moves.Stray
	stopped    error
}

func (w *strayWatch) see(urn, stored resource.URN) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.undeclared = slices.DeleteFunc(w.undeclared, func(stray moves.Stray) bool { return stray.URN == stored })
	for _, stray := range w.undeclared {
		if w.early && stray.Name == urn.Name() && stray.Type == urn.Type() {
			w.stopped = strayError(stray)
			return w.stopped
		}
	}
	return nil
}

// verdict is asked when the program has registered everything, which is before the engine deletes.
func (w *strayWatch) verdict() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped != nil {
		return w.stopped
	}
	var err error
	for _, stray := range w.undeclared {
		err = errors.Join(err, strayError(stray))
	}
	return err
}

func strayError(stray moves.Stray) error {
	if stray.Stack == "" {
		return fmt.Errorf("stateshim stopped the run: %s forgets %q only as it was before its parent moved, "+
			"so it would be deleted. Match it by `when.id`, or remove the entry if it is meant to go",
			stray.Where, stray.URN.Name())
	}
	return fmt.Errorf("stateshim stopped the run: %s moves %q in stack %s only, so here it would be deleted. "+
		"Write its logical name in `from`, or remove the entry if it is meant to go",
		stray.Where, stray.URN.Name(), stray.Stack)
}
