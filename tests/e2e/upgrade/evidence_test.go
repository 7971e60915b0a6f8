package upgrade

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func (s stack) drift(kind, key, attribute string, value any) {
	s.t.Helper()
	stored, err := s.Cloud.Peek(kind, key)
	require.NoError(s.t, err)
	stored[attribute] = value
	require.NoError(s.t, s.Cloud.Put(kind, key, stored))
}

// withoutOldPlugin leaves nothing to ask what schema wrote the state.
func (s stack) withoutOldPlugin() stack {
	s.t.Helper()
	s.pulumi("plugin", "rm", "resource", acme.Name, string(acme.Old), "--yes")
	return s
}

// assertPending checks that the command has left plain Pulumi the changes that it had before.
func (s stack) assertPending(want map[string]string, run func()) {
	s.t.Helper()
	require.Equal(s.t, want, s.succeeds("preview").Changes(), "before")
	run()
	assert.Equal(s.t, want, s.succeeds("preview").Changes(), "after")
}

func TestWithNoUpgradeNothingIsWritten(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Current, unaidedPlugin).up(unaidedStack{"ann": {kind: "member"}}.program(acme.New))
	s.edit((*engine.State).StripDeltas)
	update := map[string]string{"ann": "update"}
	s.each("new config gives a default", func(_ *testing.T, s stack) {
		s.pulumi("config", "set", "acme:apiToken", "platform")
		s.assertPending(update, func() { s.isStopped(report.Current) })
	})
	s.each("a refresh has found drift", func(_ *testing.T, s stack) {
		s.drift("member", "ann", "team", "intruders")
		s.succeeds("refresh", "--skip-preview")
		s.assertPending(update, func() { s.isStopped(report.Current) })
	})
}

func TestANewDefaultIsARealChange(t *testing.T) {
	all := unaidedStack{"web": {kind: "listener"}}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		s.each("that is left, with both ways out", func(t *testing.T, s stack) {
			s.assertPending(map[string]string{"web": "update"}, func() {
				o := s.upgrade("--yes")
				require.True(t, o.all.Succeeded())
				require.Len(t, o.Left, 1)
				assert.Equal(t, []string{"the new version changes minTls"}, o.Left[0].Details)
				assert.Contains(t, o.text, `set it in the program to ""`)
				assert.Contains(t, o.text, `default: {path: minTls, value: "1.2"}`)
			})
			s.write(all.program(acme.New).WithInput("web", "minTls", "")).assertSettled()
		})
		s.each("that the advised rule takes away", func(_ *testing.T, s stack) {
			s.upgrades("--rules", file(t, `{version: 1, provider: {name: acme, since: 2.0.0}, resources: {`+
				`"acme:index/listener:Listener": {rules: [{default: {path: minTls, value: "1.2"}}]}}}`))
			s.assertSettled()
		})
		s.each("and a read that fails blocks", func(t *testing.T, s stack) {
			require.NoError(t, os.WriteFile(filepath.Join(s.Cloud.Dir, "listener+web.json"), []byte("403"), 0o600))
			assert.Regexp(t, "(?s)reading it failed.*read listener web", s.isStopped(report.Blocked).blocked()["web"])
		})
		s.each("and one that finds nothing is named", func(t *testing.T, s stack) {
			require.NoError(t, s.Cloud.Delete("listener", "web"))
			o := s.upgrade("--yes")
			assert.True(t, o.all.Succeeded())
			assert.Contains(t, byName(o.Notes)["web"], "no longer exists")
		})
	})
}

func TestNoDefaultIsAssumedForTheHeirOfAStoredValue(t *testing.T) {
	t.Parallel()
	t.Run("an update is left", func(t *testing.T) {
		unaidedStack{"files": {kind: "blob_store"}}.run(t, func(t *testing.T, s stack, _ bool) {
			s.assertPending(map[string]string{"files": "update"}, func() { assert.True(t, s.upgrade("--yes").all.Succeeded()) })
		})
	})
	t.Run("a replacement blocks", func(t *testing.T) {
		unaidedStack{"files": {kind: "blob_vault"}}.run(t, func(t *testing.T, s stack, _ bool) {
			assert.Contains(t, s.isStopped(report.Blocked).blocked()["files"], "would be replaced")
		})
	})
}

var backedDisk = unaided{
	kind: "backed_disk", old: object{"encryption": true}, new: object{"storageEncryption": true, "backupEncryption": true},
}

