// Package words serves the languages that `stateshim fix` does not edit. It finds their versions, and gives the words of
// each line, so that those with a changed name are listed.
package words

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// A Language is [DotNet] or [Java].
type Language struct {
	name string
	// sources and manifests are how the names of files end.
	sources, manifests []string
	// outputs are the folders that a build makes.
	outputs []string
	// dependencies reads one manifest.
	dependencies func(text string) []workspace.PackageDescriptor
}

// DotNet is C#, F# and Visual Basic.
var DotNet = Language{
	name:         ".NET",
	sources:      []string{".cs", ".fs", ".vb"},
	manifests:    []string{".csproj", ".fsproj", ".vbproj", "Directory.Packages.props"},
	outputs:      []string{"bin", "obj"},
	dependencies: nugetPackages,
}

// Java is any language that is built with Maven or Gradle.
var Java = Language{
	name:         "Java",
	sources:      []string{".java", ".kt", ".scala", ".groovy"},
	manifests:    []string{"pom.xml", "build.gradle", "build.gradle.kts"},
	outputs:      []string{"target", "build"},
	dependencies: mavenPackages,
}

// each visits the project's files of some kinds.
func (l Language) each(p source.Project, suffixes []string, visit func(name, text string)) error {
	names, err := p.OwnFiles(suffixes...)
	if err != nil {
		return err
	}
	for _, name := range names {
		modules, _, _ := strings.Cut("/"+name, "/src/") // below it, a folder of such a name is the program's own
		if slices.ContainsFunc(l.outputs, func(output string) bool { return strings.Contains(modules, "/"+output+"/") }) {
			continue
		}
		text, err := p.Files.Text(name)
		if err != nil {
			return err
		}
		visit(name, string(text))
	}
	return nil
}

// Uses implements [source.Language].
func (l Language) Uses(_ context.Context, p source.Project) (used []workspace.PackageDescriptor, err error) {
	err = l.each(p, l.manifests, func(_, text string) { used = append(used, l.dependencies(text)...) })
	return used, err
}

var (
	word         = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	globalImport = regexp.MustCompile(`(global using|<Using|<Import) .*Pulumi.*`)
)

func (l Language) gap(at source.Span, text string) source.Gap {
	return source.Gap{Span: at, Names: word.FindAllString(text, -1), What: "a " + l.name + " program"}
}

// Read implements [source.Language].
func (l Language) Read(_ context.Context, p source.Project, _ []string) (program source.Program, _ source.Syntax, err error) {
	// A file that never names Pulumi is some other code, unless the project imports Pulumi for all files.
	isImportedForAll := false
	err = l.each(p, slices.Concat(l.sources, l.manifests), func(name, text string) {
		for _, statement := range globalImport.FindAllString(text, -1) {
			isImportedForAll = true
			program.Gaps = append(program.Gaps, l.gap(source.Span{File: name}, statement))
		}
	})
	if err != nil {
		return program, nil, err
	}

	err = l.each(p, l.sources, func(name, text string) {
		if !isImportedForAll && !strings.Contains(strings.ToLower(text), "pulumi") {
			return
		}
		at := source.Span{File: name}
		for line := range strings.Lines(text) {
			at.Start = at.End
			at.End += len(line)
			if word.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "//") {
				program.Gaps = append(program.Gaps, l.gap(at, line))
			}
		}
	})
	return program, source.NoEdits(func(property string) string { return property }), err
}
