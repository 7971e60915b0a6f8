// Command stateshim migrates Pulumi state across provider upgrades.
package main

import (
	"os"

	"github.com/stateshim/stateshim/internal/cli"
	"github.com/stateshim/stateshim/internal/runner"
)

func main() {
	if runner.IsStub() {
		os.Exit(runner.Stub())
	}
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