func TestNoValueMovesAgainstTheRead(t *testing.T) {
	all := unaidedStack{"data": backedDisk}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		s.each("without a read, two places fit", func(t *testing.T, s stack) {
			assert.Contains(t, s.isStopped(report.Blocked, "--no-read").blocked()["data"], "encryption has no place")
		})
		s.each("with one", func(t *testing.T, s stack) {
			assert.Regexp(t, `^update backupEncryption \(`, byName(s.upgrades().Left)["data"])
			s.succeeds("up", "--skip-preview")
			stored, err := s.Cloud.Peek("backed_disk", "data")
			require.NoError(t, err)
			assert.Equal(t, true, stored["backup_encryption"])
		})
	})
}

func TestNoValueIsDropped(t *testing.T) {
	label := object{"text": "a"}
	all := unaidedStack{"deploy": {
		kind: "signing_key", old: object{"label": label}, new: object{"labels": []any{label}},
		wanted: object{
			"privateKeyPem": engine.Secret(acme.SecretPrefix + "key-deploy"), "privateKey": nil,
			"recoveryCode": engine.Secret(acme.SecretPrefix + "code-deploy"), "labels": []any{label},
		},
	}}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		control, err := s.Clone()
		require.NoError(t, err)
		stack{control, t}.succeeds("up", "--skip-preview", "--refresh", "--run-program")
		assert.NotContains(t, stack{control, t}.pulumi("stack", "export", "--show-secrets"), acme.SecretPrefix+"key-deploy")
		all.assertRepaired(s)
		s.isStopped(report.Current)
	})
}

func TestARenamedAssetThatIsIgnoredKeepsItsContents(t *testing.T) {
	t.Parallel()
	asset := object{"fn::stringAsset": "echo hello"}
	all := unaidedStack{"start": {kind: "hook", old: object{"source": asset}, new: object{"sourceFile": asset}}}
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old))
	s.write(all.program(acme.New).WithOption("ignoreChanges", []string{"sourceFile"}, "start")).upgrades()
	stored := s.state().Resource("start")
	for _, side := range []object{stored.Inputs, stored.Outputs} {
		assert.Subset(t, side["sourceFile"], object{"text": "echo hello"})
	}
	s.assertSettled()
}

func TestWhatAnUpgraderErasesIsReadAgain(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"job": {kind: "function", wanted: object{"arn": "arn:job"}}}
	edited := all.program(acme.New).WithInput("job", "memory", "more")
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old))
	assert.Contains(t, s.write(edited).bare("up", "--skip-preview").Output, "the request has no arn")

	all.assertRepaired(s.write(all.program(acme.New)))
	assert.Equal(t, []string{"update function job"}, s.write(edited).succeeds("up", "--skip-preview").Writes())
}

func TestUnlabelledStateWhoseUpgraderChangesTheID(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"ci": {kind: "credential", wanted: object{"id": "password/ci"}}}
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old)).write(all.program(acme.New))
	s.edit((*engine.State).StripDeltas)
	require.Contains(t, s.bare("refresh", "--skip-preview", "--run-program").Output, "does not start with password/")

	migrates := func(s stack) {
		all.assertRepaired(s)
		assert.EqualValues(s.t, "password/ci", s.state().Resource("ci").ID)
		s.succeeds("refresh", "--skip-preview")
		s.succeeds("destroy", "--skip-preview")
	}
	s.each("the old plugin tells", func(_ *testing.T, s stack) { migrates(s) })
	s.each("a read tells", func(_ *testing.T, s stack) { migrates(s.withoutOldPlugin()) })
	s.each("nothing tells", func(t *testing.T, s stack) {
		assert.Contains(t, s.withoutOldPlugin().isStopped(report.Blocked, "--no-read").blocked()["ci"], "`schemaVersion` rule")
	})
}

var trail = unaided{
	kind: "trail", old: object{"group": "g", "strict": true}, new: object{"destination": "log:g", "strict": "on"},
	wanted: object{"destination": "log:g", "strict": "on", "group": nil},
}

func TestUpgradersSeeAllThatIsStored(t *testing.T) {
	all := unaidedStack{"audit": trail}
	all.run(t, func(t *testing.T, s stack, hasDeltas bool) {
		if !hasDeltas {
			assert.Contains(t, s.bare("preview").Changes()["audit"], "replace")
		}
		s.each("by the old plugin", func(_ *testing.T, s stack) { all.assertRepaired(s, "--no-read") })
		s.each("by the new one", func(_ *testing.T, s stack) { all.assertRepaired(s.withoutOldPlugin(), "--no-read") })
	})
}

func TestReadsRunSideBySide(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"a": {kind: "topic"}, "b": {kind: "topic"}}
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old)).write(all.program(acme.New))
	s.Env = append(s.Env, cloud.MeetingVariable+"=2")
	assert.Empty(t, s.upgrades().Left)
}
