package operation

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Record returns a copy of what is remembered about a resource.
func (o *Operation) Record(urn resource.URN) Record {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r := o.records[urn]; r != nil {
		return *r
	}
	return Record{}
}

// Edit changes what is remembered about a resource. edit must not call the operation.
func (o *Operation) Edit(urn resource.URN, edit func(*Record)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.records == nil {
		o.records, o.liveByKey = map[resource.URN]*Record{}, map[Key]map[resource.URN]bool{}
	}
	r := o.records[urn]
	if r == nil {
		r = &Record{}
		o.records[urn] = r
	}
	before := r.Live
	edit(r)
	if r.Live != before {
		o.reindex(urn, before, r.Live)
	}
}

func (o *Operation) reindex(urn resource.URN, before, after *Live) {
	if before != nil {
		for _, key := range before.Keys {
			delete(o.liveByKey[key], urn)
			if len(o.liveByKey[key]) == 0 {
				delete(o.liveByKey, key)
			}
		}
	}
	if after != nil {
		for _, key := range after.Keys {
			if o.liveByKey[key] == nil {
				o.liveByKey[key] = map[resource.URN]bool{}
			}
			o.liveByKey[key][urn] = true
		}
	}
}

// LiveWith lists the live resources of a process that have one of the keys, ordered by URN.
func (o *Operation) LiveWith(p *Process, keys []Key) []Live {
	o.mu.Lock()
	defer o.mu.Unlock()
	found := map[resource.URN]bool{}
	for _, key := range keys {
		maps.Copy(found, o.liveByKey[key])
	}
	var all []Live
	for _, urn := range slices.Sorted(maps.Keys(found)) {
		if live := o.records[urn].Live; live.Process == p {
			all = append(all, *live)
		}
	}
	return all
}

// AddCreated notes the ID that a Create has returned.
func (o *Operation) AddCreated(urn resource.URN, id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.createdAs == nil {
		o.createdAs = map[string][]resource.URN{}
	}
	o.createdAs[id] = append(o.createdAs[id], urn)
}

// CreatedAs lists, sorted, the resources of any process that this operation has created with an ID.
func (o *Operation) CreatedAs(id string) []resource.URN {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(slices.Values(o.createdAs[id]))
}

// An IDChange is a resource whose ID the provider now writes in another way than the engine has it.
type IDChange struct {
	URN      resource.URN
	Old, New string
	// Migrated means that a rule or an upgrader made the change in this operation. Otherwise an earlier
	// one may have, or an ordinary update.
	Migrated bool
	// StillIn is an output that holds the old value, if there is one.
	StillIn resource.PropertyKey
}

// AddIDChange notes a changed ID.
func (o *Operation) AddIDChange(change IDChange) {
	if change.Old == change.New || change.Old == "" || change.New == "" {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.idChanges == nil {
		o.idChanges = map[string][]IDChange{}
	}
	// Resources of different types may share an ID. One that many share stands for none of them.
	const most = 8
	known := o.idChanges[change.Old]
	if i := slices.IndexFunc(known, func(c IDChange) bool { return c.New == change.New }); i >= 0 && change.Migrated {
		o.idChanges[change.Old] = slices.Replace(slices.Clone(known), i, i+1, change) // callers hold the old list
	} else if i < 0 && len(known) < most {
		o.idChanges[change.Old] = append(known, change)
	}
}

// IDChanges lists what has become of an old ID.
func (o *Operation) IDChanges(old string) []IDChange {
	o = cmp.Or(o.parent, o)
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.idChanges[old]
}

// IsOldID reports whether a text is an ID that has changed.
func (o *Operation) IsOldID(text string) bool { return len(o.IDChanges(text)) > 0 }

// NewIDs is [Operation.IDChanges] with only the IDs.
func (o *Operation) NewIDs(old string) (ids []string) {
	for _, change := range o.IDChanges(old) {
		ids = append(ids, change.New)
	}
	return ids
}

// HasIDChanges reports whether any ID has changed.
func (o *Operation) HasIDChanges() bool {
	o = cmp.Or(o.parent, o)
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.idChanges) > 0
}

// Work is a Create or a Delete that has begun.
type Work struct {
	Resource
	Creates bool
	// Done is closed when it is over.
	Done chan struct{}
}

// Begin notes that work has begun, and lists the work of the other kind that is still under way.
func (o *Operation) Begin(r Resource, creates bool) (earlier []*Work, end func()) {
	w := &Work{Resource: r, Creates: creates, Done: make(chan struct{})}
	o.mu.Lock()
	defer o.mu.Unlock()
	earlier = slices.DeleteFunc(slices.Clone(o.underWay), func(other *Work) bool { return other.Creates == creates })
	o.underWay = append(o.underWay, w)
	return earlier, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.underWay = slices.DeleteFunc(o.underWay, func(other *Work) bool { return other == w })
		close(w.Done)
	}
}
