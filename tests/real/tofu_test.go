package real

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// An oracle is OpenTofu, on the very objects that a stack has. It only ever reads them.
type oracle struct {
	t   *testing.T
	dir string
}

const providerAddress = "registry.opentofu.org/hashicorp/aws"

// newOracle starts from the state that upstream gave the bridge when the stack was deployed.
func newOracle(t *testing.T, p project, deployed map[string]apitype.ResourceV3) oracle {
	t.Helper()
	o := oracle{t, t.TempDir()}
	var resources []object
	for name, d := range p.declarations() {
		if d.token == providerType {
			continue
		}
		outputs, err := value.FromJSON([]byte(asJSON(t, deployed[name].Outputs)))
		require.NoError(t, err)
		delta, err := tfbridge.UnmarshalRawStateDelta(outputs.ObjectValue()[bridgestate.DeltaKey])
		require.NoError(t, err, name)
		attributes, err := delta.Recover(outputs)
		require.NoError(t, err, name)
		version, err := bridgestate.Version(outputs.ObjectValue())
		require.NoError(t, err, name)
		resources = append(resources, object{
			"mode": "managed", "type": d.upstreamType(), "name": name,
			"provider":  fmt.Sprintf("provider[%q]%s", providerAddress, strings.TrimPrefix(d.upstreamProvider(), "aws")),
			"instances": []object{{"schema_version": version, "attributes": json.RawMessage(attributes)}},
		})
	}
	write(t, o.path("terraform.tfstate"), asJSON(t, object{"version": 4, "serial": 1, "resources": resources}))
	write(t, o.path("tofurc"), fmt.Sprintf("provider_installation {\n filesystem_mirror {\n path = %q\n }\n}\n", o.path("mirror")))
	return o
}

func (o oracle) path(name string) string { return filepath.Join(o.dir, name) }

func (o oracle) tofu(args ...string) []byte {
	o.t.Helper()
	cmd := exec.Command(bin("real", "tools", "bin", "tofu"), args...)
	cmd.Dir = o.dir
	cmd.Env = slices.Concat(offline, []string{"HOME=" + o.dir, "TF_CLI_CONFIG_FILE=" + o.path("tofurc"), "TF_CLI_ARGS=-no-color"})
	return succeeds(o.t, cmd)
}

// A verdict is what OpenTofu has after an upgrade, by the resources' names.
type verdict struct {
	ids, changes map[string]string
	outputs      object
}

// upgrade takes the IDs of the objects to import, by the resources' names.
func (o oracle) upgrade(p project, imports map[string]string) verdict {
	o.t.Helper()
	installProvider(o.t, o.path("mirror"), p.version)
	write(o.t, o.path("versions.tf.json"), asJSON(o.t, object{"terraform": object{
		"required_providers": object{"aws": object{"source": providerAddress, "version": p.version}},
	}}))
	o.tofu("init", "-upgrade")
	write(o.t, o.path("main.tf.json"), asJSON(o.t, translate(o.t, p, o.schema(p.version))))
	o.tofu("apply", "-refresh-only", "-auto-approve")
	for name, id := range imports {
		o.tofu("import", p.declarations()[name].upstreamType()+"."+name, id)
	}

	var state struct {
		Outputs   map[string]struct{ Value any }
		Resources []struct {
			Name      string
			Instances []struct{ Attributes struct{ ID string } }
		}
	}
	text, err := os.ReadFile(o.path("terraform.tfstate"))
	require.NoError(o.t, err)
	require.NoError(o.t, json.Unmarshal(text, &state))
	v := verdict{ids: map[string]string{}, changes: o.plan(), outputs: object{}}
	for _, r := range state.Resources {
		v.ids[r.Name] = r.Instances[0].Attributes.ID
	}
	for name, output := range state.Outputs {
		v.outputs[name] = output.Value
	}
	return v
}

func (o oracle) plan() map[string]string {
	changes := map[string]string{}
	for line := range bytes.Lines(o.tofu("plan", "-refresh=false", "-json")) {
		var message struct {
			Type   string
			Change struct {
				Action   string
				Resource struct {
					Name string `json:"resource_name"`
				}
			}
		}
		require.NoError(o.t, json.Unmarshal(line, &message))
		if message.Type == "planned_change" {
			changes[message.Change.Resource.Name] = message.Change.Action
		}
	}
	return changes
}

// schemas has a func() providerSchema for each version, since asking takes seconds.
var schemas sync.Map

func (o oracle) schema(version string) providerSchema {
	load, _ := schemas.LoadOrStore(version, sync.OnceValue(func() providerSchema {
		// The state is older than the provider, and OpenTofu would try to read it.
		state := o.path("terraform.tfstate")
		require.NoError(o.t, os.Rename(state, state+".aside"))
		defer func() { require.NoError(o.t, os.Rename(state+".aside", state)) }()
		var all struct {
			Providers map[string]providerSchema `json:"provider_schemas"`
		}
		require.NoError(o.t, json.Unmarshal(o.tofu("providers", "schema", "-json"), &all))
		return all.Providers[providerAddress]
	}))
	return load.(func() providerSchema)()
}
