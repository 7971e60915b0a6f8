package main

import (
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// runImport runs a `pulumi stack import` that reads stdin. It asks before, with half of the input given,
// while the stack is locked, and after.
func runImport(cli *exec.Cmd) {
	state, err := io.ReadAll(os.Stdin)
	must(err)
	input, err := cli.StdinPipe()
	must(err)
	cli.Stdout, cli.Stderr = os.Stdout, os.Stderr

	ask("before-import", cli)
	must(cli.Start())
	_, err = input.Write(state[:len(state)/2])
	must(err)
	ask("reading-import", cli)
	_, err = input.Write(state[len(state)/2:])
	must(err)
	must(input.Close())

	ended := make(chan error, 1)
	go func() { ended <- cli.Wait() }()
	// The lock is held so briefly that this may miss it, and then asks after the end.
	for len(ended) == 0 && !isLocked() {
		time.Sleep(100 * time.Microsecond)
	}
	ask("locked-import", cli)
	must(<-ended)
	ask("after-import", cli)
}

func isLocked() bool {
	backend, err := url.Parse(os.Getenv("PULUMI_BACKEND_URL"))
	must(err)
	locks, err := filepath.Glob(filepath.Join(backend.Path, ".pulumi", "locks", "*", "*", "*", "*.json"))
	must(err)
	return len(locks) > 0
}
