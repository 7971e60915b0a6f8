package command

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// AskPassphrase asks on the terminal, without an echo, until isRight accepts the answer.
func AskPassphrase(cmd *cobra.Command, isRight func(string) bool) (string, error) {
	terminal, _ := cmd.InOrStdin().(*os.File)
	for {
		cmd.PrintErr("Enter your passphrase to unlock config/secrets: ")
		typed, err := term.ReadPassword(int(terminal.Fd()))
		cmd.PrintErrln()
		if err != nil {
			return "", fmt.Errorf("cannot read the passphrase: %w", err)
		}
		if isRight(string(typed)) {
			return string(typed), nil
		}
		cmd.PrintErrln("That is not the passphrase.")
	}
}
