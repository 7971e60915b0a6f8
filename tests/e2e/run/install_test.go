package run

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// A pluginServer serves the plugins of the example provider on loopback.
type pluginServer struct {
	*httptest.Server
	dir string

	mu     sync.Mutex
	served []string
}

var archiveName = regexp.MustCompile(`^/(\w+)/pulumi-(resource-acme-v[\d.]+)-\w+-\w+\.tar\.gz$`)

// servePlugins copies the stack's plugins to a server, and lets Pulumi download from there and nowhere else.
func (s stack) servePlugins() *pluginServer {
	s.t.Helper()
	p := &pluginServer{dir: s.t.TempDir()}
	require.NoError(s.t, os.CopyFS(p.dir, os.DirFS(s.home("plugins"))))
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		match := archiveName.FindStringSubmatch(r.URL.Path)
		if match == nil {
			http.NotFound(w, r)
			return
		}
		p.mu.Lock()
		p.served = append(p.served, match[1]+" "+match[2])
		p.mu.Unlock()
		compressed := gzip.NewWriter(w)
		archive := tar.NewWriter(compressed)
		err := archive.AddFS(os.DirFS(filepath.Join(p.dir, match[2])))
		assert.NoError(s.t, errors.Join(err, archive.Close(), compressed.Close()))
	}))
	s.t.Cleanup(p.Close)
	s.Env = append(s.Env,
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=false", "PULUMI_DISABLE_REGISTRY_RESOLVE=true",
		"PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES=^(?:[^h]|https).*="+p.URL+"/default")
	return p
}

// downloads returns those since the last call.
func (p *pluginServer) downloads() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	served := p.served
	p.served = nil
	return served
}

func (s stack) uninstall(versions ...acme.Release) {
	s.t.Helper()
	for _, version := range versions {
		require.NoError(s.t, os.RemoveAll(s.home("plugins", "resource-acme-v"+string(version))))
	}
}

func TestFreshMachine(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t)
	server := s.servePlugins()
	note := func(release acme.Release, property string, value any) engine.Program {
		p := notes(release, "note").WithInput("note", property, value)
		return p.WithOption("pluginDownloadURL", server.URL+"/own")
	}
	s.write(note(native.Old, "tag", "red")).succeeds("up", "--skip-preview")
	s.write(note(native.New, "labels", []string{"red"}))
	ruled := s.through("--rules", file(t, native.Rules))
	both := []string{"own resource-acme-v1.0.0", "own resource-acme-v2.0.0"}

	s.uninstall(native.Old, native.New)
	require.Contains(t, s.succeeds("preview").Changes()["note"], "replace", "plain Pulumi")
	require.ElementsMatch(t, both, server.downloads())

	for _, route := range []stack{ruled, ruled.behind(fromPath)} {
		s.uninstall(native.Old, native.New)
		preview := route.succeeds("preview")
		require.Equal(t, map[string]string{"note": "update"}, preview.Changes(), preview.Output)
		require.ElementsMatch(t, both, server.downloads())
		require.FileExists(t, s.home("plugins", "resource-acme-v1.0.0", "pulumi-resource-acme"))
	}
	require.NotContains(t, ruled.succeeds("preview").Output, "stateshim: warning")
	require.Empty(t, server.downloads(), "nothing is missing")

	// Nothing can be installed for a CLI that the run does not see, nor against the user's setting.
	forbidden := ruled.behind(fromPath)
	forbidden.Env = append(slices.Clip(forbidden.Env), "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true")
	for _, route := range []stack{ruled.behind(byPath), forbidden} {
		s.uninstall(native.New)
		up := route.run("up", "--skip-preview")
		require.True(t, up.Failed, up.Output)
		require.Empty(t, up.Calls)
		require.Empty(t, server.downloads())
	}

	s.uninstall(native.Old)
	destroy := s.through().succeeds("destroy", "--skip-preview")
	require.Equal(t, both[:1], server.downloads(), "a destroy needs only the plugins in state")
	require.NotContains(t, destroy.Output, "during the run")
}

// The program names only the component's provider, so the engine learns of the other in mid-run.
func TestPluginThatOnlyAComponentNames(t *testing.T) {
	t.Parallel()
	s := deploy(t, records(acme.Old, ""))
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, s.InstallBinary("web", string(acme.New), self, siteVariable+"=1"))
	server := s.servePlugins()
	s.uninstall(acme.New)
	s.write(records(acme.Old, "").WithInput("a", "value", "changed").With("site", engine.Resource{
		Type: siteType, Options: engine.Map{"version": acme.New},
	}))

	for _, args := range [][]string{{"up"}, {"up", "--skip-preview"}} {
		up := s.through("--rules", acmeRules(t)).run(args...)
		require.True(t, up.Failed, up.Output)
		require.Contains(t, up.Output, "pulumi plugin install resource acme")
		require.Empty(t, up.Writes())
		require.Empty(t, server.downloads())
	}

	preview := s.through().succeeds("preview")
	require.Contains(t, preview.Output, "warning: provider acme 2.0.0 was installed during the run")
	require.FileExists(t, s.home("plugins", "resource-acme-v2.0.0", "pulumi-resource-acme"))
}
