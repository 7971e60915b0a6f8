//go:build node

package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/node"
)

func acme(t *testing.T) fixtest.Upgrade {
	t.Helper()
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		return string(text)
	}
	return fixtest.Upgrade{Old: fixtest.Schema(t, read("old.json")), New: fixtest.Schema(t, read("new.json")), Rules: read("rules.yaml")}
}

var change = regexp.MustCompile(`«([^«»]*)→([^«»]*)»`)

// readWays parses testdata/ways.txt, whose first lines give its form.
func readWays(t *testing.T) (before, after map[string]string, left []string) {
	t.Helper()
	text, err := os.ReadFile("testdata/ways.txt")
	require.NoError(t, err)

	before, after = map[string]string{}, map[string]string{}
	for _, section := range strings.Split(string(text), "\n-- ")[1:] {
		name, body, _ := strings.Cut(section, "\n")
		if strings.HasSuffix(name, ".ts") {
			body = `import * as pulumi from "@pulumi/pulumi"; import * as acme from "@pulumi/acme"; import * as lib from "library";` + "\n" + body
		}
		if strings.HasPrefix(name, "windows") {
			body = strings.ReplaceAll(body, "\n", "\r\n")
		}
		before[name] = change.ReplaceAllString(body, "$1")
		after[name] = change.ReplaceAllString(body, "$2")
		for i, line := range strings.Split(before[name], "\n") {
			if strings.HasSuffix(line, "// left") {
				left = append(left, fmt.Sprintf("%s:%d", name, i+1))
			}
		}
		if strings.HasPrefix(name, "windows") {
			before[name] = "\ufeff" + before[name]
		}
	}
	return before, after, left
}

func TestNodeWaysToWriteAProgram(t *testing.T) {
	t.Parallel()
	before, after, left := readWays(t)
	dir := newProject(t, before)

	first := acme(t).Fix(t, node.Language{}, dir)
	for name, want := range after {
		got, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, want, string(got), name)
	}
	assert.ElementsMatch(t, left, slices.Compact(slices.Sorted(slices.Values(first.Left))))
	assert.Empty(t, acme(t).Fix(t, node.Language{}, dir).Edited, "a second run")
}
