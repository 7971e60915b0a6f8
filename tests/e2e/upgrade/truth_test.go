package upgrade

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestADowngradeBlocks(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Domain, programs.Widget)
	s := deploy(t, source(acme.New)).write(source(acme.Old))
	assert.Contains(t, s.isStopped(report.Blocked).blocked()["default_1_0_0"], "would go down from 2.0.0 to 1.0.0")
	s.write(source(acme.New)).assertSettled()
}

func TestAVersionAloneIsStored(t *testing.T) {
	t.Parallel()
	source := func(release acme.Release) engine.Program {
		return programs.Bucket(release).With("other", programs.Resource("bucket", engine.Map{"name": "other"})).
			With("found", engine.Resource{Type: acme.Token("bucket"), Get: engine.Map{"id": "${other.id}"}})
	}
	s := deploy(t, source(acme.Old)).write(source(acme.New))
	target := []string{"up", "--skip-preview", "--target", source(acme.New).URN("bucket")}
	require.True(t, s.bare(target...).Failed, "without the upgrade")

	assert.Empty(t, s.upgrades().Migrates)
	for _, name := range []string{"bucket", "other", "found"} {
		assert.Contains(t, s.state().Resource(name).Provider, "default_2_0_0", name)
	}
	assert.Empty(t, s.state().Resource("default_1_0_0").URN)
	s.withoutOldPlugin().succeeds("refresh", "--skip-preview")
	assert.Empty(t, s.succeeds(target...).Writes())
}

func TestWhatTheProgramChangesIsNotStored(t *testing.T) {
	t.Parallel()
	secret := func(text string) engine.Map { return engine.Map{"fn::secret": text} }
	source := func(release acme.Release, token any, edition string) engine.Program {
		key := map[acme.Release]string{acme.Old: "token", acme.New: "apiToken"}[release]
		p := programs.Principal(release).WithProvider("explicit").WithInput("explicit", key, token)
		p.Outputs = engine.Map{
			"edition": edition, "both": "${principal.id} " + edition,
			"parts": engine.Map{"id": "${principal.id}", "edition": edition}, "hidden": secret("${principal.id}"),
		}
		return p
	}
	deployed, id := acme.SecretPrefix+"deployed", acme.UUID("deployer")
	old := deploy(t, source(acme.Old, secret(deployed), "first"))
	rules := []string{"--rules", acmeRules}

	old.each("an edit to config and to outputs", func(t *testing.T, s stack) {
		o := s.write(source(acme.New, secret(acme.SecretPrefix+"next"), "second")).upgrades(rules...)
		assert.Contains(t, o.text, "keeps its stored config until `pulumi up`; the program gives another apiToken")
		assert.Equal(t, []string{"hidden", "parts"}, o.Outputs)
		state := s.state()
		assert.Equal(t, engine.Secret(deployed), state.Resource("explicit").Inputs["apiToken"])
		assert.Equal(t, engine.Map{
			"edition": "first", "both": id + " first",
			"parts": engine.Map{"id": acme.PrincipalPrefix + id, "edition": "first"}, "hidden": engine.Secret(acme.PrincipalPrefix + id),
		}, state.Outputs())

		assert.Empty(t, s.succeeds("up", "--skip-preview").Writes())
		assert.Equal(t, "second", s.state().Outputs()["edition"])
		assert.Equal(t, engine.Secret(acme.SecretPrefix+"next"), s.state().Resource("explicit").Inputs["apiToken"])
	})
	old.each("a token from a resource that is not created yet", func(t *testing.T, s stack) {
		next := source(acme.New, secret(deployed), "first").
			With("fresh", programs.Resource("bucket", engine.Map{"name": "fresh"})).
			With("spare", engine.Resource{Type: acme.ProviderType, Properties: engine.Map{"apiToken": secret("${fresh.id}")}})
		s.up(source(acme.Old, secret(deployed), "first").
			With("spare", engine.Resource{Type: acme.ProviderType, Properties: engine.Map{"token": secret(deployed)}}))
		s.write(next).upgrades(rules...)
		assert.NotContains(t, s.pulumi("stack", "export", "--show-secrets"), "04da6b54-80e4-46f7-96ec-b56ff0331ba9")
		assert.Equal(t, engine.Secret(deployed), s.state().Resource("spare").Inputs["token"])
		s.succeeds("destroy", "--skip-preview")
	})
	old.each("a key whose successor holds its value needs no rule", func(t *testing.T, s stack) {
		o := s.write(source(acme.New, secret(deployed), "first")).upgrades()
		assert.Equal(t, "gain the new config apiToken; lose the old config token", byName(o.Migrates)["explicit"])
		s.assertSettled()
	})
	old.each("a key that the program has lost blocks", func(t *testing.T, s stack) {
		s.write(source(acme.New, nil, "first"))
		assert.Contains(t, s.isStopped(report.Blocked).blocked()["explicit"], "gives under no other name: token")
		s.upgrades("--rules", file(t, `{version: 1, provider: {name: acme, since: 2.0.0}, config: [{drop: token}]}`))
	})
}

