package upgrade

import (
	"cmp"
	"context"
	"errors"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/planner"
)

// A Batch is the work on all the stacks of one command. A stack's failure is in its own report.
type Batch struct {
	// Finished, if set, is told of each stack that a pass is done with. It is called concurrently.
	Finished func(stack *report.Stack, done, total int)

	options Options
	keys    pulumicli.Keyring
	shared  planner.Shared
	// mu guards what one member reads of another.
	mu          sync.Mutex
	members     []*member
	done, total atomic.Int64
	// wasStopped means that a signal has come.
	wasStopped bool
}

// A member is what stays in memory of a stack between its turns. Its state does not, unless it is the only stack.
type member struct {
	name   string
	report report.Stack
	// shown identifies the state and the plan in the report.
	shown  fingerprint
	held   *upgrade
	offers []report.Offer
	links
}

// NewBatch takes an empty name for the selected stack.
func NewBatch(o Options, names []string) *Batch {
	b := &Batch{options: o, keys: pulumicli.Keyring{Ask: o.Ask}}
	for _, name := range names {
		b.members = append(b.members, &member{name: name, report: report.Stack{Stack: name}})
	}
	return b
}

// Reports follow the batch's work.
func (b *Batch) Reports() (reports []*report.Stack) {
	for _, m := range b.members {
		reports = append(reports, &m.report)
	}
	return reports
}

// Progress counts the resources that have been planned, and the stacks of the present pass.
func (b *Batch) Progress() (resources, done, total int64) {
	return b.shared.Tried.Load(), b.done.Load(), b.total.Load()
}

// StoresAsItGoes means that nobody is asked, so that [Batch.Plan] stores what no other stack can depend on.
func (b *Batch) StoresAsItGoes() bool { return b.options.Unattended && len(b.members) > 1 }

// Plan plans every stack.
func (b *Batch) Plan(ctx context.Context) {
	b.pass(ctx, b.members, func(stopping context.Context, m *member, u *upgrade) {
		switch {
		case len(b.members) == 1:
			m.held = u
		case b.StoresAsItGoes() && !b.isEntangled(m):
			u.store(stopping)
		default:
			m.shown = fingerprintOf(u.original, u.plan)
		}
	})
	b.holdBackProducers()
}

// Offers lists the entries for a move file that the last plans have found, each once.
func (b *Batch) Offers() (all []report.Offer) {
	for _, m := range b.members {
		for _, offer := range m.offers {
			if !slices.ContainsFunc(all, func(have report.Offer) bool { return slices.Equal(have.Entries.Lines(), offer.Entries.Lines()) }) {
				all = append(all, offer)
			}
		}
	}
	return all
}

// Moves is the move file so far, with more entries.
func (b *Batch) Moves(more []report.Offer) moves.Set {
	set := *cmp.Or(b.options.Moves, &moves.Set{})
	for _, offer := range more {
		set = set.With(offer.Entries)
	}
	return set
}

// Accept adds entries to the move file, for the next [Batch.Plan].
func (b *Batch) Accept(offers []report.Offer) {
	set := b.Moves(offers)
	b.options.Moves = &set
}

// Planned counts the stacks that have a plan to store.
func (b *Batch) Planned() int { return len(b.planned()) }

func (b *Batch) planned() []*member {
	return slices.DeleteFunc(slices.Clone(b.members), func(m *member) bool { return m.report.Status != report.Planned })
}

// Store stores the plans. To keep them all would take memory for every stack, and a file would hold their secrets.
// So each is made again, and must be the same.
func (b *Batch) Store(ctx context.Context) {
	if only := b.members[0]; only.held != nil {
		stopping, stop := b.untilSignal(ctx)
		defer stop()
		only.held.store(stopping)
		only.report = only.held.report
		return
	}
	b.pass(ctx, b.planned(), func(stopping context.Context, m *member, u *upgrade) {
		// If nobody has seen the plan, it matters only as far as other stacks were planned on its outputs.
		mayDiffer := b.options.Unattended && len(m.gives.Outputs) == 0
		if !mayDiffer && fingerprintOf(u.original, u.plan) != m.shown {
			u.fail(errors.New("the stack or its plan changed after it was shown, so nothing was written; run the command again"))
			return
		}
		u.store(stopping)
	})
}

// A use is what a pass does with a safe plan.
type use func(stopping context.Context, m *member, u *upgrade)

// pass plans some stacks, a few at a time. A stack goes after those whose outputs it reads, so that its plan is made
// from theirs. After a signal nothing further is begun or stored.
func (b *Batch) pass(ctx context.Context, pending []*member, onPlan use) {
	stopping, stop := b.untilSignal(ctx)
	defer stop()
	b.done.Store(0)
	b.total.Store(int64(len(pending)))
	for inOrder := true; len(pending) > 0; {
		mustWait := func(m *member) bool {
			return inOrder && slices.ContainsFunc(m.reads, func(other *member) bool { return slices.Contains(pending, other) })
		}
		waiting := make([]*member, len(pending))
		var workers errgroup.Group
		workers.SetLimit(b.options.Jobs)
		for i, m := range pending {
			workers.Go(func() error {
				if mustWait(m) || !b.turn(stopping, m, mustWait, onPlan) {
					waiting[i] = m
				}
				return nil
			})
		}
		_ = workers.Wait() // failures are in the reports
		waiting = slices.DeleteFunc(waiting, func(m *member) bool { return m == nil })
		// If all wait for each other, no order is right.
		inOrder = len(waiting) < len(pending)
		pending = waiting
	}
}

// turn reports false if the stack turns out to wait for another.
func (b *Batch) turn(stopping context.Context, m *member, mustWait func(*member) bool, onPlan use) bool {
	u := &upgrade{Options: &b.options, shared: &b.shared, report: report.Stack{Stack: m.name}}
	err := errors.New("interrupted before this stack was begun")
	if stopping.Err() == nil {
		u.snapshot, err = read(stopping, &b.options, &b.keys, m.name)
	}
	if err == nil {
		m.reads = b.readBy(m, u.stored)
		if mustWait(m) {
			return false
		}
		if m.name == "" && len(u.stored) > 0 {
			u.report.Stack = string(u.stored[0].URN.Stack())
		}
		err = u.makePlan(stopping, b.othersFor(m))
	}
	b.link(m, u)
	m.offers = nil
	if u.plan != nil {
		m.offers = report.OffersOf(u.plan, u.secrets())
	}
	if err != nil {
		u.fail(err)
	} else if u.report.Status == report.Planned {
		onPlan(stopping, m, u)
	}
	b.mu.Lock()
	m.report = u.report
	b.mu.Unlock()
	if b.Finished != nil {
		b.Finished(&m.report, int(b.done.Add(1)), int(b.total.Load()))
	}
	return true
}

// untilSignal returns a context that the first signal ends, also one from an earlier pass. The second one ends the
// process.
func (b *Batch) untilSignal(ctx context.Context) (context.Context, func()) {
	stopping, stop := signal.NotifyContext(ctx, pulumicli.Stopping()...)
	if b.wasStopped {
		stop()
	}
	context.AfterFunc(stopping, stop)
	return stopping, func() {
		b.wasStopped = stopping.Err() != nil
		stop()
	}
}

// WasStopped reports whether a signal has come.
func (b *Batch) WasStopped() bool { return b.wasStopped }
