package planner

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A source is where a program's own files are.
type source struct {
	// root is the project's folder. program is that of its entry point, which may be elsewhere.
	root, program string
}

func sourceOf(info *pulumirpc.ProgramInfo) source {
	return source{resolved(info.GetRootDirectory()), resolved(info.GetProgramDirectory())}
}

// resolved follows links, as some languages do for their positions.
func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// positionOf is the innermost place in the program's own files that leads to a registration. It is the zero value if
// there is none: the SDK of a YAML program gives places in the language host.
func (s source) positionOf(req *pulumirpc.RegisterResourceRequest) plan.Position {
	places := []*pulumirpc.SourcePosition{req.GetSourcePosition()}
	for _, frame := range req.GetStackTrace().GetFrames() {
		places = append(places, frame.GetPc())
	}
	for _, place := range places {
		if file := s.ownFile(place.GetUri()); file != "" {
			return plan.Position{File: file, Line: int(place.GetLine()), Column: int(place.GetColumn())}
		}
	}
	return plan.Position{}
}

// ownFile is relative to the project, and empty for a file that is not the program's.
func (s source) ownFile(uri string) string {
	address, err := url.Parse(uri)
	if err != nil || address.Path == "" {
		return ""
	}
	file := resolved(filepath.FromSlash(address.Path))
	if !isOwn(s.root, file) && !isOwn(s.program, file) {
		return ""
	}
	relative, _ := filepath.Rel(s.root, file) // without one there is no position
	return filepath.ToSlash(relative)
}

// dependencyFolders hold the code of others within a project.
var dependencyFolders = []string{"node_modules", "site-packages", "vendor"}

func isOwn(dir, file string) bool {
	relative, err := filepath.Rel(dir, file)
	isDependency := slices.ContainsFunc(strings.Split(filepath.ToSlash(relative), "/"), func(name string) bool {
		return slices.Contains(dependencyFolders, name)
	})
	return err == nil && filepath.IsLocal(relative) && !isDependency
}
