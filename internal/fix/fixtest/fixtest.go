// Package fixtest runs a language's reader and edits on a program in a test.
package fixtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/rewrite"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// An Upgrade is two schemas of one package, and perhaps a rule file.
type Upgrade struct {
	Old, New *schema.PackageSpec
	Rules    string
}

// Schema parses one that is written as JSON.
func Schema(t testing.TB, text string) *schema.PackageSpec {
	t.Helper()
	var spec schema.PackageSpec
	require.NoError(t, json.Unmarshal([]byte(text), &spec))
	return &spec
}

// Write makes a project's folder from files by their names.
func Write(t testing.TB, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

// An Outcome is what one run has done.
type Outcome struct {
	// Edited has the new text of each file that changed.
	Edited map[string]string
	// Left has each place that is left for a person, as "file:line".
	Left     []string
	Findings []rewrite.Finding
}

// Fix edits the project in a folder, which has a Pulumi.yaml. The files lose any byte order mark.
func (u Upgrade) Fix(t testing.TB, language source.Language, dir string) Outcome {
	t.Helper()
	project := Project(t, dir)
	files := project.Files
	program, syntax, err := language.Read(t.Context(), project, []string{u.Old.Name})
	require.NoError(t, err)

	result := rewrite.Plan(program, syntax, map[string]*facts.Package{u.Old.Name: u.Facts(t)})
	texts, err := files.Edited(result.Edits)
	require.NoError(t, err)
	o := Outcome{Edited: map[string]string{}, Findings: result.Findings}
	for name, text := range texts {
		o.Edited[name] = string(text)
		require.NoError(t, os.WriteFile(files.Path(name), text, 0o600))
	}
	for _, f := range result.Findings {
		if f.Obstacle != rewrite.None {
			o.Left = append(o.Left, fmt.Sprintf("%s:%d", f.Span.File, files.Line(f.Span)))
		}
	}
	return o
}

// Facts is what the upgrade asks of a program.
func (u Upgrade) Facts(t testing.TB) *facts.Package {
	t.Helper()
	var set migrate.Set
	var err error
	if u.Rules != "" {
		set, err = migrate.Parse("rules.yaml", []byte(u.Rules))
		require.NoError(t, err)
	}
	rules, err := ruleset.New(set)
	require.NoError(t, err)
	return facts.New(u.Old, u.New, rules)
}
