package real

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

type object = map[string]any

// A stage is one file of a case; see testdata/README.md.
type stage struct {
	Version string `yaml:"-"`
	Config  object
	Program object
	Blocked map[string]string
	Advised object
	Left    map[string]string
	Chosen  []string
	Rules   string
	Moves   string
	Imports map[string]string
	Outputs map[string]object
}

// readCase returns the stages of a folder, oldest first.
func readCase(t *testing.T, dir string) (stages []stage) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	require.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		s := stage{Version: strings.TrimSuffix(filepath.Base(file), ".yaml")}
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		require.NoError(t, decoder.Decode(&s), file)
		stages = append(stages, s)
	}
	slices.SortFunc(stages, func(a, b stage) int { return semver.MustParse(a.Version).Compare(semver.MustParse(b.Version)) })
	return stages
}

// A project is a Pulumi YAML program, and the config of all its providers.
type project struct {
	version string
	config  object
	program object
}

// newProject has no resources yet, and the config that leads to a cloud.
func newProject(t *testing.T, c *cloud) project {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "config.yaml"))
	require.NoError(t, err)
	var p project
	require.NoError(t, yaml.Unmarshal(bytes.ReplaceAll(text, []byte("CLOUD"), []byte(c.url)), &p.config))
	return p
}

func (p project) at(s stage) project {
	return project{s.Version, patched(p.config, s.Config), patched(p.program, s.Program)}
}

// patched applies a merge patch, in which null removes a key.
func patched(base, patch object) object {
	merged := object{}
	maps.Copy(merged, base)
	for key, value := range patch {
		inner, isObject := value.(object)
		switch old, _ := merged[key].(object); {
		case value == nil:
			delete(merged, key)
		case isObject:
			merged[key] = patched(old, inner)
		default:
			merged[key] = value
		}
	}
	return merged
}

const providerType = "pulumi:providers:aws"

// A declaration is one resource of the program.
type declaration struct {
	token               string
	properties, options object
}

// upstreamType is Terraform's name for a type such as aws:S3Bucket.
func (d declaration) upstreamType() string {
	return "aws_" + bridgestate.Snake(strings.TrimPrefix(d.token, "aws:"))
}

// declarations gives an explicit provider the project's config too, so that it leads to the same cloud.
func (p project) declarations() map[string]declaration {
	all := map[string]declaration{}
	for name, entry := range p.program["resources"].(object) {
		fields := entry.(object)
		d := declaration{token: fields["type"].(string)}
		d.properties, _ = fields["properties"].(object)
		d.options, _ = fields["options"].(object)
		if d.token == providerType {
			d.properties = patched(patched(p.config, object{"defaultTags": nil}), d.properties)
		}
		all[name] = d
	}
	return all
}

func (p project) upstreamTypes() (types []string) {
	for _, d := range p.declarations() {
		if d.token != providerType {
			types = append(types, d.upstreamType())
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
