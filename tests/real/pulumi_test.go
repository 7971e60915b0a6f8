package real

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// bridgeVersion is the one that the Makefile stamps.
const bridgeVersion = "1.0.0"

// A stack has a project, a home and a backend of its own.
type stack struct {
	t   *testing.T
	dir string
}

func newStack(t *testing.T) stack {
	t.Helper()
	s := stack{t, t.TempDir()}
	plugin := s.path("home", "plugins", "resource-terraform-provider-v"+bridgeVersion, "pulumi-resource-terraform-provider")
	write(t, plugin, "#!/bin/sh\nexec '"+bin("real", "dynamic")+"' \"$@\"\n")
	write(t, s.path("project", "Pulumi.yaml"), "{name: shop, runtime: yaml}")
	require.NoError(t, os.Mkdir(s.path("backend"), 0o700))
	s.pulumi("stack", "init", "dev")
	return s
}

func (s stack) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

// command has Pulumi's default settings, but for those that keep it offline.
func (s stack) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.path("project")
	cmd.Env = slices.Concat(offline, []string{
		"PATH=" + bin() + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + s.path("home"),
		"PULUMI_HOME=" + s.path("home"),
		"PULUMI_BACKEND_URL=file://" + s.path("backend"),
		"PULUMI_CONFIG_PASSPHRASE=test",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_REGISTRY_RESOLVE=true",
	})
	return cmd
}

func (s stack) pulumi(args ...string) []byte {
	s.t.Helper()
	return succeeds(s.t, s.command(bin("pulumi"), append(args, "--non-interactive")...))
}

func (s stack) stateshim(args ...string) *exec.Cmd {
	return s.command(cmp.Or(*stateshimFlag, bin("tools", "stateshim")), args...)
}

// become writes a project, with the package that `pulumi package add` would declare.
func (s stack) become(p project) {
	s.t.Helper()
	installProvider(s.t, s.path("home", "dynamic_tf_plugins"), p.version)
	parameter := asJSON(s.t, object{
		"remote":   object{"url": "registry.opentofu.org/hashicorp/aws", "version": p.version},
		"includes": p.upstreamTypes(),
	})
	write(s.t, s.path("project", "sdks", "aws", "aws.yaml"), asJSON(s.t, object{
		"packageDeclarationVersion": 1, "name": "terraform-provider", "version": bridgeVersion,
		"parameterization": object{
			"name": "aws", "version": p.version, "value": base64.StdEncoding.EncodeToString([]byte(parameter)),
		},
	}))

	program, config := patched(p.program, object{"name": "shop", "runtime": "yaml"}), object{}
	for name, d := range p.declarations() {
		program = patched(program, object{"resources": object{name: object{"properties": d.properties}}})
	}
	for key, value := range p.config {
		config["aws:"+key] = object{"value": value}
	}
	write(s.t, s.path("project", "Pulumi.yaml"), asJSON(s.t, patched(program, object{"config": config})))
}

// resources are those in the cloud, by name, with their secrets decrypted.
func (s stack) resources() map[string]apitype.ResourceV3 {
	s.t.Helper()
	var state struct{ Deployment apitype.DeploymentV3 }
	require.NoError(s.t, json.Unmarshal(s.pulumi("stack", "export", "--show-secrets"), &state))
	byName := map[string]apitype.ResourceV3{}
	for _, r := range state.Deployment.Resources {
		if r.Custom && !providers.IsProviderType(r.Type) {
			byName[r.URN.Name()] = r
		}
	}
	return byName
}

func (s stack) outputs() (outputs object) {
	s.t.Helper()
	require.NoError(s.t, json.Unmarshal(s.pulumi("stack", "output", "--json", "--show-secrets"), &outputs))
	return outputs
}

// changes runs a preview, and gives each resource that it would change its operation.
func (s stack) changes(cmd *exec.Cmd) (changes map[string]string, err error) {
	s.t.Helper()
	text, err := cmd.Output()
	digest, parseErr := pulumicli.ParseDigest(text)
	require.NoError(s.t, parseErr, "%s", text)
	changes = map[string]string{}
	for _, step := range digest.Steps {
		if step.Op == apitype.OpCreate || step.Op != apitype.OpSame && step.Op != apitype.OpRefresh && step.OldState.Custom {
			changes[step.URN.Name()] = string(step.Op)
			s.t.Logf("%s: %s %v", step.URN.Name(), step.Op, step.DiffReasons)
		}
	}
	if err != nil {
		s.t.Log(digest.Reason())
	}
	return changes, err
}

func (s stack) preview(flags ...string) *exec.Cmd {
	return s.command(bin("pulumi"), append([]string{"preview", "--json", "--non-interactive"}, flags...)...)
}

// undoing runs some work, and then puts the state back as it was.
func (s stack) undoing(work func()) {
	s.t.Helper()
	before := s.pulumi("stack", "export")
	work()
	restore := s.command(bin("pulumi"), "stack", "import")
	restore.Stdin = bytes.NewReader(before)
	succeeds(s.t, restore)
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.MarshalIndent(v, "", "  ")
	require.NoError(t, err)
	return string(text)
}
