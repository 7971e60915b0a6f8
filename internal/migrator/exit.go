package migrator

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// An Exit makes the last edit to state that goes to the engine. It protects secrets, and then adds the kept names,
// which take their marks from the new ones.
type Exit struct {
	migration Migration
	marks     secrets.Exit
}

// exitOf completes marks, in which the caller sets what depends on whether the provider or the shim made the outputs.
func exitOf(m Migration, marks secrets.Exit) Exit {
	marks.Stored = m.Given.Outputs
	marks.Sent = m.Now.Outputs
	marks.OldInputs = m.Now.Inputs
	marks.NewInputs = m.Now.News
	return Exit{m, marks}
}

// ExitOfCreate is for the state of a new resource.
func ExitOfCreate(m Migration) Exit { return exitOf(m, secrets.Exit{}) }

// ExitOfAnswer is for what the provider's Read or Update has made of a migration.
func ExitOfAnswer(ctx context.Context, m Migration) Exit {
	hasSecrets := m.Now.Outputs.ContainsSecrets() || m.Now.Inputs.ContainsSecrets()
	return exitOf(m, secrets.Exit{
		Upgraded:     hasSecrets && m.isBehind(ctx),
		MayHaveMoved: func(key resource.PropertyKey) bool { return mayHaveMoved(ctx, m, key) },
	})
}

// Outputs edits outputs.
func (e Exit) Outputs(outputs resource.PropertyMap) resource.PropertyMap {
	return e.migration.entry.Rules.WithKept(e.marks.Protect(outputs))
}

// ReadInputs edits the inputs of a Read. A provider derives those from its outputs, under names that the stored
// inputs may not have.
func (e Exit) ReadInputs(inputs, outputs resource.PropertyMap) resource.PropertyMap {
	m := e.migration
	marks := secrets.Exit{Stored: m.Now.Inputs, Sent: m.Now.Inputs}
	if outputs != nil {
		marks.Like = resource.PropertyMap{}
		for _, key := range value.ChangedKeys(m.Given.Outputs, outputs) {
			marks.Like[key] = outputs[key]
		}
	}
	return m.inputRules.WithKeptInputs(marks.Protect(inputs), m.ruledInputs.Changes)
}

// mayHaveMoved reports whether a migration, in any operation, could have put a value at an output.
func mayHaveMoved(ctx context.Context, m Migration, key resource.PropertyKey) bool {
	if m.inputRules.MovesTo(rule.Path{string(key)}) || m.Upgrader.HasHooks(m.entry.Type) {
		return true
	}
	// An upgrader can move anything. The bridge renames a list that becomes its element, or the reverse.
	version, isBridged := m.SchemaVersion(ctx)
	content, markedWhole := value.Unwrap(m.Given.Outputs[key])
	return isBridged && (version > 0 || markedWhole && (content.IsArray() || content.IsObject()))
}