func TestAnInputThatTheProgramHasLostBlocks(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"data": {kind: "backed_disk", old: object{"encryption": true}}}
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old)).write(all.program(acme.New))
	assert.Contains(t, s.bare("up", "--skip-preview", "--refresh", "--run-program").Writes(), "update backed_disk data")

	advice := s.isStopped(report.Blocked).blocked()["data"]
	assert.Contains(t, advice, "the program no longer gives encryption; if that is not meant, write storageEncryption")
	require.Contains(t, advice, "`{drop: encryption, only: inputs}`")
	o := s.upgrades("--rules", file(t, `{version: 1, provider: {name: acme, since: 2.0.0}, resources: {"`+
		string(acme.Token("backed_disk"))+`": {rules: [{drop: encryption, only: inputs}]}}}`))
	assert.Contains(t, byName(o.Left)["data"], "update storageEncryption")
}

func TestAChangedIDBlocksInWhateverForm(t *testing.T) {
	t.Parallel()
	holder := func(description any) engine.Resource {
		return programs.Resource("widget", engine.Map{"name": "holder", "description": description})
	}
	forms := map[string]any{
		"beside the same text": `{"sid":"read-${principal.objectId}","resource":"${principal.id}"}`,
		"with another ID":      "${principal.id},${second.id}",
		"encoded":              engine.Map{"fn::toBase64": "${principal.id}"},
	}
	source := func(release acme.Release) engine.Program {
		p := programs.Principal(release).With("second", programs.Resource("service_principal", engine.Map{"name": "second"}))
		for name, description := range forms {
			p = p.With(name, holder(description)).WithInput(name, "name", name)
		}
		return p.With("edited", holder(string(release)))
	}
	s := deploy(t, source(acme.Old)).write(source(acme.New))
	o := s.isStopped(report.Blocked)
	for name := range forms {
		assert.Contains(t, o.blocked()[name], "would be updated: description is given the ID of", name)
	}
	assert.Equal(t, map[string]string{"edited": "update description"}, byName(o.Left))
}

func TestACopyThatAwaitsDeletionIsShown(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Bucket, programs.Widget)
	s := deploy(t, source(acme.Old)).write(source(acme.New)).edit(func(state *engine.State) {
		doomed := *named(state, "bucket")
		doomed.ID, doomed.Delete = "earlier", true
		state.Deployment.Resources = append(state.Deployment.Resources, doomed)
	})
	assert.Contains(t, s.bare("preview").Changes()["bucket"], "delete")
	assert.Contains(t, s.isStopped(report.Blocked).blocked()["bucket"], "an earlier update began that")
}

func TestNoVariableTurnsMigratingOff(t *testing.T) {
	t.Parallel()
	old := deploy(t, programs.Principal(acme.Old)).write(programs.Principal(acme.New))
	old.each("ours is refused", func(t *testing.T, s stack) {
		s.Env = append(s.Env, "STATESHIM_DISABLE=MIGRATE")
		output, err := s.Tool(stateshim, "upgrade", "--yes").CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), "STATESHIM_DISABLE turns off migrating")
	})
	old.each("Pulumi's is ignored", func(t *testing.T, s stack) {
		s.Env = append(s.Env, "PULUMI_DISABLE_PROVIDER_PREVIEW=true")
		s.upgrades("--no-read")
		assert.EqualValues(t, acme.PrincipalPrefix+acme.UUID("deployer"), s.state().Resource("principal").ID)
	})
}

func TestSecretConfigIsInNoReport(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"planned": {kind: "tenant"}, "quoted": {kind: "strict_tenant"}}
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old)).write(all.program(acme.New))
	s.pulumi("config", "set", "--secret", "acme:apiToken", acme.SecretPrefix+"account")
	assert.NotContains(t, s.bare("preview").Output, acme.SecretPrefix)

	rules := filepath.Join(t.TempDir(), "rules.yaml")
	o := s.upgrade("--dry-run", "--no-read")
	assert.Contains(t, o.blocked()["quoted"], "[secret]")
	assert.Contains(t, o.blocked()["planned"], "would be replaced")
	comment, _ := s.Tool(stateshim, "upgrade", "--dry-run", "--no-read", "--markdown", "--save-rules", rules).CombinedOutput()
	saved, _ := os.ReadFile(rules) // there may be none
	assert.Contains(t, string(comment), "[secret]")
	assert.NotContains(t, string(comment)+string(saved), acme.SecretPrefix)
}

func TestARenamedOutputStaysSecretInARefresh(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.APIKey(acme.Old))
	s.write(programs.APIKey(acme.New).WithOption("additionalSecretOutputs", []string{"accessToken"})).upgrades()
	assert.Contains(t, s.state().Resource("key").AdditionalSecretOutputs, resource.PropertyKey("accessToken"))
	s.drift("api_key", "ci", "token", acme.SecretPrefix+"rotated")
	s.succeeds("refresh", "--skip-preview")
	s.assertNothingInPlainText()
}
