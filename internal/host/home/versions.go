package home

import (
	"io/fs"
	"path/filepath"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// versionsDir has a CLI for each version, as the `pulumi` of npm installs them. That launcher puts the CLI's folder first
// on PATH, so the language hosts there would hide their stubs, also those that are on demand.
const versionsDir = "versions"

// shadowsVersions reports whether anything beside a CLI needs a stub.
func (h *Home) shadowsVersions() bool {
	return (h.wants(stub.Language) || h.DynamicProviders) && exists(filepath.Join(h.Real, versionsDir))
}

func (h *Home) mirrorVersions() error {
	return h.mirror(versionsDir, func(version fs.DirEntry) (bool, error) {
		if !version.IsDir() {
			return false, nil
		}
		bin := filepath.Join(versionsDir, version.Name(), "bin")
		err := h.mirror(bin, func(file fs.DirEntry) (bool, error) {
			binary := pluginBinary.FindStringSubmatch(file.Name())
			if binary == nil {
				return false, nil
			}
			plugin := stub.Plugin{Kind: binary[1], Name: binary[2], Path: filepath.Join(h.Real, bin, file.Name())}
			isLanguage := plugin.Kind == stub.Language && !isHelper(plugin.Name)
			if isLanguage && h.wants(stub.Language) || IsDynamic(plugin.Name) && h.DynamicProviders {
				return true, h.addStub(filepath.Join(h.Dir(), bin), plugin)
			}
			return false, nil
		})
		if err != nil {
			return true, err
		}
		return true, h.mirror(filepath.Dir(bin), func(fs.DirEntry) (bool, error) { return false, nil })
	})
}
