// Package stub is what stateshim does when the engine starts it in a plugin's place: it starts the real
// plugin, reports its port to the run, and gives the engine the port of the run's relay.
//
// It stands in for the Pulumi CLI too, so that the run hears of each call that a script makes.
//
// Importing it is enough. It takes over while packages are initialized, and imports only the standard
// library, so that no plugin waits for Pulumi's packages to compile their JSON schemas.
package stub

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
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
// and output, and returns its exit code. Only the port that it announces, and that of the engine, are others.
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
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)

	address, token, _ := strings.Cut(os.Getenv(Variable), " ")
	control, err := net.Dial("tcp", address)
	if err != nil {
		return 0, fmt.Errorf("the run that %s belongs to is over: %w", target.Path, err)
	}
	restarts := target.Kind == Provider && os.Getenv(RestartVariable) == token
	args, logPort := slices.Clone(os.Args[1:]), 0
	if last := len(args) - 1; target.Kind == Provider && last >= 0 && strings.Contains(args[last], ":") {
		logs, port, err := relayEngine(address, Request{Token: token, Engine: args[last]})
		if err != nil {
			return 0, err
		}
		defer logs.Close()
		args[last], logPort = fmt.Sprintf("127.0.0.1:%d", port), port
	}
	s := &supervisor{path: target.Path, args: args, control: control, holdsPanics: restarts, answers: make(chan Answer, 1)}
	p, err := s.start(func(port int) (string, bool) {
		request := Request{Token: token, Started: report(target, port)}
		request.Started.Restarts, request.Started.LogPort = restarts, logPort
		_ = json.NewEncoder(control).Encode(request) // a failure closes answers
		a := <-s.answers
		if a.Port == 0 {
			fmt.Fprintln(os.Stderr, "stateshim:", a.Error)
		}
		return fmt.Sprintln(a.Port), a.Port != 0
	})
	if err != nil {
		return 0, err
	}
	go s.listen()
	if restarts {
		p = s.keepAlive(p, interrupts)
	}
	<-p.ended
	if p.cmd.ProcessState == nil {
		return 0, p.err
	}
	return ExitCode(p.cmd.ProcessState), nil
}

// relayEngine gets a port that leads to the engine for as long as the connection is open.
func relayEngine(run string, request Request) (_ net.Conn, port int, err error) {
	conn, err := net.Dial("tcp", run)
	if err != nil {
		return nil, 0, err
	}
	var a Answer
	if err := errors.Join(json.NewEncoder(conn).Encode(request), json.NewDecoder(conn).Decode(&a)); err != nil || a.Port == 0 {
		return nil, 0, errors.Join(fmt.Errorf("the run does not serve this plugin: %s", a.Error), err, conn.Close())
	}
	return conn, a.Port, nil
}

func report(target Plugin, port int) *Report {
	r := &Report{Plugin: target, Port: port, Environment: environmentDigest(os.Environ())}
	r.LegacyDiff = os.Getenv("PULUMI_ENABLE_LEGACY_DIFF")
	r.Call, r.Parent = os.Getenv(CallVariable), os.Getppid()
	if len(os.Args) > 1 {
		r.Engine = os.Args[len(os.Args)-1]
	}
	if target.Kind == Language {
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
