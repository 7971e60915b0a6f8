// Package engine runs the real Pulumi CLI against the example provider, offline, in directories of
// its own.
package engine

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A CLI is a build of Pulumi, named by its path under bin.
type CLI string

// The builds that `make engine` and `make engine-oldest` produce.
const (
	Current CLI = "pulumi"
	Oldest  CLI = "oldest/pulumi"
)

// A Toolchain is what all stacks of a process share: binaries, schemas and a scratch directory.
type Toolchain struct {
	// Bin is the repository's bin directory.
	Bin string
	dir string
	// schemas holds a func() error for each file, which writes it once.
	schemas sync.Map
}

// Prepare builds the plugin and generates its schemas. The working directory must be in the tests
// module. Call Close afterwards.
func Prepare() (*Toolchain, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("finding the tests module: %w", err)
	}
	module := filepath.Dir(strings.TrimSpace(string(goMod)))
	t := &Toolchain{Bin: filepath.Join(filepath.Dir(module), "bin")}
	if _, err := os.Stat(filepath.Join(t.Bin, string(Current))); err != nil {
		return nil, fmt.Errorf("%w; run `make engine` first", err)
	}
	if err := t.build("./cmd/pulumi-resource-acme", t.plugin()); err != nil {
		return nil, err
	}
	if t.dir, err = os.MkdirTemp("", "stateshim-"); err != nil {
		return nil, err
	}
	for _, release := range acme.Releases() {
		if _, err := t.SchemaOf(acme.SDKv2, release); err != nil {
			t.Close()
			return nil, err
		}
	}
	return t, nil
}

// PrepareCommand is [Prepare] for tests of the stateshim command, whose path it returns too.
func PrepareCommand() (*Toolchain, string, error) {
	t, err := Prepare()
	if err != nil {
		return nil, "", err
	}
	stateshim, err := t.Build("github.com/stateshim/stateshim/cmd/stateshim")
	if err != nil {
		t.Close()
	}
	return t, stateshim, err
}

// Close removes every stack.
func (t *Toolchain) Close() { _ = os.RemoveAll(t.dir) }

// Schema is the file with a release's Pulumi schema, for the kind SDKv2.
func (t *Toolchain) Schema(release acme.Release) string {
	return t.schemaPath(acme.Plugin{Release: release})
}

// SchemaOf is the file with the Pulumi schema of any kind, generated on first use.
func (t *Toolchain) SchemaOf(kind acme.Kind, release acme.Release) (string, error) {
	return t.schemaFor(acme.Plugin{Kind: kind, Release: release})
}

func (t *Toolchain) schemaFor(plugin acme.Plugin) (string, error) {
	path := t.schemaPath(plugin)
	write, _ := t.schemas.LoadOrStore(path, sync.OnceValue(func() error { return t.writeSchema(plugin) }))
	if err := write.(func() error)(); err != nil {
		return "", fmt.Errorf("generating the schema of %s %s: %w", plugin.Kind, plugin.Release, err)
	}
	return path, nil
}

func (t *Toolchain) schemaPath(plugin acme.Plugin) string {
	name := fmt.Sprintf("schema-%s-%s.json", plugin.Kind, plugin.Release)
	if plugin.Unruly {
		name = "unruly-" + name
	}
	if plugin.Unaided {
		name = "unaided-" + name
	}
	return filepath.Join(t.dir, name)
}

// plugin is outside Bin itself: the engine prefers a plugin beside it to any installed version.
func (t *Toolchain) plugin() string {
	return filepath.Join(t.Bin, acme.Name, "pulumi-resource-"+acme.Name)
}

func (t *Toolchain) writeSchema(plugin acme.Plugin) error {
	result, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
		ProviderInfo:    plugin.Provider(cloud.Cloud{}),
		DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
		XInMemoryDocs:   true,
	})
	if err != nil {
		return err
	}
	result.PackageSpec.Version = string(plugin.Release)
	return writeJSON(t.schemaPath(plugin), result.PackageSpec)
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
