// Package node reads and edits Pulumi programs in TypeScript and JavaScript. The reading is done by the scripts that it
// embeds, which run on the project's Node with the project's own TypeScript.
package node

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

//go:embed scripts/*.js
var scripts embed.FS

// Language is the [source.Language] of the runtime nodejs.
type Language struct{}

// A request is what the scripts are asked. Its paths are absolute, without links.
type request struct {
	Dir      string `json:"dir"`
	Main     string `json:"main"`
	TSConfig string `json:"tsconfig"`
	SDKs     []sdk  `json:"sdks"`
}

type answer struct {
	source.Program
	// Unparsed has the files with syntax errors, where no span can be trusted.
	Unparsed []string `json:"unparsed"`
}

// Read finds the uses of some packages, in the entry point, what it imports, and the other files that import an SDK.
func (Language) Read(ctx context.Context, p source.Project, packages []string) (source.Program, source.Syntax, error) {
	installed, err := installedSDKs(p)
	if err != nil {
		return source.Program{}, nil, err
	}
	dir, err := filepath.EvalSymlinks(p.Files.Dir)
	if err != nil {
		return source.Program{}, nil, err
	}

	asked := request{Dir: dir, Main: within(dir, p.Main), TSConfig: filepath.Join(dir, "tsconfig.json"), SDKs: []sdk{}}
	if name, isSet := p.Runtime.Options()["tsconfig"].(string); isSet {
		asked.TSConfig = within(dir, name)
	}
	for _, s := range installed {
		if slices.Contains(packages, s.Package) {
			asked.SDKs = append(asked.SDKs, s)
		}
	}

	found, err := run(ctx, asked)
	if err != nil {
		return source.Program{}, nil, err
	}
	return found.Program, syntax{files: p.Files, unparsed: found.Unparsed}, nil
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func run(ctx context.Context, asked request) (answer, error) {
	input, err := json.Marshal(asked)
	if err != nil {
		return answer{}, err
	}
	dir, err := os.MkdirTemp("", "stateshim-fix-")
	if err != nil {
		return answer{}, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, scripts); err != nil {
		return answer{}, err
	}
	// A package.json further up must not turn the scripts into ES modules.
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte("{}"), 0o600); err != nil {
		return answer{}, err
	}

	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "node", filepath.Join(dir, "scripts", "main.js"))
	cmd.Dir = asked.Dir
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &complaint
	// NODE_OPTIONS can load the project's own code.
	cmd.Env = append(os.Environ(), "NODE_OPTIONS=")
	output, err := cmd.Output()

	const refused = 2
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return answer{}, errors.New("Node is needed to read the program. Put `node` on the PATH, and try again.")
	case err != nil && cmd.ProcessState.ExitCode() == refused:
		return answer{}, errors.New(complaint.String())
	case err != nil:
		return answer{}, fmt.Errorf("reading the program with Node: %w\n%s", err, strings.TrimSpace(complaint.String()))
	}

	var found answer
	if err := json.Unmarshal(output, &found); err != nil {
		return answer{}, fmt.Errorf("reading the program with Node: %w", err)
	}
	return found, nil
}
