// Package golang moves a Go program's imports to the major version of each SDK that it now requires. Other changes are
// only listed.
package golang

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"golang.org/x/mod/modfile"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// Language is Go.
type Language struct{}

// sdkPath matches the module of an SDK, or a package in it. Its groups are the module without its major version, the
// provider's name, and the package's folder.
var sdkPath = regexp.MustCompile(`^(github\.com/[^/]+/pulumi-([^/]+)/sdk)(?:/v\d+)?(/go/.+)?$`)

// An sdk is a module that the program requires.
type sdk struct {
	name, module string
	version      semver.Version
}

// required has the newest SDKs, by their paths without a major version. `go get` leaves the old one in go.mod.
func required(p source.Project) (map[string]sdk, error) {
	file, err := moduleFile(p.Files.Path(p.Main))
	if err != nil {
		return nil, err
	}
	newest := map[string]sdk{}
	for _, r := range file.Require {
		match := sdkPath.FindStringSubmatch(r.Mod.Path)
		version, err := semver.ParseTolerant(r.Mod.Version)
		if match != nil && err == nil && version.GTE(newest[match[1]].version) {
			newest[match[1]] = sdk{match[2], r.Mod.Path, version}
		}
	}
	return newest, nil
}

func moduleFile(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return moduleFile(filepath.Dir(dir))
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the program's go.mod: %w", err)
	}
	return modfile.ParseLax(path, text, nil)
}

// Uses implements [source.Language].
func (Language) Uses(_ context.Context, p source.Project) (used []workspace.PackageDescriptor, err error) {
	sdks, err := required(p)
	for _, path := range slices.Sorted(maps.Keys(sdks)) {
		used = append(used, source.Package(sdks[path].name, sdks[path].version))
	}
	return used, err
}

// Read implements [source.Language].
func (Language) Read(_ context.Context, p source.Project, packages []string) (program source.Program, _ source.Syntax, err error) {
	sdks, err := required(p)
	if err != nil {
		return program, nil, err
	}
	maps.DeleteFunc(sdks, func(_ string, s sdk) bool { return !slices.Contains(packages, s.name) })
	names, err := p.OwnFiles(".go")
	if err != nil {
		return program, nil, err
	}

	for _, name := range names {
		text, err := p.Files.Text(name)
		if err != nil {
			return program, nil, err
		}
		r := newReader(name, &program)
		tree, err := parser.ParseFile(r.positions, name, text, parser.SkipObjectResolution)
		if err != nil {
			program.Gaps = append(program.Gaps, source.Gap{Span: source.Span{File: name}, What: "a file that does not parse"})
			continue
		}
		for _, spec := range tree.Imports {
			r.readImport(spec, sdks)
		}
		r.readUses(tree)
	}
	return program, source.NoEdits(exported), nil
}

func exported(name string) string {
	first := min(len(name), 1)
	return strings.ToUpper(name[:first]) + name[first:]
}

func (r *reader) readImport(spec *ast.ImportSpec, sdks map[string]sdk) {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	name := path[strings.LastIndex(path, "/")+1:]
	if spec.Name != nil {
		name = spec.Name.Name
	}
	match := sdkPath.FindStringSubmatch(path)
	if match == nil || match[3] == "" || sdks[match[1]].name == "" {
		r.imports[name] = source.Target{}
		return
	}

	now := sdks[match[1]]
	modules := strings.Split(match[3], "/")[3:] // they follow /go/NAME
	r.imports[name] = source.Target{Package: now.name, Path: modules}
	if name == "." {
		r.program.Gaps = append(r.program.Gaps, source.Gap{Span: r.span(spec), What: "the names of a dot import"})
	}
	if moved := now.module + match[3]; moved != path {
		inside := r.between(spec.Path.Pos()+1, spec.Path.End()-1)
		r.program.Edits = append(r.program.Edits, source.Edit{Span: inside, Text: moved})
	}
}

func (r *reader) between(start, end token.Pos) source.Span {
	file := r.positions.File(start)
	return source.Span{File: r.file, Start: file.Offset(start), End: file.Offset(end)}
}

func (r *reader) span(node ast.Node) source.Span { return r.between(node.Pos(), node.End()) }
