package harm

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// migrateExport returns what `stateshim migrate --out` makes of a state, with the stack's rules.
func (s stack) migrateExport(state engine.State) engine.State {
	s.t.Helper()
	data, err := json.Marshal(state)
	require.NoError(s.t, err)
	var stderr strings.Builder
	cmd := exec.Command(stateshim, "migrate", "--rules", s.file([]byte(s.rules)), "--in", s.file(data), "--out", "-")
	cmd.Stderr = &stderr
	data, err = cmd.Output()
	require.NoError(s.t, err, stderr.String())
	var migrated engine.State
	require.NoError(s.t, json.Unmarshal(data, &migrated))
	return migrated
}

// withoutNulls leaves out the null fields that the bridge writes for attributes that are not set.
func withoutNulls(v any) any {
	object, isObject := v.(engine.Map)
	if !isObject {
		return v
	}
	set := engine.Map{}
	for key, field := range object {
		if field != nil {
			set[key] = withoutNulls(field)
		}
	}
	return set
}

// testReshaping checks that the rules give one output of a resource a value, by every route and with no
// cloud call, and that the bare provider then reads the state. Without the rules it must not get there.
func testReshaping(deployed stack, name, output string, want any) {
	deployed.in(everyMode, func(t *testing.T, s stack) {
		if s.mode == bare {
			assert.True(t, s.try("preview", "--expect-no-changes").Failed)
			return
		}
		up := s.up()
		assert.Equal(t, changes{name: "update"}, up.Changes())
		assert.Empty(t, up.Calls)
		assert.Equal(t, want, withoutNulls(up.Step(name).Outputs[output]))
		s.clone(t, bare).run("preview", "--expect-no-changes")
	})
	deployed.subtest("migrate and import", func(s stack) {
		s = s.clone(s.t, bare)
		migrated := s.migrateExport(s.export())
		assert.Equal(s.t, want, migrated.Resource(name).Outputs[output])
		s.restore(migrated)
		s.run("preview", "--expect-no-changes")
	})
}

func TestRenameMovesEachStringOfAListIntoAnObject(t *testing.T) {
	t.Parallel()
	role := func(release acme.Release, policies []any) engine.Program {
		return single(release, "role", engine.Map{"name": "admin", "policies": policies})
	}
	policy := func(id string) engine.Map { return engine.Map{"id": id} }
	deployed := deploy(t, role(acme.Old, []any{"p1"})).write(role(acme.New, []any{policy("p1")})).withRules("role",
		"{rules: [{rename: {from: 'policies[*]', to: 'policies[*].id'}, when: {is: {'policies[*]': string}}}]}")

	testReshaping(deployed, "role", "policies", []any{policy("p1")})
	deployed.subtest("a list that has objects already", func(s stack) {
		s = s.clone(s.t, bare)
		state := s.export()
		state.StripDeltas()
		mixed := []any{"p1", policy("q"), policy("z")}
		state.Resource("role").Inputs["policies"], state.Resource("role").Outputs["policies"] = mixed, mixed
		migrated := s.migrateExport(state).Resource("role")
		want := []any{policy("p1"), policy("q"), policy("z")}
		assert.Equal(s.t, want, migrated.Inputs["policies"])
		assert.Equal(s.t, want, migrated.Outputs["policies"])
	})
}

// An empty object could be a map or a block, and the raw state delta must not guess.
func TestRuleSetsAnEmptyBlock(t *testing.T) {
	t.Parallel()
	keyring := func(release acme.Release, replication engine.Map) engine.Program {
		return single(release, "keyring", engine.Map{"name": "main", "replication": replication})
	}
	auto := engine.Map{"auto": engine.Map{}}
	deployed := deploy(t, keyring(acme.Old, engine.Map{"automatic": true})).write(keyring(acme.New, auto)).
		withRules("keyring", "{rules: ["+
			"{set: {path: replication.auto, value: {}}, when: {equals: {replication.automatic: true}}}, "+
			"{drop: replication.automatic}]}")
	require.Contains(t, deployed.export().Resource("keyring").Outputs, engine.DeltaKey)
	testReshaping(deployed, "keyring", "replication", auto)
}
