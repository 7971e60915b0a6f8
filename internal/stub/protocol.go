package stub

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// Variable tells stubs where the run listens and, after a space, the token that shows that they belong to it.
const Variable = "STATESHIM_RUN"

// A Plugin is a real binary.
type Plugin struct {
	Kind, Name string
	Version    string // empty if only the plugin knows
	Path       string
}

// A Report tells the run that a plugin has started.
type Report struct {
	Plugin
	Port        int
	Environment string
	Token       string
}

// An Answer is the port of the relay, or why there is none.
type Answer struct {
	Port  int
	Error string
}

// Install puts a stub for a plugin in dir. self is the stateshim binary.
func Install(dir, self string, target Plugin) error {
	link := filepath.Join(dir, filepath.Base(target.Path))
	note, err := json.Marshal(target)
	return errors.Join(err, os.WriteFile(noteOf(link), note, 0o600), os.Symlink(self, link))
}

// noteOf is the file that tells a stub which plugin it stands for.
func noteOf(stub string) string {
	return filepath.Join(filepath.Dir(stub), "."+filepath.Base(stub)+".json")
}
