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

	"github.com/stateshim/stateshim/internal/cli/command"
	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// checkNewFile refuses a file that exists, since it may hold what a person wrote, and one that cannot be made.
func checkNewFile(flag, path string) error {
	if path == "" || path == command.Stdout {
		return nil
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--%s does not overwrite %s; choose a new file", flag, path)
	}
	return export.CheckWritable(path)
}

func writeNewFile(path, text string) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	return errors.Join(err, out.Close())
}

// saveMoves writes the given move file with the entries that were found, so that one file has them all.
func saveMoves(cmd *cobra.Command, path string, set moves.Set) error {
	if set.IsEmpty() {
		cmd.PrintErrln("No move was found, so none was saved.")
		return nil
	}
	if path == command.Stdout {
		return set.WriteYAML(cmd.OutOrStdout())
	}
	var text strings.Builder
	if err := errors.Join(set.WriteYAML(&text), writeNewFile(path, text.String())); err != nil {
		return fmt.Errorf("cannot save the moves: %w", err)
	}
	cmd.PrintErrf("Saved the moves in %s. Read them, and give the file with --moves.\n", path)
	return nil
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
		if err := writeNewFile(file, text); err != nil {
			return fmt.Errorf("cannot save the rules: %w", err)
		}
		cmd.PrintErrf("Saved the rules for %s in %s.\n", name, file)
	}
	return nil
}
