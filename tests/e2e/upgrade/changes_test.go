package upgrade

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func named(state *engine.State, name string) *apitype.ResourceV3 {
	all := state.Deployment.Resources
	return &all[slices.IndexFunc(all, func(r apitype.ResourceV3) bool { return r.URN.Name() == name })]
}

func TestRealChangesAreLeft(t *testing.T) {
	t.Parallel()
	source := func(release acme.Release) engine.Program {
		return programs.Join(programs.Domain, programs.Principal, programs.Widget, programs.Bucket)(release).And(engine.Program{
			Outputs: engine.Map{"id": "${principal.id}", "about": "${widget.description}", "later": "kept", "gone": "kept"},
		}).WithInput("widget", "description", "first")
	}
	for _, cli := range []engine.CLI{engine.Current, engine.Oldest} {
		t.Run(string(cli), func(t *testing.T) {
			t.Parallel()
			next := source(acme.New).WithInput("widget", "description", "second").WithInput("principal", "description", "edited").
				With("fresh", programs.Resource("custom_domain", engine.Map{"name": "new.test"})).
				With("proof", programs.Resource("dns_record", engine.Map{
					"name": "new", "value": "${fresh.verifications[0].methods[0].record}",
				}))
			next.Outputs["later"] = "${fresh.id}"
			delete(next.Outputs, "gone")
			s := newStack(t, cli, acme.Plugin{}).up(source(acme.Old)).write(next)

			o := s.upgrades()
			assert.Empty(t, o.Calls)
			assert.Equal(t, map[string]string{
				"widget": "update description", "principal": "update description", "fresh": "create", "proof": "create",
			}, byName(o.Left))
			id := acme.PrincipalPrefix + acme.UUID("deployer")
			assert.Equal(t, engine.Map{"id": id, "stage": "new", "about": "first", "later": "kept", "gone": "kept"}, s.state().Outputs())

			assert.ElementsMatch(t, []string{
				"update widget dial", "update service_principal " + acme.UUID("deployer"),
				"create custom_domain new.test", "create dns_record new",
			}, s.succeeds("up", "--skip-preview").Writes())
			s.assertSettled()
		})
	}
}

func TestReplacementsAndDeletesBlock(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Domain, programs.Bucket, programs.Gateway)
	next, rules := source(acme.New), []string{"--rules", acmeRules}
	old := deploy(t, source(acme.Old)).write(next)

	staysPending := func(t *testing.T, s stack, cause, operation string) {
		t.Helper()
		assert.Contains(t, s.isStopped(report.Blocked, rules...).blocked()["bucket"], cause)
		s.upgrades(append(rules, "--allow", "bucket")...)
		changes := s.succeeds("preview").Changes()
		require.Len(t, changes, 1)
		assert.Contains(t, changes["bucket"], operation)
	}
	old.each("an input", func(t *testing.T, s stack) {
		staysPending(t, s.write(next.WithInput("bucket", "name", "other")),
			"Your program changed name.", "replace")
	})
	old.each("a taint", func(t *testing.T, s stack) {
		s.pulumi("state", "taint", next.URN("bucket"), "--yes")
		staysPending(t, s, "it is tainted", "replace")
	})
	old.each("a trigger", func(t *testing.T, s stack) {
		s.up(source(acme.Old).WithOption("replacementTrigger", "a", "bucket"))
		staysPending(t, s.write(next.WithOption("replacementTrigger", "b", "bucket")), "trigger", "replace")
	})
	old.each("a delete", func(t *testing.T, s stack) {
		staysPending(t, s.write(programs.Join(programs.Domain, programs.Gateway)(acme.New)), "would be deleted", "delete")
	})
	old.each("a dependent is listed under its cause", func(t *testing.T, s stack) {
		replacing := next.WithInput("bucket", "name", "${network.id}")
		s.up(source(acme.Old).WithInput("bucket", "name", "${network.id}"))
		o := s.write(replacing.WithInput("network", "name", "other")).isStopped(report.Blocked, rules...)
		require.Len(t, o.Blocked, 1)
		assert.Contains(t, o.text, `Blocked only because of it: Bucket "bucket"`)
	})
	old.each("a failed update keeps its retry", func(t *testing.T, s stack) {
		s.edit(func(state *engine.State) { named(state, "domain").InitErrors = []string{"timed out"} })
		assert.Equal(t, map[string]string{"domain": "retry the update that failed"}, byName(s.upgrades(rules...).Left))
		assert.Equal(t, []string{"update custom_domain shop.test"}, s.succeeds("up", "--skip-preview").Writes())
	})
	old.each("a move", func(t *testing.T, s stack) {
		renamed := programs.Join(programs.Domain, programs.Gateway)(acme.New).With("files", next.Resources["bucket"])
		s.write(renamed).upgrades(append(rules, "--moves", file(t, "version: 1\nmoves:\n  - {from: bucket, to: files}\n"))...)
		s.assertSettled()
	})
}

