package cli

import (
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/input"
	"github.com/stateshim/stateshim/internal/limit"
	"github.com/stateshim/stateshim/internal/moves"
	"github.com/stateshim/stateshim/migrate"
)

func readRules(cmd *cobra.Command, path string) (migrate.Set, error) {
	text, err := input.Read(path, cmd.InOrStdin(), limit.RuleFile)
	if err != nil {
		return migrate.Set{}, err
	}
	return migrate.Parse(input.Name(path), text)
}

func readMoves(cmd *cobra.Command, path string) (moves.Set, error) {
	text, err := input.Read(path, cmd.InOrStdin(), limit.RuleFile)
	if err != nil {
		return moves.Set{}, err
	}
	return moves.Parse(input.Name(path), text)
}
