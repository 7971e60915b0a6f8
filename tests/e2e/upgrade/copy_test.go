package upgrade

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func TestRulesReachANativeProvidersCopyOfItsInputs(t *testing.T) {
	t.Parallel()
	const rules = `version: 1
provider: {name: acme, since: 2.0.0, until: 3.0.0}
resources:
  'acme:*':
    rules:
      - keys: members
  acme:index:Note:
    rules:
      - rename: {from: key, to: token}
      - set: {path: sku.name, value: Base}
        when: {equals: {sku.name: Basic}}
`
	s := newStack(t, engine.Current, acme.Plugin{})
	s.installNative(acme.Name, native.Old, "NATIVE_HABIT="+string(native.CopiesInputs))
	s.installNative(acme.Name, native.New, "NATIVE_HABIT="+string(native.CopiesInputs))
	note := func(release acme.Release, sku string, members any) engine.Program {
		inputs := engine.Map{"name": "a", "sku": engine.Map{"name": sku}, "members": members}
		return engine.Program{Release: release, Resources: engine.Resources{"note": {Type: native.Note, Properties: inputs}}}
	}
	s.up(note(native.Old, "Basic", engine.Map{"u1": engine.Map{}})).write(note(native.New, "Base", []string{"u1"}))
	require.Contains(t, s.succeeds("preview").Changes()["note"], "replace")
	assert.Contains(t, s.isStopped(report.Blocked).blocked()["note"], "replaced")
	s.isStopped(report.Blocked, "--rules", file(t, strings.Replace(rules, "2.0.0, until: 3.0.0", "1.0.0, until: 2.0.0", 1)))

	require.Equal(t, report.Upgraded, s.upgrade("--yes", "--rules", file(t, rules)).Status)
	s.assertSettled()
	assert.Regexp(t, `"__inputs": \{[^{}]*"ciphertext"`, s.pulumi("stack", "export"))
}
