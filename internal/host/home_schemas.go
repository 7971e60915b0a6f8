package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// schemaDir is the engine's cache of schemas. Each file is NAME-VERSION.json or NAME-VERSION-HASH.json.
const schemaDir = "schemas"

// renewSchemas keeps cached schemas valid. The engine drops one that is older than its plugin's folder,
// and the temporary folders are new. Their change time cannot be set back, so the time of each schema that
// is valid in the real home is set forward. A failure costs only the cache.
func (h *home) renewSchemas() {
	cached, _ := os.ReadDir(filepath.Join(h.real, schemaDir))
	plugins, _ := workspace.GetPluginsFromDir(filepath.Join(h.real, workspace.PluginDir))
	for _, schema := range cached {
		info, err := schema.Info()
		if err != nil {
			continue
		}
		stale := slices.ContainsFunc(plugins, func(p workspace.PluginInfo) bool {
			return isSchemaOf(schema.Name(), p) && p.InstallTime().After(info.ModTime())
		})
		installed := slices.ContainsFunc(plugins, func(p workspace.PluginInfo) bool {
			return isSchemaOf(schema.Name(), p)
		})
		if installed && !stale {
			_ = os.Chtimes(filepath.Join(h.real, schemaDir, schema.Name()), time.Time{}, time.Now())
		}
	}
}

func isSchemaOf(file string, plugin workspace.PluginInfo) bool {
	rest, found := strings.CutPrefix(file, plugin.Name+"-"+plugin.Version.String())
	return found && plugin.Kind == resourcePlugin && (rest == ".json" || strings.HasPrefix(rest, "-"))
}
