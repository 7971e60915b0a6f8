package fix

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var shop = programs.Join(programs.Domain, programs.Gateway, programs.Certificate)

func TestUpgradeWithNoHandEdit(t *testing.T) {
	t.Parallel()
	s := newStack(t, shop(acme.Old))
	s.Up(t)
	s.raise()
	raised := s.read("Pulumi.yaml")
	adapted, err := shop(acme.New).Files()
	require.NoError(t, err)

	s.each("plain Pulumi fails, and upgrade points to fix", func(t *testing.T, s stack) {
		s.Fails(t, "preview")

		o := s.stateshim(nil, "upgrade", "--yes")
		assert.NotZero(t, o.status)
		assert.Contains(t, o.stdout+o.Output, "stateshim fix")
	})
	s.each("fix, upgrade and a clean preview", func(t *testing.T, s stack) {
		assert.Empty(t, s.succeeds("fix").Calls)
		assert.JSONEq(t, adapted["Pulumi.yaml"], s.read("Pulumi.yaml"))
		assert.Empty(t, s.succeeds("fix", "--json").report(t).Files, "a second run")
		s.Fails(t, "preview", "--expect-no-changes") // the state is still the old version's

		s.succeeds("upgrade", "--yes")
		s.Succeeds(t, "preview", "--expect-no-changes")
	})
	s.each("a dry run writes nothing", func(t *testing.T, s stack) {
		diff := s.succeeds("fix", "--dry-run").stdout
		assert.Regexp(t, `(?m)^-.*domain\.verification\.methods.*\n\+.*domain\.verifications\[0\]\.methods`, diff)
		assert.Equal(t, raised, s.read("Pulumi.yaml"))
	})
	s.each("--from needs no backend", func(t *testing.T, s stack) {
		missing := []string{"PULUMI_BACKEND_URL=file://" + filepath.Join(t.TempDir(), "missing")}
		without := s.stateshim(missing, "fix")
		assert.NotZero(t, without.status)
		assert.Contains(t, without.Output, "--from")

		o := s.stateshim(missing, "fix", "--json", "--from", "acme@"+string(acme.Old))
		require.Zero(t, o.status)
		r := o.report(t)
		assert.Equal(t, []struct{ Name, From, To string }{{"acme", string(acme.Old), string(acme.New)}}, r.Providers)
		assert.Equal(t, []string{"Pulumi.yaml"}, r.Files)
		assert.Len(t, r.Edited, 3)
		assert.JSONEq(t, adapted["Pulumi.yaml"], s.read("Pulumi.yaml"))
	})
}

func TestWhatIsLeftHasItsLine(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Files{"Pulumi.yaml": "name: " + engine.ProjectName + `
runtime: yaml
resources:
  gateway:
    type: acme:Gateway
    properties:
      name: edge
      throttle:
        burst: 5000 # the plan's limit
    options: {version: ` + string(acme.New) + `}
  first:
    type: acme:Certificate
    properties:
      subjects:
        - {commonName: first.test}
  second:
    type: acme:Certificate
    properties:
      subjects: [{commonName: a.test}, {commonName: b.test}]
`})
	o := s.stateshim(nil, "fix", "--json", "--from", "acme@"+string(acme.Old))
	assert.Equal(t, 1, o.status)

	edited := s.read("Pulumi.yaml")
	assert.Contains(t, edited, "      throttles:\n        - burst: 5000 # the plan's limit\n")
	left := o.report(t).Left
	require.Len(t, left, 1)
	assert.Contains(t, strings.Split(edited, "\n")[left[0].Line-1], "b.test")
}
