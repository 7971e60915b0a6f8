// Command demo shows two provider upgrades on the real Pulumi CLI, first failing and then with the shim.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/engine"
	"github.com/stateshim/stateshim/tests/programs"
)

type story struct {
	title, change string
	program       programs.Source
	// breaks is the command that fails without the shim.
	breaks []string
}

var stories = []story{
	{
		"A renamed output",
		"In acme 2.0.0 a domain's `verification` is the list `verifications`. The program now reads\n" +
			"${domain.verifications[0].methods[0].record} into a DNS record.",
		programs.Domain, []string{"up"},
	},
	{
		"A changed ID",
		"In acme 2.0.0 a service principal's ID starts with /servicePrincipals/. The program is unchanged:\n" +
			"it passes ${principal.id} to a password, which any other ID would replace.",
		programs.Principal, []string{"preview"},
	},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	fmt.Fprintln(os.Stderr, "Building the example provider...")
	toolchain, err := engine.Prepare()
	if err != nil {
		return err
	}
	defer toolchain.Close()
	for i, s := range stories {
		fmt.Printf("\n=== %d. %s ===\n\n%s\n", i+1, s.title, s.change)
		if err := s.tell(toolchain); err != nil {
			return err
		}
	}
	return nil
}

func (s story) tell(toolchain *engine.Toolchain) error {
	stack, err := toolchain.NewStack()
	if err != nil {
		return err
	}
	if err := stack.Write(s.program(acme.Old)); err != nil {
		return err
	}
	if _, err := expect(stack, false, "up", "--skip-preview"); err != nil {
		return err
	}
	if err := stack.Write(s.program(acme.New)); err != nil {
		return err
	}

	fmt.Println("\n--- Deployed with 1.0.0, upgraded to 2.0.0 without stateshim ---")
	if err := show(stack, true, s.breaks...); err != nil {
		return err
	}

	fmt.Println("\n--- The same, but 2.0.0 calls provider.Main in place of tfbridge.Main ---")
	if err := stack.Install(acme.Plugin{Release: acme.New, Shim: true}); err != nil {
		return err
	}
	for _, args := range [][]string{{"preview"}, {"up", "--skip-preview"}, {"preview", "--expect-no-changes"}} {
		if err := show(stack, false, args...); err != nil {
			return err
		}
	}
	return nil
}

// show runs a command and prints it as a terminal would.
func show(stack *engine.Stack, fails bool, args ...string) error {
	fmt.Printf("\n$ pulumi %s\n", strings.Join(args, " "))
	result, err := expect(stack, fails, args...)
	if err != nil {
		return err
	}
	for line := range strings.Lines(result.Output) {
		// Lines that start with @ only say that the CLI is still working.
		if line = strings.TrimRight(line, " \n"); line != "" && !strings.HasPrefix(line, "@") {
			fmt.Println("  " + line)
		}
	}
	fmt.Printf("  [calls to the cloud: %d]\n", len(result.Calls))
	return nil
}

// expect runs a command, and returns an error unless it fails or succeeds as the story says.
func expect(stack *engine.Stack, fails bool, args ...string) (engine.Result, error) {
	result, err := stack.Run(args...)
	if err == nil && result.Failed != fails {
		err = errors.New("pulumi " + args[0] + " ended unexpectedly:\n" + result.Output)
	}
	return result, err
}
