package mv

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

const secret = "hunter2-in-state"

// shop is a bucket with a secret, and a dependent.
func shop(bucket, reader string) engine.Program {
	return engine.Program{Release: acme.Old, Resources: engine.Resources{
		bucket: programs.Resource("bucket", engine.Map{"name": "logs", "description": engine.Map{"fn::secret": secret}}),
		reader: programs.Resource("bucket", engine.Map{"name": "reader", "description": "${" + bucket + ".id}"}),
	}}
}

// site is a bucket and its child, inside a component if one is named.
func site(component string) pulumi.RunFunc {
	return func(ctx *pulumi.Context) error {
		var parent pulumi.Resource
		if component != "" {
			parent = &pulumi.ResourceState{}
			if err := ctx.RegisterComponentResource("my:index:Site", component, parent); err != nil {
				return err
			}
		}
		for _, name := range []string{"assets", "thumbnails"} {
			bucket := &pulumi.CustomResourceState{}
			err := ctx.RegisterResource(string(acme.Token("bucket")), name, pulumi.Map{"name": pulumi.String(name)},
				bucket, pulumi.Version(string(acme.Old)), pulumi.Parent(parent))
			if err != nil {
				return err
			}
			parent = bucket
		}
		return nil
	}
}

func TestCase26ResourcesMoveIntoAComponent(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	automated, err := s.Automate(t.Context())
	require.NoError(t, err)
	automated.Workspace().SetProgram(site(""))
	_, err = automated.Up(t.Context())
	require.NoError(t, err)

	automated.Workspace().SetProgram(site("site"))
	preview, err := automated.Preview(t.Context())
	require.NoError(t, err)
	require.Equal(t, 2, preview.ChangeSummary[apitype.OpDelete], "without mv")

	s.mv("assets", "--parent", "site", "--create-parent", "my:index:Site")
	preview, err = automated.Preview(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[apitype.OpType]int{apitype.OpSame: 4}, preview.ChangeSummary)
}

func TestRenamedProviderAndUndo(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.run("up", shop("logs", "reader").WithProvider("east"))
	before := s.state()

	backups := filepath.Join(t.TempDir(), "it's $HOME")
	require.NoError(t, os.Mkdir(backups, 0o700))
	var result struct{ Backup, Undo string }
	require.NoError(t, json.Unmarshal([]byte(s.mv("east", "west", "--json", "--backup-dir", backups)), &result))
	assert.NotRegexp(t, "to (create|delete|replace|update)", s.run("preview", shop("logs", "reader").WithProvider("west")).Output)

	info, err := os.Stat(result.Backup)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	backup, err := os.ReadFile(result.Backup)
	require.NoError(t, err)
	assert.NotContains(t, string(backup), secret)
	leaks, err := s.StateFilesWith(secret)
	require.NoError(t, err)
	assert.Empty(t, leaks)
	assert.Equal(t, engine.Secret(secret), s.state().Resource("logs").Outputs["description"])

	_, stderr, err := s.exec("sh", "-c", result.Undo)
	require.NoError(t, err, stderr)
	assert.Equal(t, before.Deployment.Resources, s.state().Deployment.Resources)
}

func TestEqualsPulumiStateRename(t *testing.T) {
	t.Parallel()
	s, p := newStack(t), shop("logs", "reader")
	s.run("up", p)
	clone, err := s.Clone()
	require.NoError(t, err)
	output, err := clone.Command("state", "rename", p.URN("logs"), "audit", "--yes").CombinedOutput()
	require.NoError(t, err, "%s", output)

	s.mv("logs", "audit")
	theirs, ours := stack{clone, t}.state().Deployment.Resources, s.state().Deployment.Resources
	// Pulumi also drops a dependent's empty lists of property dependencies, which mean nothing.
	for _, r := range slices.Concat(theirs, ours) {
		maps.DeleteFunc(r.PropertyDependencies, func(_ resource.PropertyKey, urns []resource.URN) bool { return len(urns) == 0 })
	}
	assert.Equal(t, theirs, ours)
}

func TestSuggestedMovesAndAliasesLeaveNothingToDo(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.run("up", shop("logs", "reader").WithProvider("east"))
	renamed := shop("audit", "auditor").WithProvider("west").WithOption("parent", "${audit}", "auditor")
	require.NoError(t, s.Write(renamed))
	file := filepath.Join(t.TempDir(), "moves.yaml")
	require.NoError(t, os.WriteFile(file, []byte(s.mv("--suggest")), 0o600))

	var aliases []struct{ URN, Code string }
	require.NoError(t, json.Unmarshal([]byte(s.mv("--file", file, "--aliases", "yaml", "--json")), &aliases))
	require.Len(t, aliases, 3)
	aliased := renamed
	for _, a := range aliases {
		aliased = aliased.WithOption("aliases", json.RawMessage(strings.TrimPrefix(a.Code, "aliases: ")), a.URN[strings.LastIndex(a.URN, ":")+1:])
	}
	assert.Empty(t, s.run("preview", aliased).Changes())

	assert.Contains(t, s.mv("--file", file), "3 to move")
	assert.Empty(t, s.run("preview", renamed).Changes())
	assert.Contains(t, s.mv("--file", file), "Nothing to move")
}

func TestAStackThatChangedMeanwhileIsLeftAlone(t *testing.T) {
	t.Parallel()
	s, p := newStack(t), shop("logs", "reader")
	s.run("up", p)

	// This pulumi lets a colleague rename a resource just after the first export.
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n%[1]q \"$@\" || exit\nif mkdir once 2>/dev/null; then %[1]q state rename %[2]q theirs --yes >&2; fi\n",
		s.Command().Path, p.URN("reader"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pulumi"), []byte(script), 0o700))
	s.Env = append(s.Env, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))

	_, stderr, err := s.exec(stateshim, "mv", "logs", "audit", "--stack", "dev", "--yes")
	require.Error(t, err)
	assert.Contains(t, stderr, "the stack changed")
	state := s.state()
	assert.NotEmpty(t, state.Resource("theirs").URN)
	assert.NotEmpty(t, state.Resource("logs").URN)
}

func TestAReferenceInsideASecretFollows(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.run("up", shop("logs", "reader"))
	state, old := s.state(), shop("logs", "reader").URN("logs")
	reference := engine.Map{resource.SigKey: resource.ResourceReferenceSig, "urn": old, "id": "logs"}
	text, err := json.Marshal(reference)
	require.NoError(t, err)
	state.Deployment.Resources[0].Outputs = engine.Map{"bucket": engine.Map{resource.SigKey: resource.SecretSig, "plaintext": string(text)}}
	require.NoError(t, s.Import(state))

	s.mv("logs", "audit")
	moved := fmt.Sprint(s.state().Outputs()["bucket"])
	assert.Contains(t, moved, shop("audit", "reader").URN("audit"))
	leaks, err := s.StateFilesWith(secret)
	require.NoError(t, err)
	assert.Empty(t, leaks)
}
