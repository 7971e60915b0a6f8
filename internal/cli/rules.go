package cli

import (
	"github.com/spf13/cobra"

	"github.com/stateshim/stateshim/internal/input"
	"github.com/stateshim/stateshim/internal/limit"
	"github.com/stateshim/stateshim/migrate"
)

func readRules(cmd *cobra.Command, path string) (migrate.Set, error) {
	text, err := input.Read(path, cmd.InOrStdin(), limit.RuleFile)
	if err != nil {
		return migrate.Set{}, err
	}
	return migrate.Parse(input.Name(path), text)
}
