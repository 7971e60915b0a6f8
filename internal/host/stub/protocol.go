package stub

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// Variable tells stubs where the run listens and, after a space, the token that shows that they belong to it.
const Variable = "STATESHIM_RUN"

// RestartVariable, if it holds that token too, makes a provider's stub outlive a crash; see [Restart].
const RestartVariable = "STATESHIM_RESTART"

// CallVariable names the Pulumi command that a plugin belongs to, where the run needs to know.
const CallVariable = "STATESHIM_CALL"

// The kinds of plugin that get stubs.
const (
	Provider = "resource"
	Language = "language"
)

// A Plugin is a real binary.
type Plugin struct {
	Kind, Name string
	Version    string // empty if only the plugin knows
	Path       string
}

// A Request is the first message of a stub to the run. It has one of Engine, Started and Called.
type Request struct {
	Token string
	// Engine asks for a relay in front of that address, for a provider's logs.
	Engine  string
	Started *Report
	Called  *Call
}

// A Report tells the run that a plugin has started.
type Report struct {
	Plugin
	Port int
	// LogPort is that of the relay which the plugin has been given for the engine. It is 0 for a language host.
	LogPort int
	// Restarts means that the stub can start the plugin again.
	Restarts bool
	// Engine is the address of the engine that started the plugin. It identifies one Pulumi operation.
	Engine string
	// Call is the value of [CallVariable], and Parent the ID of the process that started the plugin.
	Call   string
	Parent int
	// Environment is a digest that is equal for providers with equal credentials.
	Environment string
	// LegacyDiff is the value of PULUMI_ENABLE_LEGACY_DIFF, which a script may have set.
	LegacyDiff string
	// Variables is the environment of a language host. It is empty for a provider.
	Variables []string
}

// A Call is a Pulumi command that is about to start.
type Call struct {
	CLI  string
	Args []string // without the CLI
	Dir  string
	Env  []string
}

// An Answer has the relay's port for a Report or an Engine, the variables to set for a Call, or the reason to stop.
type Answer struct {
	Port  int
	Env   []string
	Error string
	// Exit, for a Call, means that the run has done the command's work, which has ended with that status.
	Exit *int
	// Restart, in a later answer, asks for a [Restart].
	Restart bool
}

// A Restart tells the run what came of starting a plugin again.
type Restart struct {
	// Alive means that the plugin had not died, and is left as it is.
	Alive bool
	// Cause is the message of the panic, or else the exit status. It may hold secrets.
	Cause string
	// Port is 0 if the plugin did not start.
	Port int
}

// Install puts a stub for a plugin in dir. self is the stateshim binary. It overwrites nothing, since
// a file that is there may be a link to another stub's.
func Install(dir, self string, target Plugin) error {
	link := filepath.Join(dir, filepath.Base(target.Path))
	note, err := os.OpenFile(noteOf(link), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(note).Encode(target), note.Close(), os.Symlink(self, link))
}

// IsInstalledAt reports whether a file is a plugin's stub.
func IsInstalledAt(path string) bool {
	_, err := os.Stat(noteOf(path))
	return path != "" && err == nil
}

// noteOf is the file that tells a stub which plugin it stands for.
func noteOf(stub string) string {
	return filepath.Join(filepath.Dir(stub), "."+filepath.Base(stub)+".json")
}
