// Package stub is what stateshim does when the engine starts it in a plugin's place: it starts the real
// plugin, reports its port to the run, and gives the engine the port of the run's relay.
//
// It stands in for the Pulumi CLI too, so that the run hears of each call that a script makes.
//
// Importing it is enough. It takes over while packages are initialized, and imports only the standard
// library, so that no plugin waits for Pulumi's packages to compile their JSON schemas.
package stub

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func init() {
	var standIn func() (int, error)
	switch name := filepath.Base(os.Args[0]); {
	case IsCLI(name):
		standIn = runCLI
	case strings.HasPrefix(name, "pulumi-") && os.Getenv(Variable) != "":
		standIn = runPlugin
	default:
		return
	}
	code, err := standIn()
	if err != nil {
		fmt.Fprintln(os.Stderr, "stateshim:", err)
		code = 1
	}
	os.Exit(code)
}

// runPlugin runs the real plugin as the engine would have, with the same arguments, directory, environment
// and output, and returns its exit code. Only the port that it announces is another.
func runPlugin() (int, error) {
	self, err := exec.LookPath(os.Args[0])
	if err != nil {
		return 0, err
	}
	var target Plugin
	if data, err := os.ReadFile(noteOf(self)); err != nil {
		return 0, err
	} else if err := json.Unmarshal(data, &target); err != nil {
		return 0, err
	}
	// The engine interrupts the whole process group. The plugin decides what that means.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	address, token, _ := strings.Cut(os.Getenv(Variable), " ")
	control, err := net.Dial("tcp", address)
	if err != nil {
		return 0, fmt.Errorf("the run that %s belongs to is over: %w", target.Path, err)
	}
	output, input, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(target.Path, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, input, os.Stderr
	if err := errors.Join(cmd.Start(), input.Close()); err != nil {
		return 0, err
	}
	answers := make(chan Answer, 1)
	go func() {
		decoder := json.NewDecoder(control)
		for a := (Answer{}); decoder.Decode(&a) == nil; {
			answers <- a
		}
		// The run is over, and the engine has not stopped this plugin.
		_ = cmd.Process.Kill()
		endGroup()
		close(answers)
	}()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		lines := bufio.NewReader(output)
		first, _ := lines.ReadString('\n')
		if port, err := strconv.Atoi(strings.TrimSpace(first)); err == nil {
			request := Request{Token: token, Started: report(target, port)}
			_ = json.NewEncoder(control).Encode(request) // a failure closes answers
			a := <-answers
			if a.Port == 0 {
				fmt.Fprintln(os.Stderr, "stateshim:", a.Error)
				_ = cmd.Process.Kill()
				return
			}
			first = fmt.Sprintln(a.Port)
		}
		_, _ = io.Copy(os.Stdout, io.MultiReader(strings.NewReader(first), lines)) // ends with the engine or the plugin
	}()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	select {
	case <-copied:
	case <-time.After(time.Second): // something that the plugin started holds its output open
	}
	return ExitCode(cmd.ProcessState), nil
}

func report(target Plugin, port int) *Report {
	r := &Report{Plugin: target, Port: port, Environment: environmentDigest(os.Environ())}
	r.LegacyDiff = os.Getenv("PULUMI_ENABLE_LEGACY_DIFF")
	if len(os.Args) > 1 {
		r.Engine = os.Args[len(os.Args)-1]
	}
	if target.Kind == "language" {
		r.Variables = os.Environ()
	}
	return r
}

// environmentDigest tells apart providers with equal config that get other credentials through
// envVarMappings.
func environmentDigest(variables []string) string {
	variables = slices.DeleteFunc(slices.Sorted(slices.Values(variables)), setByEngine)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(variables, "\x00"))))
}

// setByEngine matches the variables that the engine gives to some providers of an operation and not to others.
func setByEngine(entry string) bool {
	switch name, _, _ := strings.Cut(entry, "="); name {
	case "PULUMI_CONFIG", "PULUMI_PROJECT", "PULUMI_NODEJS_PROJECT",
		"PULUMI_OTEL_EXPORTER_OTLP_ENDPOINT", "PULUMI_LOG_OTLP_ENDPOINT":
		return true
	default:
		return strings.HasPrefix(name, "PULUMI_RUNTIME_")
	}
}
