package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
	"github.com/stateshim/stateshim/migrate"
)

// ReadRules reads a rule file.
func ReadRules(cmd *cobra.Command, path string) (migrate.Set, error) {
	text, err := textfile.Read(path, cmd.InOrStdin(), limit.RuleFile)
	if err != nil {
		return migrate.Set{}, err
	}
	return migrate.Parse(textfile.Name(path), text)
}

// ReadMoves reads a move file.
func ReadMoves(cmd *cobra.Command, path string) (moves.Set, error) {
	text, err := textfile.Read(path, cmd.InOrStdin(), limit.RuleFile)
	if err != nil {
		return moves.Set{}, err
	}
	return moves.Parse(textfile.Name(path), text)
}

// ReadRulesAndMoves reads the files of a command that stands in front of providers. movesPath may be empty.
func ReadRulesAndMoves(cmd *cobra.Command, rulePaths []string, movesPath string) ([]host.RuleFile, *moves.Set, error) {
	var files []host.RuleFile
	for _, path := range rulePaths {
		set, err := ReadRules(cmd, path)
		if err != nil {
			return nil, nil, err
		}
		file, err := host.NewRuleFile(textfile.Name(path), set)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, file)
	}
	if movesPath == "" {
		return files, nil, nil
	}
	set, err := ReadMoves(cmd, movesPath)
	return files, &set, err
}

// ErrAdoptNeedsUpgrade is for the commands that take a move file and cannot adopt.
var ErrAdoptNeedsUpgrade = errors.New("the move file has `adopt`, which needs the provider. " +
	"Apply it with `stateshim upgrade --moves`")
