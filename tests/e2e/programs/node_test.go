//go:build node

package programs

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var (
	//go:embed testdata/acme.ts
	acmeSDK string
	//go:embed testdata/index.ts
	typeScriptProgram string
)

func newNodeStack(t *testing.T) stack {
	t.Helper()
	s := newStack(t)
	s.MustUseNode(t)
	return s
}

func typeScript(release acme.Release, index string) engine.Node {
	return engine.Node{"index.ts": index, "acme.ts": acmeSDK, "version.ts": fmt.Sprintf("export const version: string = %q;", release)}
}

func TestNodeTypeScript(t *testing.T) {
	t.Parallel()
	s := newNodeStack(t)
	require.NoError(t, s.Command("config", "set", "--secret", "password", programs.DatabasePassword).Run())
	s.up(typeScript(acme.Old, typeScriptProgram))

	s.each("is upgraded", func(t *testing.T, s stack) {
		s.write(typeScript(acme.New, typeScriptProgram))
		require.True(t, s.Try(t, "preview").Failed, "without the upgrade")

		assert.Empty(t, s.upgrade(report.Upgraded).Left)
		state := s.MustExport(t)
		assert.Equal(t, newPrincipalID, state.Resource("password").Inputs["servicePrincipalId"])
		assert.Equal(t, "portal:"+newPrincipalID, state.Outputs()["link"])
		assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
		assert.Empty(t, s.Up(t, "--expect-no-changes").Writes())
	})
	s.each("has its line in a finding", func(t *testing.T, s stack) {
		mistaken := strings.Replace(typeScriptProgram, "principal.objectId", "principal.id", 1)
		line := 1 + slices.IndexFunc(strings.Split(mistaken, "\n"), func(text string) bool { return strings.Contains(text, `"reader"`) })
		s.write(typeScript(acme.New, mistaken))

		o := s.upgrade(report.Blocked)
		require.Len(t, o.Blocked, 1)
		assert.Equal(t, report.Position{File: "index.ts", Line: line, Column: 1}, o.Blocked[0].Position)
		assert.Contains(t, report.Report{Stacks: []*report.Stack{o}}.Plan(), fmt.Sprint("index.ts:", line))
	})
	s.each("has its error in the report", func(t *testing.T, s stack) {
		s.write(typeScript(acme.New, `throw new Error("no region is set");`))
		assert.Contains(t, s.upgrade(report.Failed).Error, "no region is set")
	})
}

// withTicket has a principal, and a dynamic resource that is replaced when its subject changes. Its provider notes each
// create and delete in the cloud's ticket.log.
func withTicket(release acme.Release, subject string) engine.Node {
	return engine.Node{"index.js": fmt.Sprintf(`const pulumi = require("@pulumi/pulumi");
const note = (what) => require("fs").appendFileSync(process.env.TICKET_LOG, JSON.stringify(what) + "\n");
const provider = {
    create: async (inputs) => (note("create"), { id: "t1", outs: inputs }),
    diff: async (id, olds, news) => ({ changes: olds.subject !== news.subject, replaces: olds.subject !== news.subject ? ["subject"] : [] }),
    delete: async () => note("delete"),
};
const principal = new pulumi.CustomResource(%q, "principal", { name: "deployer", objectId: undefined }, { version: %q });
new pulumi.dynamic.Resource(provider, "ticket", { subject: %s });
`, acme.Token("service_principal"), release, subject)}
}

func TestNodeDynamicResource(t *testing.T) {
	t.Parallel()
	s := newNodeStack(t)
	logTickets := func(s stack) stack {
		s.Env = append(s.Env, "TICKET_LOG="+s.Cloud.Dir+"/ticket.log")
		return s
	}
	created := logTickets(s).write(withTicket(acme.Old, "principal.objectId")).Through("--protect").Up(t)
	require.Len(t, created.Logs["ticket.log"], 1)

	s.each("does not stop a protected update", func(t *testing.T, s stack) {
		assert.Empty(t, logTickets(s).Through("--protect").Up(t, "--expect-no-changes").Logs["ticket.log"])
	})
	s.each("is protected", func(t *testing.T, s stack) {
		logTickets(s).write(withTicket(acme.Old, `"another"`))
		refused := s.Through("--protect").Fails(t, "up", "--skip-preview")
		assert.Contains(t, refused.Output, "--protect stopped the run")
		assert.Contains(t, refused.Output, `"ticket" would be replaced`)
		assert.Empty(t, refused.Logs["ticket.log"])
		assert.Len(t, s.Up(t).Logs["ticket.log"], 2, "without protection")
	})
	s.each("does not stop an upgrade", func(t *testing.T, s stack) {
		assert.Empty(t, logTickets(s).write(withTicket(acme.New, "principal.objectId")).upgrade(report.Upgraded).Left)
		assert.Empty(t, s.Up(t, "--expect-no-changes").Logs["ticket.log"])
	})
	s.each("blocks an upgrade that would replace it", func(t *testing.T, s stack) {
		o := logTickets(s).write(withTicket(acme.New, "principal.id")).upgrade(report.Blocked)
		require.Len(t, o.Blocked, 1)
		assert.Equal(t, "ticket", o.Blocked[0].URN.Name())
	})
}

func TestNodeAutomation(t *testing.T) {
	t.Parallel()
	s := newNodeStack(t).write(engine.Files{"inline.js": fmt.Sprintf(`const pulumi = require("@pulumi/pulumi");
const [operation, version] = process.argv.slice(2);
const program = async () => ({ id: new pulumi.CustomResource(%q, "principal", { name: "deployer" }, { version }).id });
pulumi.automation.LocalWorkspace.selectStack({ projectName: "shop", stackName: "dev", program })
    .then((stack) => stack[operation]())
    .then((result) => require("fs").writeFileSync(operation + ".json", JSON.stringify(result.changeSummary ?? {})));
`, acme.Token("service_principal"))})
	deployed := s.MustObserve(t, s.Tool("node", "inline.js", "up", string(acme.Old)))
	require.False(t, deployed.Failed, deployed.Output)

	s.upgrade(report.Upgraded, "--", "node", "inline.js", "preview", string(acme.New))
	assert.Equal(t, newPrincipalID, s.MustExport(t).Outputs()["id"])
	assert.FileExists(t, s.Command().Dir+"/preview.json", "the program's own preview has succeeded")
}
