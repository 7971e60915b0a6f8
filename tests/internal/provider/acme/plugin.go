package acme

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// The environment of the plugin binary.
const (
	// PluginVariable holds a [Plugin] as JSON.
	PluginVariable = "ACME_PLUGIN"
	// SchemaVariable names the file with the release's Pulumi schema.
	SchemaVariable = "ACME_SCHEMA"
	// CloudVariable names the cloud's directory.
	CloudVariable = cloud.DirVariable
	// CrashVariable, if set, makes the process exit at its first Delete, before the cloud hears of it.
	CrashVariable = "ACME_CRASH_AT_DELETE"
)

// A Plugin is one way to build the provider. A single binary plays them all, because linking is slow.
type Plugin struct {
	Kind    Kind
	Release Release
	// Unruly adds the types with bad habits, which would fail the tests that walk every type.
	Unruly bool
	// Unaided adds the types whose upgrade fails, and for which there is no rule. It needs the kind [Muxed].
	Unaided bool
	// DefaultEndpoint gives the config of an unruly provider a default.
	DefaultEndpoint bool
	// ZeroDefaultVersion is the bridge's EnableZeroDefaultSchemaVersion.
	ZeroDefaultVersion bool
	// IdleUpdates serves an SDKv2 provider behind [IdleUpdates].
	IdleUpdates bool
	// Counted serves an SDKv2 provider behind [Counted].
	Counted bool
	// Shim adopts stateshim. The fields below need it.
	Shim bool
	// Rules declares the release's own rule file.
	Rules bool
	// GoRules declares a few of the same rules in Go, and the identity of a protection.
	GoRules bool
	// RuleFile is the text of another rule file to declare.
	RuleFile string
	// VersionUpdates persists schema versions that moved with nothing visible.
	VersionUpdates bool
	// OwnUpgrader gives the shim an upgrader of the provider's own, for an unruly provider's meter.
	OwnUpgrader bool
}

// PluginFromEnvironment reads [PluginVariable].
func PluginFromEnvironment() (Plugin, error) {
	var plugin Plugin
	if err := json.Unmarshal([]byte(os.Getenv(PluginVariable)), &plugin); err != nil {
		return Plugin{}, fmt.Errorf(`%s must be JSON like {"Release":"%s"}: %w`, PluginVariable, New, err)
	}
	return plugin, nil
}
