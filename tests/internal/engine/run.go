package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// A Result is everything that one command did.
type Result struct {
	// Failed reports an exit status other than 0.
	Failed bool
	// Output is what a person would see.
	Output string
	// Steps are those on providers' resources, in the order they began. For a command that
	// previews and then acts, they are the actions.
	Steps []Step
	// Messages are the engine's diagnostics by logical name, unwrapped and without colour.
	Messages map[string][]string
	Calls    []cloud.Call
	// Logs has the entries that each *.log file in the cloud's directory gained, by the file's name.
	Logs map[string][]json.RawMessage
}

// A Step is one thing that the engine did, or planned, for a resource.
type Step struct {
	Op   apitype.OpType
	Name string
	// Inputs and Outputs are the new ones, with secrets masked.
	Inputs, Outputs Map
}

// Changes returns the operations on each resource, joined by commas, leaving out same and refresh.
func (r Result) Changes() map[string]string {
	changes := map[string]string{}
	for _, step := range r.Steps {
		if step.Op != apitype.OpSame && step.Op != apitype.OpRefresh {
			changes[step.Name] = strings.TrimPrefix(changes[step.Name]+","+string(step.Op), ",")
		}
	}
	return changes
}

// Step returns the last step on a resource, or the zero value.
func (r Result) Step(name string) Step {
	var last Step
	for _, step := range r.Steps {
		if step.Name == name {
			last = step
		}
	}
	return last
}

// Said joins what the engine and the provider said about a resource.
func (r Result) Said(name string) string { return strings.Join(r.Messages[name], "\n") }

// Writes describes the cloud calls other than reads.
func (r Result) Writes() []string {
	var writes []string
	for _, call := range r.Calls {
		if call.Op != cloud.Read {
			writes = append(writes, call.String())
		}
	}
	return writes
}

// Run runs preview, up, refresh, destroy or import, and agrees to its question. An error is the
// harness's own; a command that fails sets [Result.Failed].
func (s *Stack) Run(args ...string) (Result, error) {
	events := cloud.Log[apitype.EngineEvent]{Path: s.path("events.log")}
	if err := os.Remove(events.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Result{}, err
	}
	cmd := s.Command(args...)
	cmd.Args = append(cmd.Args, "--non-interactive", "--color=never", "--event-log", events.Path)
	if args[0] != "preview" {
		cmd.Args = append(cmd.Args, "--yes")
	}
	result, err := s.Observe(cmd)
	all, logErr := events.Since(0)
	result.record(all, s.StepsOf)
	return result, errors.Join(err, logErr)
}

// Observe runs any command, and notes what the cloud and its logs see of it. Output has the streams
// that the command does not send elsewhere.
func (s *Stack) Observe(cmd *exec.Cmd) (Result, error) {
	calls := s.Cloud.Calls()
	callMark, callErr := calls.Mark()
	logMarks, logErr := s.Cloud.MarkLogs()
	if err := errors.Join(callErr, logErr); err != nil {
		return Result{}, err
	}
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = cmp.Or[io.Writer](cmd.Stdout, &output), cmp.Or[io.Writer](cmd.Stderr, &output)
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return Result{}, fmt.Errorf("starting %s: %w", cmd.Path, err)
	}
	result := Result{Failed: err != nil, Output: output.String(), Messages: map[string][]string{}}
	result.Calls, callErr = calls.Since(callMark)
	result.Logs, logErr = s.Cloud.LogsSince(logMarks)
	return result, errors.Join(callErr, logErr)
}

func (r *Result) record(events []apitype.EngineEvent, pkg string) {
	latest := map[string]int{}
	for _, event := range events {
		switch {
		case event.PreludeEvent != nil:
			r.Steps = nil
			clear(latest)
		case event.DiagnosticEvent != nil && event.DiagnosticEvent.URN != "":
			name := resource.URN(event.DiagnosticEvent.URN).Name()
			r.Messages[name] = append(r.Messages[name], colors.Never.Colorize(event.DiagnosticEvent.Message))
		case event.ResourcePreEvent != nil:
			if m := event.ResourcePreEvent.Metadata; isOf(pkg, m.Type) {
				latest[m.URN] = len(r.Steps)
				r.Steps = append(r.Steps, Step{Op: m.Op, Name: resource.URN(m.URN).Name()})
				r.Steps[latest[m.URN]].take(m.New)
			}
		case event.ResOutputsEvent != nil:
			if i, began := latest[event.ResOutputsEvent.Metadata.URN]; began {
				r.Steps[i].take(event.ResOutputsEvent.Metadata.New)
			}
		}
	}
}

// isOf reports whether a type is of a package. With no package, any type counts that is not the engine's own.
func isOf(pkg, token string) bool {
	own, _, _ := strings.Cut(token, ":")
	return own == pkg || pkg == "" && own != "pulumi"
}

func (s *Step) take(state *apitype.StepEventStateMetadata) {
	if state != nil {
		s.Inputs, s.Outputs = state.Inputs, state.Outputs
	}
}
