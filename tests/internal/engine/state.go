package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
)

// DeltaKey is the output in which the bridge records how to rebuild upstream state.
const DeltaKey = "__pulumi_raw_state_delta"

// A State is a stack's export. Its secrets are decrypted, and still marked; see [Secret].
type State struct {
	Version    int                  `json:"version"`
	Deployment apitype.DeploymentV3 `json:"deployment"`
}

// Resource returns the resource with a logical name, or the zero value. Its maps are the state's own.
func (s State) Resource(name string) apitype.ResourceV3 {
	for _, r := range s.Deployment.Resources {
		if r.URN.Name() == name {
			return r
		}
	}
	return apitype.ResourceV3{}
}

// Outputs returns the stack's outputs.
func (s State) Outputs() Map { return s.Resource(ProjectName + "-" + stackName).Outputs }

// StripDeltas makes the state look as if a bridge from before raw state deltas had written it.
func (s State) StripDeltas() {
	for _, r := range s.Deployment.Resources {
		delete(r.Outputs, DeltaKey)
	}
}

// Secret is how a secret appears in a [State]. value is a string, or any other JSON value.
func Secret(value any) Map {
	plaintext, _ := json.Marshal(value)
	return Map{sig.Key: sig.Secret, "plaintext": string(plaintext)}
}

// Export runs `pulumi stack export`.
func (s *Stack) Export() (State, error) {
	var stderr bytes.Buffer
	cmd := s.Command("stack", "export", "--show-secrets")
	cmd.Stderr = &stderr
	data, err := cmd.Output()
	if err != nil {
		return State{}, fmt.Errorf("pulumi stack export: %w\n%s", err, &stderr)
	}
	var state State
	err = json.Unmarshal(data, &state)
	return state, err
}

// Import runs `pulumi stack import`.
func (s *Stack) Import(state State) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	cmd := s.Command("stack", "import")
	cmd.Stdin = bytes.NewReader(data)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("pulumi stack import: %w\n%s", err, output)
	}
	return nil
}

// StateFilesWith lists the backend's files, history included, that hold text unencrypted.
func (s *Stack) StateFilesWith(text string) ([]string, error) {
	var found []string
	err := filepath.WalkDir(s.path(backendDir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(text)) {
			found = append(found, entry.Name())
		}
		return err
	})
	return found, err
}
