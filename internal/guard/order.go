package guard

import "context"

// An operation is a Create or a Delete that has begun.
type operation struct {
	Resource
	member  *Member
	judge   Judge
	creates bool
	done    chan struct{}
}

// Begin orders a Create and a Delete that may concern the same object: the later waits for the earlier.
// Otherwise a Delete could be allowed before a parallel Create adopts its object, and be carried out
// after. Call end when the operation is over and its result is noted.
func (m *Member) Begin(ctx context.Context, judge Judge, r Resource, creates bool) (end func(), err error) {
	g, op := m.group, &operation{r, m, judge, creates, make(chan struct{})}
	var earlier []*operation
	g.mu.Lock()
	for other := range g.underWay {
		if other.creates != creates && other.member.scope == m.scope {
			earlier = append(earlier, other)
		}
	}
	if g.underWay == nil {
		g.underWay = map[*operation]bool{}
	}
	g.underWay[op] = true
	g.mu.Unlock()

	end = func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.underWay, op)
		close(op.done)
	}
	for _, other := range earlier {
		creating, deleting := op, other
		if !creates {
			creating, deleting = other, op
		}
		if !creating.judge.MayAdopt(ctx, creating.Resource, deleting.Resource) {
			continue
		}
		select {
		case <-other.done:
		case <-ctx.Done():
			end()
			return nil, ctx.Err()
		}
	}
	return end, nil
}
