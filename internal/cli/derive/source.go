package derive

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// readSchemas reads two versions of one package's schema, both at once.
func readSchemas(cmd *cobra.Command, oldSource, newSource string) (old, now *schema.PackageSpec, err error) {
	var oldErr error
	var reading sync.WaitGroup
	reading.Go(func() { old, oldErr = readSchema(cmd, oldSource) })
	now, err = readSchema(cmd, newSource)
	reading.Wait()
	if err := cmp.Or(oldErr, err); err != nil {
		return nil, nil, err
	}
	if old.Name != now.Name {
		return nil, nil, fmt.Errorf("these are schemas of two packages, %q and %q; give two versions of one",
			old.Name, now.Name)
	}
	return old, now, nil
}

// readSchema reads a file, or asks Pulumi for NAME@VERSION.
func readSchema(cmd *cobra.Command, source string) (*schema.PackageSpec, error) {
	path := command.Path(cmd, source)
	version := pluginVersion(source, path)
	var text []byte
	var err error
	if version == "" {
		text, err = textfile.Read(path, cmd.InOrStdin(), limit.Schema)
	} else {
		var messages strings.Builder
		project := command.Project(cmd)
		project.Stderr = &messages
		text, err = project.Schema(cmd.Context(), source)
		if err != nil && messages.Len() > 0 {
			err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(messages.String()))
		}
	}
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckJSON(textfile.Name(source), text); err != nil {
		return nil, err
	}
	spec, err := pschema.Parse(text)
	if err == nil && spec.Name == "" {
		err = errors.New("it has no name")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a Pulumi schema, such as `pulumi package get-schema` prints: %w",
			textfile.Name(source), err)
	}
	spec.Version = cmp.Or(spec.Version, version)
	return spec, nil
}

var plugin = regexp.MustCompile(`^[A-Za-z][\w-]*@v?(.+)$`)

// pluginVersion is the version in NAME@VERSION. It is empty for anything else, and if there is a file at path.
func pluginVersion(source, path string) string {
	match := plugin.FindStringSubmatch(source)
	if _, err := os.Stat(path); match == nil || err == nil {
		return ""
	}
	if _, err := semver.Parse(match[1]); err != nil {
		return ""
	}
	return match[1]
}
