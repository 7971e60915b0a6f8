package checks

import (
	"strings"

	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// checkHooks reports the layer's warnings that a hook keeps the migration from ending.
func checkHooks(p *process) (found findings) {
	if warning, ok := firstEvent[operation.HookResets](p); ok {
		found = found.with(Finding{
			Check: Idempotent, Path: bridgestate.MetaKey, Problem: warning.Message(),
			Advice: "remove the hook, and declare a `schemaVersion` rule whose `when` holds only for old state",
		})
	}
	if warning, ok := firstEvent[operation.HookRepeats](p); ok {
		found = found.with(Finding{Check: Idempotent, Problem: warning.Message()})
	}
	if warning, ok := firstEvent[operation.Unstorable](p); ok {
		found = found.with(Finding{Check: Idempotent, Problem: warning.Message()})
	}
	return found
}

// checkSecondRun takes the result through the layer again, and then through the bare provider.
func checkSecondRun(t target, result migrate.State) (found findings) {
	p := t.kit.newProcess()
	e := engine{t, p}
	diff, err := e.diff(result, result.Inputs)
	if diff.Changes {
		_, _ = e.update(result, result.Inputs) // the barrier stops a real one
	}
	again, hasMigrated := firstEvent[operation.Migrated](p)
	switch {
	case err != nil:
		found = found.with(Finding{Check: Idempotent, Problem: "the second run fails: " + status.Convert(err).Message()})
	case hasMigrated:
		found = found.with(Finding{
			Check: Idempotent, Problem: "the second run has more to do: " + again.Message(),
			Advice: "a state hook, TransformOutputs or a rule gives another result each time; " +
				"make it leave migrated state alone",
		})
	}
	return found.with(checkBareRun(t, result, err == nil && !diff.Changes)...)
}

// checkBareRun counts a change only if there is none with the shim.
func checkBareRun(t target, result migrate.State, isUnchangedWithShim bool) findings {
	if !t.kit.acceptsSecrets { // the engine strips the marks
		result.Inputs = value.Plain(result.Inputs)
		result.Outputs = value.Plain(result.Outputs)
	}
	diff, err := engine{t, t.kit.newBarrier()}.diff(result, result.Inputs)
	f := Finding{Check: BareReads, Advice: "state must be what the provider itself would write; " +
		"look for a rule that adds a name or a value that the provider does not know"}
	switch {
	case err != nil:
		f.Problem = "without the shim, Diff fails: " + status.Convert(err).Message()
	case diff.Changes && isUnchangedWithShim:
		f.Path = strings.Join(innermost(diff.Differing), ", ")
		f.Problem = "without the shim, Diff finds a change"
	default:
		return nil
	}
	return findings{f}
}
