// Command demo shows a provider upgrade on the real Pulumi CLI: failing, mended by `stateshim fix` and
// `stateshim upgrade`, and with a provider that links the shim.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// A scene is a copy of the broken stack, and the commands to run on it.
type scene struct {
	title, text string
	// linked gives the new provider the shim.
	linked bool
	// commands has a ! before each that is meant to fail.
	commands []string
}

var scenes = []scene{
	{
		title: "An upgrade breaks a stack",
		text: "The stack was deployed with acme 1.0.0, and its program now uses 2.0.0. There a domain's output\n" +
			"`verification` is the list `verifications`, and a service principal's ID has a prefix.",
		commands: []string{"! pulumi preview"},
	},
	{
		title:    "One command edits the program, and one migrates the state",
		text:     "The provider is the same binary, and knows nothing of stateshim.",
		commands: []string{"stateshim fix", "! pulumi preview", "stateshim upgrade --yes", "pulumi preview --expect-no-changes"},
	},
	{
		title:    "Or the provider's maintainers change one line",
		text:     "The broken stack again, but acme 2.0.0 calls provider.Main in place of tfbridge.Main.",
		linked:   true,
		commands: []string{"stateshim fix", "pulumi preview"},
	},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	if err != nil {
		return err
	}
	defer toolchain.Close()
	broken, err := brokenStack(toolchain)
	if err != nil {
		return err
	}
	for i, s := range scenes {
		fmt.Printf("\n=== %d. %s ===\n\n%s\n", i+1, s.title, s.text)
		if err := s.play(broken, stateshim); err != nil {
			return err
		}
	}
	return nil
}

// brokenStack has the old release's state and program, with only the version raised.
func brokenStack(toolchain *acmetest.Toolchain) (*engine.Stack, error) {
	program := programs.Join(programs.Domain, programs.Principal)
	stack, err := toolchain.NewStack()
	if err != nil {
		return nil, err
	}
	if err := stack.Write(program(acme.Old)); err != nil {
		return nil, err
	}
	result, err := stack.Run("up", "--skip-preview")
	if err != nil {
		return nil, err
	}
	if result.Failed {
		return nil, fmt.Errorf("cannot deploy the stack:\n%s", result.Output)
	}
	raised := program(acme.Old)
	raised.Release = acme.New
	return stack, stack.Write(raised)
}

func (s scene) play(broken *engine.Stack, stateshim string) error {
	stack, err := broken.Clone()
	if err != nil {
		return err
	}
	if err := stack.Install(acmetest.Plugin{Release: acme.New, Shim: s.linked}); err != nil {
		return err
	}
	for _, line := range s.commands {
		line, fails := strings.CutPrefix(line, "! ")
		fmt.Printf("\n$ %s\n", line)
		cmd := command(stack, stateshim, line)
		result, err := stack.Observe(cmd)
		if err != nil {
			return err
		}
		if result.Failed != fails {
			return fmt.Errorf("`%s` ended unexpectedly:\n%s", line, result.Output)
		}
		// The project is in a temporary folder, whose path says nothing.
		show(strings.ReplaceAll(result.Output, cmd.Dir, "."))
		if !fails {
			fmt.Printf("  [calls to the cloud: %d]\n", len(result.Calls))
		}
	}
	return nil
}

func command(stack *engine.Stack, stateshim, line string) *exec.Cmd {
	words := strings.Fields(line)
	if words[0] == "stateshim" {
		return stack.Tool(stateshim, words[1:]...)
	}
	return stack.Command(append(words[1:], "--non-interactive", "--color=never")...)
}

// show prints a command's output without Pulumi's progress, whose messages its summary repeats.
func show(output string) {
	for _, heading := range []string{"Diagnostics:\n", "Resources:\n"} {
		if at := strings.Index(output, heading); at >= 0 {
			output = strings.ReplaceAll(output[at:], "\n\n", "\n")
			break
		}
	}
	for line := range strings.Lines(strings.TrimSpace(output)) {
		fmt.Println(strings.TrimRight("  "+line, " \n"))
	}
}
