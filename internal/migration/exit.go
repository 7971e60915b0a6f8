package migration

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// All state that goes to the engine passes one of the two edits here. Each protects secrets, and then adds
// the kept names, which take their marks from the new ones.

// outputsExit is the last edit to outputs. In exit, the caller sets what depends on whether the provider or the
// shim made the outputs.
func (s *step) outputsExit(exit secrets.Exit) func(resource.PropertyMap) resource.PropertyMap {
	exit = s.exit(exit)
	return func(outputs resource.PropertyMap) resource.PropertyMap {
		return s.entry.Rules.WithKept(exit.Protect(outputs))
	}
}

// exit fills in what the step knows about the outputs' secrets.
func (s *step) exit(exit secrets.Exit) secrets.Exit {
	exit.Stored, exit.Sent = s.given.outputs, s.now.outputs
	exit.OldInputs, exit.NewInputs = s.now.inputs, s.now.news
	return exit
}

// inputsExit is the last edit to inputs. used shows which kept names the program has.
func (s *step) inputsExit(exit secrets.Exit, used []rule.Change) func(resource.PropertyMap) resource.PropertyMap {
	return func(inputs resource.PropertyMap) resource.PropertyMap {
		return s.inputRules.WithUsed(exit.Protect(inputs), used)
	}
}

// answerOfProvider is the [secrets.Exit] for state that the provider returned.
func (s *step) answerOfProvider() secrets.Exit {
	hasSecrets := s.now.outputs.ContainsSecrets() || s.now.inputs.ContainsSecrets()
	return secrets.Exit{Upgraded: hasSecrets && s.providerWillUpgrade(), MayHaveMoved: s.mayHaveMoved}
}

// mayHaveMoved reports whether a migration, in any operation, could have put a value at an output.
func (s *step) mayHaveMoved(key resource.PropertyKey) bool {
	if s.inputRules.MovesTo(rule.Path{string(key)}) || s.Upgrader.HasHooks(s.entry.Type) {
		return true
	}
	// An upgrader can move anything. The bridge renames a list that becomes its element, or the reverse.
	version, isBridged := s.schemaVersion()
	content, markedWhole := value.Unwrap(s.given.outputs[key])
	return isBridged && (version > 0 || markedWhole && (content.IsArray() || content.IsObject()))
}
