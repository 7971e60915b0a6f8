package harm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// Until a refresh, the engine's ID for the repository is its old name and the output id is the new one.
// No upgrade made that pair, so it says nothing about other resources.
func TestChangeThatResemblesARenamedIDIsMade(t *testing.T) {
	t.Parallel()
	program := func(repository, stage string) engine.Program {
		return single(acme.New, "repository", engine.Map{"name": repository}).
			With("record", updatedBy(stage)).With("grant", replacedBy(stage)).
			WithOption("dependsOn", []string{"${repository}"}, "record", "grant")
	}
	deployed := deploy(t, program("staging", "staging"))
	rename := deployed.write(program("prod", "staging")).up()
	require.Equal(t, "prod", rename.Step("repository").Outputs["id"])

	deployed.write(program("prod", "prod")).in(everyMode, func(t *testing.T, s stack) {
		up := s.up()
		assert.Equal(t, changes{"record": "update", "grant": replaced}, up.Changes())
		assert.ElementsMatch(t, []string{
			"update dns_record www",
			"create role_assignment " + acme.UUID("reader", "prod"),
			"delete role_assignment " + acme.UUID("reader", "staging"),
		}, up.Writes())
	})
}

// The bridge would have called the list `rule` under MaxItems 1, but no release did.
func TestIgnoringANameThatNeverExistedSuppressesNothing(t *testing.T) {
	t.Parallel()
	program := func(prefix string) engine.Program {
		return single(acme.New, "bucket", engine.Map{"name": "logs", "rules": []engine.Map{{"prefix": prefix}}}).
			WithOption("ignoreChanges", []string{"rule"})
	}
	deploy(t, program("old/")).write(program("new/")).in(everyMode, func(t *testing.T, s stack) {
		assert.Equal(t, []string{"update bucket logs"}, s.up().Writes())
		bucket, err := s.Cloud.Peek("bucket", "logs")
		require.NoError(t, err)
		assert.Equal(t, []any{engine.Map{"prefix": "new/"}}, bucket["rule"])
	})
}

// Older bridges stored a set in another order than today's, and with no delta.
func TestSetKeepsItsStoredOrder(t *testing.T) {
	t.Parallel()
	order := []any{"b", "c", "a"}
	program := single(acme.Old, "vpc", engine.Map{"name": "main"})
	deployed := deploy(t, program.With("grant", replacedBy("b")))
	state := deployed.export()
	require.NotEqual(t, order[0], state.Resource("vpc").Outputs["subnets"].([]any)[0])
	state.StripDeltas()
	state.Resource("vpc").Outputs["subnets"] = order
	deployed.restore(state)
	program = program.With("grant", replacedBy("${vpc.subnets[0]}"))

	staysWith := func(p engine.Program) func(*testing.T, stack) {
		return func(t *testing.T, s stack) {
			up := s.write(p).up()
			assert.Empty(t, up.Changes())
			assert.Empty(t, up.Calls)
			assert.Equal(t, order, up.Step("vpc").Outputs["subnets"])
		}
	}
	deployed.subtest("upgrade", func(s stack) { s.in(everyMode, staysWith(upgraded(program))) })
	deployed.subtest("no upgrade", func(s stack) { s.in([]mode{bare, underRun}, staysWith(program)) })
}
