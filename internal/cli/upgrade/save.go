package upgrade

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/report"
)

// newFile makes a path absolute, and refuses a file that exists: it may hold rules that a person wrote.
func newFile(path string) (string, error) {
	if path == "" || path == "-" {
		return path, nil
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("--save-rules does not overwrite %s; choose a new file", path)
	}
	return filepath.Abs(path)
}

// saveRules writes the repairs. A rule file is for one provider, so with several each name goes into a file's.
func saveRules(cmd *cobra.Command, path string, all report.Report) error {
	byProvider, err := all.RuleFiles()
	if err != nil {
		return err
	}
	if len(byProvider) == 0 {
		cmd.PrintErrln("No rule was found, so none was saved.")
	}
	for _, name := range slices.Sorted(maps.Keys(byProvider)) {
		text, file := byProvider[name], path
		if path == "-" {
			fmt.Fprint(cmd.OutOrStdout(), "---\n"+text)
			continue
		}
		if extension := filepath.Ext(path); len(byProvider) > 1 {
			file = strings.TrimSuffix(path, extension) + "." + name + extension
		}
		out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, err = out.WriteString(text)
			err = errors.Join(err, out.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot save the rules: %w", err)
		}
		cmd.PrintErrf("Saved the rules for %s in %s.\n", name, file)
	}
	return nil
}
