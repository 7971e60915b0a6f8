package differential

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

// An address is where an object is in the cloud. The key starts with the object's name.
type address struct{ kind, key string }

// An outcome is what a step did to the cloud. The writes show a needless update or replacement that leaves
// the same objects behind.
type outcome struct {
	objects map[address]cloud.Object
	writes  map[address][]cloud.Op
	// deleted, for the control, lists the keys of its Deletes, also those that keepAdopted has undone.
	deleted []string
}

func (s stack) objects() map[address]cloud.Object {
	names, err := s.Cloud.Objects()
	require.NoError(s.t, err)
	objects := map[address]cloud.Object{}
	for _, name := range names {
		kind, key, _ := strings.Cut(name, " ")
		objects[address{kind, key}], err = s.Cloud.Peek(kind, key)
		require.NoError(s.t, err)
	}
	return objects
}

func (s stack) outcome(result engine.Result) outcome {
	o := outcome{objects: s.objects(), writes: map[address][]cloud.Op{}}
	for _, call := range result.Calls {
		if at := (address{call.Kind, call.Key}); call.Op != cloud.Read {
			o.writes[at] = append(o.writes[at], call.Op)
		}
	}
	return o
}

// watchDeletes returns a function that lists the keys of the provider's Deletes from now on. The cloud's own log
// also has a delete for an Update that changes a key.
func (s stack) watchDeletes() func() []string {
	log := habits.Tombstones(s.Cloud)
	mark, err := log.Mark()
	require.NoError(s.t, err)
	return func() (keys []string) {
		tombstones, err := log.Since(mark)
		require.NoError(s.t, err)
		for _, tombstone := range tombstones {
			keys = append(keys, tombstone.Key)
		}
		return keys
	}
}

// keepAdopted undoes the one harm that the delete guard is there to prevent: an object that one resource
// adopted, and that the Delete of another then destroyed. The object is put back, so the stack can go on.
func (s stack) keepAdopted(o outcome) {
	tombstones, err := habits.Tombstones(s.Cloud).Since(0)
	require.NoError(s.t, err)
	for _, tombstone := range slices.Backward(tombstones) {
		at := address{tombstone.Kind, tombstone.Key}
		if slices.Equal(o.writes[at], []cloud.Op{cloud.Create, cloud.Delete}) {
			o.objects[at], o.writes[at] = tombstone.Object, []cloud.Op{cloud.Create}
			require.NoError(s.t, s.Cloud.Create(at.kind, at.key, tombstone.Object))
		}
	}
}

// differences describes, one a line, how a group's part of an outcome departs from the wanted one.
func differences(want, got outcome, group int) []string {
	addresses := map[address]bool{}
	for _, o := range []outcome{want, got} {
		for at := range o.objects {
			addresses[at] = true
		}
		for at := range o.writes {
			addresses[at] = true
		}
	}
	var lines []string
	for at := range addresses {
		if !belongs(at.key, group) {
			continue
		}
		found := objectDifferences(want.objects[at], got.objects[at])
		if !slices.Equal(want.writes[at], got.writes[at]) {
			found = append(found, fmt.Sprintf("writes are %v, want %v", got.writes[at], want.writes[at]))
		}
		if len(found) > 0 {
			lines = append(lines, fmt.Sprintf("%s %s: %s", at.kind, at.key, strings.Join(found, "; ")))
		}
	}
	slices.Sort(lines)
	return lines
}

func objectDifferences(want, got cloud.Object) []string {
	switch {
	case want == nil && got != nil:
		return []string{"should not exist"}
	case want != nil && got == nil:
		return []string{"is missing"}
	}
	var found []string
	for _, name := range keysOfEither(want, got) {
		if !reflect.DeepEqual(want[name], got[name]) {
			found = append(found, fmt.Sprintf("%s is %v, want %v", name, got[name], want[name]))
		}
	}
	return found
}

func keysOfEither(a, b map[string]any) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
