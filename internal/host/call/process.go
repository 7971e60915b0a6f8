package call

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// OfProcess reads the command of a running Pulumi CLI. It fails on systems without Linux's /proc.
func OfProcess(pid int) (Call, error) {
	in := func(name string) string { return filepath.Join("/proc", strconv.Itoa(pid), name) }
	words := func(text []byte) []string { return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00") }
	args, argsErr := os.ReadFile(in("cmdline"))
	env, envErr := os.ReadFile(in("environ"))
	cli, cliErr := os.Readlink(in("exe"))
	dir, dirErr := os.Readlink(in("cwd"))
	if err := errors.Join(argsErr, envErr, cliErr, dirErr); err != nil {
		return Call{}, err
	}
	c := Parse(stub.Call{CLI: cli, Args: words(args)[1:], Env: words(env)})
	c.Dir = dir // it has followed --cwd already
	return c, nil
}
