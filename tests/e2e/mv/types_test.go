package mv

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// mail is a tenant's mail settings, and a dependent that another ID would replace.
func mail(release acme.Release) engine.Program {
	kind := map[acme.Release]string{acme.Old: "email", acme.New: "email_provider"}[release]
	return engine.Program{Release: release, Resources: engine.Resources{
		"mail":   programs.Resource(kind, engine.Map{"sender": "ann@a.test"}),
		"outbox": programs.Resource("bucket", engine.Map{"name": "${mail.id}"}),
	}}
}

func TestATypeIsRenamedWithNoAlias(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, old stack) {
		old.up(mail(acme.Old)).write(mail(acme.New))
		objects := old.objects()
		survives := func(s stack) {
			s.t.Helper()
			assert.Equal(s.t, objects, s.objects())
			assert.Equal(s.t, acme.Token("email_provider"), s.state().Resource("mail").Type)
			s.assertSettled()
		}
		suggested := old.mv("--suggest")

		old.each("the bare provider loses the object", func(t *testing.T, s stack) {
			s.succeeds("up", "--skip-preview")
			assert.NotContains(t, s.objects(), "email_provider mail")
		})
		old.each("mv", func(t *testing.T, s stack) {
			s.mv("--file", s.file(suggested))
			assert.Empty(t, s.succeeds("up").Writes())
			survives(s)
		})
		old.each("run", func(t *testing.T, s stack) {
			assert.Empty(t, s.through("--moves", s.file(suggested)).succeeds("up").Writes())
			survives(s)
		})
		old.each("upgrade prints the move that unblocks it", func(t *testing.T, s stack) {
			blocked := s.upgrade()
			require.True(t, blocked.Failed)
			assert.Contains(t, blocked.Output, `Email "mail" would be deleted, and looks renamed to EmailProvider "mail"`)
			assert.Contains(t, blocked.Output, `Blocked only because of it: Bucket "outbox"`)
			assert.NotContains(t, blocked.Output, "Left for")
			printed := regexp.MustCompile(`(?m)^ +(moves:|- \{.*)\n`).FindAllString(blocked.Output, -1)
			s.upgrades("--moves", s.file("    version: 1\n"+strings.Join(printed, "")))
			survives(s)
		})
	})
}

func charts(token tokens.Type) engine.Program {
	return engine.Program{Release: acme.Old, Resources: engine.Resources{
		"certs": {Type: token, Properties: engine.Map{"namespace": "sys"}},
		"mesh":  {Type: token, Properties: engine.Map{"namespace": "net"}},
	}}
}

func TestChildrenGainTheNameOfTheirComponent(t *testing.T) {
	const moves = `
version: 1
moves:
  - {from: '.*', regex: true, type: 'helm:v4:Chart', when: {type: 'helm:v3:Chart'}}
  - {from: '.*', regex: true, to: '{parent}:$0', when: {parent: '.*', parentType: 'helm:v3:Chart'}}
`
	onBothCLIs(t, func(t *testing.T, old stack) {
		old.installCharts().up(charts(chartV3)).write(charts(chartV4))
		moved := func(s stack) {
			s.t.Helper()
			state := s.state()
			assert.Equal(s.t, resource.ID("dev-sys"), state.Resource("certs:sys/hook").ID)
			assert.Equal(s.t, resource.ID("dev-net"), state.Resource("mesh:net/hook").ID)
			s.assertSettled()
		}
		assert.Equal(t, map[string]string{
			"sys/hook": "delete", "net/hook": "delete", "certs:sys/hook": "create", "mesh:net/hook": "create",
		}, old.succeeds("preview").Changes(), "with no moves")

		old.each("mv", func(t *testing.T, s stack) {
			s.installCharts().mv("--file", s.file(moves))
			moved(s)
			assert.Contains(t, s.mv("--file", s.file(moves)), "Nothing to move")
		})
		old.each("run", func(t *testing.T, s stack) {
			assert.Empty(t, s.installCharts().through("--moves", s.file(moves)).succeeds("up").Calls)
			moved(s)
		})
		old.each("upgrade", func(_ *testing.T, s stack) {
			s.installCharts().upgrades("--moves", s.file(moves))
			moved(s)
		})
		old.each("suggested", func(_ *testing.T, s stack) {
			s.installCharts().mv("--file", s.file(s.mv("--suggest")))
			moved(s)
		})
	})
}

// odd needs quoting in YAML, and has what a template or a pattern would read.
const odd = "a: '#{parent}$1"

func TestOneStacksSuggestionsAndAliasesServeAnother(t *testing.T) {
	bucket := func(name string) engine.Resource { return programs.Resource("bucket", engine.Map{"name": name}) }
	common := engine.Program{Release: acme.Old}.With("net", programs.Resource("network", engine.Map{"name": "net"})).
		With("home", bucket("home"))
	before := common.With(odd, bucket("logs")).With("cache", bucket("cache")).With("web", bucket("web")).
		With("webhook", bucket("hook")).With("reader", programs.Resource("bucket", engine.Map{"name": "r-${web.id}"})).
		WithOption("parent", "${net}", "cache").WithOption("parent", "${web}", "webhook").WithOption("protect", true)
	after := common.With("logs", bucket("logs")).With("store", bucket("cache")).With("site", bucket("web")).
		With("webhook", bucket("hook")).With("reader", programs.Resource("bucket", engine.Map{"name": "r-${site.id}"})).
		WithOption("parent", "${home}", "store").WithOption("parent", "${site}", "webhook").WithOption("protect", true)

	onBothCLIs(t, func(t *testing.T, s stack) {
		s.up(before)
		output, err := s.Command("stack", "init", "prod").CombinedOutput()
		require.NoError(t, err, "%s", output)
		other := *s.Stack
		other.Env = []string{"PULUMI_STACK=prod", acme.CloudVariable + "=" + t.TempDir()}
		prod := stack{&other, t}.up(before)

		require.True(t, s.write(after).pulumi("preview").Failed, "protected resources would be deleted")
		suggested := s.mv("--suggest")
		assert.NotContains(t, suggested, "dev")
		file := s.file(suggested)

		var aliases []struct {
			URN  resource.URN
			Code string
		}
		require.NoError(t, json.Unmarshal([]byte(s.mv("--file", file, "--aliases", "yaml", "--json")), &aliases))
		aliased := after
		for _, a := range aliases {
			aliased = aliased.WithOption("aliases", json.RawMessage(strings.TrimPrefix(a.Code, "aliases: ")), a.URN.Name())
		}
		assert.Empty(t, prod.write(aliased).succeeds("preview").Changes())

		prod.write(after).mvIn("prod", "--file", file)
		prod.assertSettled()
		assert.Contains(t, prod.mvIn("prod", "--file", file), "Nothing to move")

		broken := after.WithInput("home", "name", "${nowhere.id}")
		_, stderr, err := s.write(broken).exec(stateshim, "mv", "--suggest", "--stack", "dev")
		require.Error(t, err, "any other failure of the preview is one of the command")
		assert.Contains(t, stderr, "nowhere")
	})
}

func TestATypeOfAnotherPackageBreaksRefresh(t *testing.T) {
	t.Parallel()
	s := newStack(t).up(shop("logs", "reader"))
	_, stderr, err := s.exec(stateshim, "mv", "reader", "--type", "other:index:Bucket", "--stack", "dev", "--yes")
	require.NoError(t, err, stderr)
	assert.Contains(t, stderr, "`pulumi refresh` fails on them until the next `pulumi up`")
	assert.True(t, s.pulumi("refresh").Failed)
}
