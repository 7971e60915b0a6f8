package acmetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A Plugin is a build of the provider that a stack can install. It is apart from [acme.Plugin] so that the plugin's
// binary need not link the schema generator.
type Plugin acme.Plugin

// Resolve builds the binary and generates the schema, each on first use.
func (p Plugin) Resolve(t *engine.Toolchain) (engine.Binary, error) {
	path, buildErr := t.Build("./cmd/pulumi-resource-acme")
	schema, schemaErr := p.schema(t)
	settings, err := json.Marshal(p)
	return engine.Binary{
		Name: acme.Name, Version: p.Release, Path: path,
		Variables: []string{acme.PluginVariable + "=" + string(settings), acme.SchemaVariable + "=" + schema},
	}, errors.Join(buildErr, schemaErr, err)
}

// Schema is the file with a release's Pulumi schema, for the kind SDKv2.
func (t *Toolchain) Schema(release acme.Release) string {
	return Plugin{Release: release}.schemaPath(t.Toolchain)
}

// SchemaOf is the file with the Pulumi schema of any kind, generated on first use.
func (t *Toolchain) SchemaOf(kind acme.Kind, release acme.Release) (string, error) {
	return Plugin{Kind: kind, Release: release}.schema(t.Toolchain)
}

// schemas holds a func() error for each file, which writes it once.
var schemas sync.Map

func (p Plugin) schema(t *engine.Toolchain) (string, error) {
	path := p.schemaPath(t)
	write, _ := schemas.LoadOrStore(path, sync.OnceValue(func() error { return p.writeSchema(path) }))
	if err := write.(func() error)(); err != nil {
		return "", fmt.Errorf("generating the schema of %s %s: %w", p.Kind, p.Release, err)
	}
	return path, nil
}

func (p Plugin) schemaPath(t *engine.Toolchain) string {
	name := fmt.Sprintf("schema-%s-%s.json", p.Kind, p.Release)
	if p.Unruly {
		name = "unruly-" + name
	}
	if p.Unaided {
		name = "unaided-" + name
	}
	return filepath.Join(t.Dir, name)
}

func (p Plugin) writeSchema(path string) error {
	result, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
		ProviderInfo:    acme.Plugin(p).Provider(cloud.Cloud{}),
		DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
		XInMemoryDocs:   true,
	})
	if err != nil {
		return err
	}
	result.PackageSpec.Version = string(p.Release)
	data, err := json.MarshalIndent(result.PackageSpec, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
