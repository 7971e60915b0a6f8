// Package python reads and edits Python programs. An embedded script parses them with Python's own ast.
package python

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

//go:embed reader/*.py
var reader embed.FS

// Language is Python.
type Language struct{}

// A request is what the script is given. It opens no file of the project itself.
type request struct {
	// Packages is by the name of the SDK's module.
	Packages map[string]string `json:"packages"`
	Files    map[string]string `json:"files"`
}

// Read implements [source.Language].
func (Language) Read(ctx context.Context, p source.Project, packages []string) (source.Program, source.Syntax, error) {
	req := request{Packages: map[string]string{}, Files: map[string]string{}}
	for _, name := range packages {
		req.Packages["pulumi_"+strings.ReplaceAll(name, "-", "_")] = name
	}
	installed, err := installedPackages(p)
	if err != nil {
		return source.Program{}, nil, err
	}
	for module, pkg := range installed {
		if name := nameOf(pkg); slices.Contains(packages, name) {
			req.Packages[module] = name
		}
	}

	names, err := p.OwnFiles(".py")
	if err != nil {
		return source.Program{}, nil, err
	}
	var unread []source.Gap
	for _, name := range names {
		if text, err := p.Files.Text(name); err != nil {
			unread = append(unread, source.Gap{Span: source.Span{File: name}, What: "a file that cannot be read as UTF-8"})
		} else {
			req.Files[name] = string(text)
		}
	}

	program, err := run(ctx, interpreter(p), req)
	program.Gaps = append(program.Gaps, unread...)
	return program, syntax{p.Files}, err
}

func run(ctx context.Context, python string, req request) (program source.Program, err error) {
	input, err := json.Marshal(req)
	if err != nil {
		return program, err
	}
	dir, err := os.MkdirTemp("", "stateshim-python-")
	if err != nil {
		return program, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, reader); err != nil {
		return program, err
	}

	// -I keeps the project and PYTHONPATH off the search path, and -S the installed packages, whose .pth files would run.
	cmd := exec.CommandContext(ctx, python, "-I", "-S", "-B", filepath.Join(dir, "reader"))
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return program, fmt.Errorf("%s could not read the program; it must be Python 3.9 or later:\n%s",
			python, bytes.TrimSpace(exit.Stderr))
	} else if err != nil {
		return program, fmt.Errorf("reading the program takes Python 3.9 or later; run `pulumi install` first: %w", err)
	}
	err = json.Unmarshal(output, &program)
	return program, err
}
