package upgrade

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// A batch is the work on all the stacks of one command. Each stands alone: its failure is in its own report.
type batch struct {
	*options
	members []*member
	// finished is told of each stack that a pass is done with.
	finished    func(report *StackReport, done, total int)
	done, total atomic.Int64
}

// A member is what stays in memory of a stack between its turns. Its state does not, unless it is the only stack.
type member struct {
	name   string
	report StackReport
	// reads has the other members whose outputs it reads.
	reads []*member
	// shown identifies the state and the plan in the report.
	shown [sha256.Size]byte
	held  *upgrade
}

func newBatch(o *options, names []string) *batch {
	b := &batch{options: o}
	for _, name := range names {
		b.members = append(b.members, &member{name: name, report: StackReport{Stack: name}})
	}
	return b
}

// storesAsItGoes means that nobody is asked, so each plan is stored as soon as it is made.
func (b *batch) storesAsItGoes() bool { return b.yes && len(b.members) > 1 }

// plan plans every stack.
func (b *batch) plan(ctx context.Context) {
	b.pass(ctx, b.members, func(m *member, u *upgrade) {
		u.plan()
		switch {
		case u.report.Status != Planned || b.dryRun:
		case b.storesAsItGoes():
			u.apply(ctx)
		case len(b.members) == 1:
			m.held = u
		default:
			m.shown = u.fingerprint()
		}
	})
	b.noteChangedOutputs()
}

// planned returns the stacks that have a plan to store.
func (b *batch) planned() []*member {
	return slices.DeleteFunc(slices.Clone(b.members), func(m *member) bool { return m.report.Status != Planned })
}

// store stores the plans that were shown. To keep them all would take memory for every stack, and a file would
// hold their secrets. So each is made again, and must be the same.
func (b *batch) store(ctx context.Context) {
	if only := b.members[0]; only.held != nil {
		only.held.apply(ctx)
		only.report = only.held.report
		return
	}
	b.pass(ctx, b.planned(), func(m *member, u *upgrade) {
		switch u.plan(); {
		case u.report.Status == Failed || u.report.Status == Current:
		case u.report.Status != Planned || u.fingerprint() != m.shown:
			u.fail(errors.New("the stack or its plan changed after it was shown, so nothing was written; " +
				"run the command again"))
		default:
			u.apply(ctx)
		}
	})
	b.noteChangedOutputs()
}

// pass reads some stacks and works on them, a few at a time. A stack goes after those whose outputs it reads, so
// that its plan is made from what they store. After a signal no further stack is begun.
func (b *batch) pass(ctx context.Context, pending []*member, work func(*member, *upgrade)) {
	stopping, stop := b.untilSignal(ctx)
	defer stop()
	b.done.Store(0)
	b.total.Store(int64(len(pending)))
	for inOrder := !b.dryRun; len(pending) > 0; {
		mustWait := func(m *member) bool {
			return inOrder && slices.ContainsFunc(m.reads, func(other *member) bool { return slices.Contains(pending, other) })
		}
		waiting := make([]*member, len(pending))
		var workers errgroup.Group
		workers.SetLimit(b.jobs)
		for i, m := range pending {
			workers.Go(func() error {
				if mustWait(m) || !b.turn(ctx, stopping, m, mustWait, work) {
					waiting[i] = m
				}
				return nil
			})
		}
		_ = workers.Wait() // failures are in the reports
		waiting = slices.DeleteFunc(waiting, func(m *member) bool { return m == nil })
		// If all wait for each other, no order is right.
		inOrder, pending = len(waiting) < len(pending), waiting
	}
}

// turn reports false if the stack turns out to wait for another.
func (b *batch) turn(ctx, stopping context.Context, m *member, mustWait func(*member) bool,
	work func(*member, *upgrade),
) bool {
	u := newUpgrade(b.options, m.name)
	if stopping.Err() != nil {
		u.fail(errors.New("interrupted before this stack was begun"))
	} else if err := u.read(ctx); err != nil {
		u.fail(err)
	} else if m.reads = b.readBy(m, u.stored); mustWait(m) {
		return false
	} else {
		work(m, u)
	}
	m.report = u.report
	b.finished(&m.report, int(b.done.Add(1)), int(b.total.Load()))
	return true
}

// untilSignal returns a context that the first signal ends. The second one ends the process, as it does at once
// where there is only one stack.
func (b *batch) untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	if len(b.members) == 1 {
		return context.WithCancel(ctx)
	}
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM}, signal.Ignored)
	stopping, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(stopping, stop)
	return stopping, stop
}

func (b *batch) progress(activity string) string {
	if len(b.members) == 1 {
		return fmt.Sprintf("%s: %d resources", activity, b.judged.Load())
	}
	return fmt.Sprintf("%s: %d of %d stacks", activity, b.done.Load(), b.total.Load())
}

func (b *batch) reports() (reports []*StackReport) {
	for _, m := range b.members {
		reports = append(reports, &m.report)
	}
	return reports
}

// fingerprint identifies the stored state and the findings, whose order depends on the engine's timing.
func (u *upgrade) fingerprint() [sha256.Size]byte {
	r := u.report
	lines := slices.Clone(r.Outputs)
	for i, findings := range [][]Finding{r.Migrates, r.Left} {
		for _, f := range findings {
			lines = append(lines, fmt.Sprintf("%d %q", i, f))
		}
	}
	for _, repair := range r.Repairs {
		lines = append(lines, fmt.Sprintf("%q %q", repair.URN, repair.Rule))
	}
	slices.Sort(lines)
	return sha256.Sum256(fmt.Appendf(nil, "%x %q", sha256.Sum256(u.original), lines))
}
