package upgrade

import (
	"slices"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
)

// links is how a stack bears on the others of its batch, through StackReferences.
type links struct {
	// reads has the members whose outputs it reads.
	reads []*member
	// gives has its outputs that change.
	gives observed.OtherStack
	// blames has the stacks whose new outputs keep it from being upgraded.
	blames []string
}

func (b *Batch) readBy(reader *member, stored []observed.Entry) (read []*member) {
	for _, r := range stored {
		if r.Type != observed.StackReferenceType {
			continue
		}
		for _, m := range b.members {
			if m != reader && observed.RefersTo(string(r.ID), r.URN.Project(), m.name) && !slices.Contains(read, m) {
				read = append(read, m)
			}
		}
	}
	return read
}

// othersFor lists the stacks that a member reads, and whose outputs change in this run.
func (b *Batch) othersFor(reader *member) (others []observed.OtherStack) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range reader.reads {
		if len(m.gives.Outputs) > 0 && slices.Contains([]report.Status{report.Planned, report.Upgraded}, m.report.Status) {
			others = append(others, m.gives)
		}
	}
	return others
}

func (b *Batch) link(m *member, u *upgrade) {
	if u.plan == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m.gives, m.blames = observed.OtherStack{Name: m.name, Shifts: u.plan.Shifts}, u.plan.Blames
	m.gives.Before, m.gives.Outputs = u.plan.StackOutputs()
}

// isEntangled reports whether a stack's plan must wait until all are planned: another may be blocked by its outputs,
// or it was planned on outputs that are not stored yet.
func (b *Batch) isEntangled(m *member) bool {
	return len(m.gives.Outputs) > 0 || len(b.othersFor(m)) > 0
}

// holdBackProducers blocks each stack whose new outputs would block another, at once or through a third.
func (b *Batch) holdBackProducers() {
	for queue := slices.Clone(b.members); len(queue) > 0; queue = queue[1:] {
		reader := queue[0]
		for _, m := range reader.reads {
			if !slices.Contains(reader.blames, m.name) || m.report.Status != report.Planned {
				continue
			}
			m.report.WaitFor(reader.name)
			for _, other := range b.othersFor(m) {
				m.blames = append(m.blames, other.Name)
			}
			queue = append(queue, m)
		}
	}
}
