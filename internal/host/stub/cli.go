package stub

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// IsCLI reports whether a path names the Pulumi CLI.
func IsCLI(path string) bool { return strings.TrimSuffix(filepath.Base(path), ".exe") == "pulumi" }

// runCLI asks the run whether the command may start, and then becomes the next `pulumi` on PATH.
func runCLI() (int, error) {
	if err := leavePath(); err != nil {
		return 0, err
	}
	cmd := exec.Command("pulumi", os.Args[1:]...)
	if cmd.Err != nil {
		return 0, cmd.Err
	}
	// A script may have cleared the environment. The run then notices that nothing came through.
	if os.Getenv(Variable) != "" {
		dir, err := os.Getwd()
		if err != nil {
			return 0, err
		}
		answer, err := ask(Call{CLI: cmd.Path, Args: os.Args[1:], Dir: dir, Env: os.Environ()})
		if err != nil {
			return 0, err
		}
		if answer.Exit != nil {
			return *answer.Exit, nil
		}
		cmd.Env = append(os.Environ(), answer.Env...)
	}
	return become(cmd)
}

// leavePath takes this stub's folder off PATH, so that it can never start itself.
func leavePath() error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	self, err := os.Stat(executable)
	if err != nil {
		return err
	}
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		path, _ := exec.LookPath(filepath.Join(dir, "pulumi")) // without one, Stat fails
		found, err := os.Stat(path)
		return err == nil && os.SameFile(found, self)
	})
	return os.Setenv("PATH", strings.Join(dirs, string(os.PathListSeparator)))
}

func ask(call Call) (answer Answer, err error) {
	address, token, _ := strings.Cut(os.Getenv(Variable), " ")
	control, err := net.Dial("tcp", address)
	if err != nil {
		return answer, fmt.Errorf("the run that this command belongs to is over: %w", err)
	}
	defer control.Close()
	if err := json.NewEncoder(control).Encode(Request{Token: token, Called: &call}); err != nil {
		return answer, err
	}
	if err := json.NewDecoder(control).Decode(&answer); err != nil {
		return answer, fmt.Errorf("the run that this command belongs to is over: %w", err)
	}
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}
