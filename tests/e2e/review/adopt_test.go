package review

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// unsplit has a shelf with versioning, a deployment with a stage, and a site. Their names differ with the stack.
func unsplit() engine.Program {
	return engine.Program{Release: acme.Old, Resources: engine.Resources{
		"logs":    programs.Resource("shelf", object{"name": "logs-${pulumi.stack}", "versioning": "on"}),
		"api":     programs.Resource("dns_record", object{"name": "api-${pulumi.stack}", "value": "here"}),
		"release": programs.Resource("deployment", object{"name": "v1-${pulumi.stack}", "api": "${api.id}", "stageName": "live"}),
		"site":    programs.Resource("site", object{"name": "www-${pulumi.stack}", "index": "home", "rule": "open"}),
	}}
}

func split() engine.Program {
	return engine.Program{Release: acme.New, Resources: engine.Resources{
		"logs":       programs.Resource("shelf", object{"name": "logs-${pulumi.stack}"}),
		"versioning": programs.Resource("shelf_versioning", object{"shelf": "${logs.id}", "status": "on"}),
		"api":        unsplit().Resources["api"],
		"release":    programs.Resource("deployment", object{"name": "v1-${pulumi.stack}", "api": "${api.id}"}),
		"live": programs.Resource("stage", object{
			"api": "${api.id}", "stageName": "live", "deployment": "${release.id}", "password": secret("password"),
		}),
		"page":   programs.Resource("site_page", object{"site": "www-${pulumi.stack}", "index": "home"}),
		"policy": programs.Resource("site_policy", object{"site": "www-${pulumi.stack}", "rule": "open"}),
	}}.WithOption("additionalSecretOutputs", []string{"url"}, "live")
}

const (
	adoptVersioning = "{adopt: versioning, id: '{shelf}'}"
	adoptStage      = "{adopt: live, id: '{api}/{stageName}'}"
	adoptSite       = "{adopt: 'page|policy', regex: true, id: '{site}'}"
	forgetSite      = "{from: site, forget: true, when: {type: 'acme:index/site:Site'}}"
)

func TestOneMoveFileSplitsTwoStacks(t *testing.T) {
	t.Parallel()
	s := deploy(t, unsplit())
	require.NoError(t, s.Command("stack", "init", "prod").Run())
	s.Up(t, "--stack", "prod")
	s.write(split())
	file := moveFile(t, adoptVersioning, adoptStage, adoptSite, forgetSite)

	o := s.upgrade(report.Upgraded, "--all", "--moves", file)

	assert.Equal(t, report.KindAdopt, named(t, o.Migrates, "live").Kind)
	assert.Equal(t, report.KindForget, named(t, o.Migrates, "site").Kind)
	assert.Empty(t, o.Left)
	s.Succeeds(t, "preview", "--expect-no-changes")
	s.Succeeds(t, "preview", "--expect-no-changes", "--stack", "prod")
	assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
	s.each("again", func(_ *testing.T, s stack) { s.upgrade(report.Current, "--moves", file) })
	s.each("refresh", func(t *testing.T, s stack) {
		s.Succeeds(t, "refresh", "--skip-preview")
		assert.Empty(t, s.pending())
		assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
	})
	s.each("destroy", func(t *testing.T, s stack) {
		writes := s.Succeeds(t, "destroy", "--skip-preview", "--parallel", "1").Writes()
		assert.ElementsMatch(t, []string{
			"delete shelf logs-dev", "delete shelf_versioning logs-dev", "delete dns_record api-dev", "delete deployment v1-dev",
			"delete stage api-dev/live", "delete site_page www-dev", "delete site_policy www-dev",
		}, writes)
		assert.Contains(t, s.MustClone(t).Objects(t), "stage api-prod/live")
	})
}

func TestSplitsAreFound(t *testing.T) {
	t.Parallel()
	s := deploy(t, unsplit()).write(split())
	control := s.pending()
	require.Equal(t, "create", control["live"])
	require.Equal(t, "delete", control["site"])

	s.each("the saved file works", func(t *testing.T, s stack) {
		file := filepath.Join(t.TempDir(), "moves.yaml")
		o := s.upgrade(report.Blocked, "--save-moves", file)
		for _, name := range []string{"versioning", "live", "page", "policy"} {
			assert.Equal(t, report.KindExists, o.blocker(t, name).Kind)
		}
		assert.Equal(t, report.KindSplit, o.blocker(t, "site").Kind)
		saved, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Contains(t, string(saved), "id: '{api}/{stageName}'")
		assert.NotContains(t, string(saved), "dev", "it must serve every stack")

		s.upgrade(report.Upgraded, "--moves", file)
		assert.Empty(t, s.pending())
	})
	s.each("a create with no object is left", func(t *testing.T, s stack) {
		require.NoError(t, s.Cloud.Delete("shelf_versioning", "logs-dev"))
		o := s.upgrade(report.Upgraded, "--moves", moveFile(t, adoptStage, adoptSite, forgetSite))
		assert.Equal(t, report.KindCreate, named(t, o.Left, "versioning").Kind)
	})
	s.each("a difference stays pending", func(t *testing.T, s stack) {
		s.write(split().WithInput("versioning", "status", "off").WithInput("live", "password", secret("other")))
		o := s.upgrade(report.Upgraded, "--moves", moveFile(t, adoptVersioning, adoptStage, adoptSite, forgetSite))
		assert.Equal(t, report.KindUpdate, named(t, o.Left, "versioning").Kind)
		assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
		assert.ElementsMatch(t, []string{"update shelf_versioning logs-dev", "update stage api-dev/live"}, s.Up(t).Writes())
	})
	s.each("an adoption that cannot be made blocks", func(t *testing.T, s stack) {
		s.write(split().WithInput("live", "zone", "south").
			With("twin", programs.Resource("shelf", object{"name": "logs-dev"})).
			With("hidden", programs.Resource("stage", object{"api": "a", "stageName": secret("name"), "deployment": "d"})).
			With("fresh", programs.Resource("bucket", object{"name": "fresh"})).
			With("later", engine.Resource{Type: acme.ProviderType, Properties: object{"apiToken": "${fresh.id}"}}).
			WithOption("provider", "${later}", "page"))
		o := s.upgrade(report.Blocked, "--moves", moveFile(t,
			"{adopt: versioning, id: 'old-{shelf}'}", "{adopt: twin, id: '{name}'}", "{adopt: hidden, id: '{stageName}'}",
			adoptStage, adoptSite, forgetSite))
		for name, why := range map[string]string{
			"versioning": `there is no object "old-logs-dev"`,
			"twin":       `Shelf "logs" manages the object`,
			"live":       "would be replaced, since it differs in zone",
			"hidden":     "needs the input stageName",
			"page":       `the config of its provider "later" is not known`,
		} {
			assert.Contains(t, o.blocker(t, name).What, why)
		}
	})
}

// A plain preview does not know the ID of a new resource, even if that names an object that another one manages.
func TestCreateOfAManagedObjectIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	variable := programs.Resource("variable", object{"name": "colour", "value": "red"})
	p := engine.Program{Release: acme.Old}.With("first", variable).
		With("record", programs.Resource("dns_record", object{"name": "www", "value": "${first.id}"}))
	s := deploy(t, p)
	p.Release = acme.New
	s.write(p.With("second", variable).WithInput("record", "value", "${second.id}"))

	s.upgrade(report.Upgraded)

	assert.Equal(t, changes{"second": "create", "record": "update"}, s.pending())
}
