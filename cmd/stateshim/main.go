// Command stateshim migrates Pulumi state across provider upgrades.
package main

import (
	"os"

	"github.com/stateshim/stateshim/internal/cli"
	_ "github.com/stateshim/stateshim/internal/host/stub" // takes over when started in a plugin's place
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
