package pulumicli

import (
	"context"
	"encoding/hex"
	"os"
	"runtime"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// InstallProgramPlugins installs the missing plugins that the program's language host names.
func (s Stack) InstallProgramPlugins(ctx context.Context) error {
	if err := s.pulumi(ctx, "plugin", "install").Run(); err != nil {
		return failed("plugin install", err)
	}
	return nil
}

// InstallPlugin installs a plugin from where the engine would fetch it.
func (s Stack) InstallPlugin(ctx context.Context, plugin workspace.PluginDescriptor) error {
	args := []string{"plugin", "install", string(plugin.Kind), plugin.Name}
	if plugin.Version != nil {
		args = append(args, plugin.Version.String(), "--exact")
	}
	if plugin.PluginDownloadURL != "" {
		args = append(args, "--server="+plugin.PluginDownloadURL)
	}
	if checksum := plugin.Checksums[runtime.GOOS+"-"+runtime.GOARCH]; checksum != nil {
		args = append(args, "--checksum="+hex.EncodeToString(checksum))
	}
	// The project's packages and the registry could each turn the name into another plugin.
	s.Dir = os.TempDir()
	cmd := s.pulumi(ctx, args...)
	cmd.Env = append(cmd.Env, "PULUMI_DISABLE_REGISTRY_RESOLVE=true")
	if err := cmd.Run(); err != nil {
		return failed("plugin install", err)
	}
	return nil
}