func TestConfigOfAnExplicitProvider(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Configured(acme.Old).And(programs.Widget(acme.Old)))
	s.write(programs.Configured(acme.New).And(programs.Widget(acme.New)))
	s.each("an old name in the program blocks", func(t *testing.T, s stack) {
		assert.Contains(t, s.isStopped(report.Blocked, "--rules", acmeRules).blocked()["assumed"], "token")
	})
	s.each("a replacement cannot be allowed", func(t *testing.T, s stack) {
		p := programs.Configured(acme.New).WithInput("assumed", "assumeRole", engine.Map{"roleArn": "another"})
		p.Resources["assumed"].Properties["apiToken"] = p.Resources["assumed"].Properties["token"]
		delete(p.Resources["assumed"].Properties, "token")
		s.write(p.And(programs.Widget(acme.New)))
		o := s.isStopped(report.Blocked, "--rules", acmeRules, "--allow", "assumed", "--allow", "logs")
		assert.Contains(t, o.blocked()["assumed"], "cannot be allowed")
		assert.Contains(t, o.text, `Blocked only because of it: Bucket "logs"`)
	})
}

func TestOldNamesInTheProgram(t *testing.T) {
	t.Parallel()
	source, rules := programs.Join(programs.Volume, programs.APIKey), []string{"--rules", acmeRules}
	next := source(acme.New).WithOption("additionalSecretOutputs", []string{"accessToken"}, "key")
	old := deploy(t, source(acme.Old))

	old.each("only the old name in additionalSecretOutputs blocks", func(t *testing.T, s stack) {
		o := s.write(source(acme.New)).isStopped(report.Blocked, rules...)
		assert.Contains(t, o.blocked()["key"], "has token in additionalSecretOutputs, and that value is now in accessToken")
	})
	old.each("with neither name the value stays secret", func(t *testing.T, s stack) {
		s.write(next.WithOption("additionalSecretOutputs", []string{}, "key")).upgrades(rules...)
		assert.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), s.state().Resource("key").Outputs["accessToken"])
	})
	old.each("options", func(t *testing.T, s stack) {
		s.write(next.WithOption("replaceOnChanges", []string{"zone"}, "volume").WithOption("ignoreChanges", []string{"note"}, "volume"))
		o := s.upgrades(rules...)
		assert.Contains(t, o.text, "ignoreChanges has note; write comment")
		assert.Contains(t, o.text, "replaceOnChanges has zone; write location")
		s.assertSettled()
	})
	old.each("an input that only ignoreChanges keeps", func(t *testing.T, s stack) {
		s.write(next.With("volume", programs.Resource("volume", engine.Map{"name": "data", "comment": "nightly"})).
			WithOption("ignoreChanges", []string{"zone"}, "volume"))
		assert.Contains(t, s.isStopped(report.Blocked, rules...).blocked()["volume"], "ignoreChanges has zone; write location")
	})
}
