package operation

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// An Event is something that the shim decided or noticed about a resource. Logs, reports and the
// conformance kit all read these. No event holds a secret.
type Event interface {
	Severity() diag.Severity
	Message() string
}

// A Quoting event has text from code that others wrote, and must be redacted before it is emitted.
type Quoting interface {
	Redacted(redact func(string) string) Event
}

type info struct{}

func (info) Severity() diag.Severity { return diag.Info }

type warning struct{}

func (warning) Severity() diag.Severity { return diag.Warning }

// Migrated is a state-only update.
type Migrated struct {
	info
	Reasons []Reason
	// ID is set if that changes too.
	ID *IDChanged
}

// Message implements [Event].
func (e Migrated) Message() string {
	var phrases []string
	for _, reason := range e.Reasons {
		phrases = append(phrases, reason.phrase())
	}
	message := fmt.Sprintf("migrating state (%s); the cloud is untouched.", strings.Join(phrases, "; "))
	if e.ID != nil {
		message += " " + e.ID.Message()
	}
	return message
}

// IDChanged is an ID that the engine will take only from a Read.
type IDChanged struct {
	info
	Old, New string
}

// Message implements [Event].
func (e IDChanged) Message() string {
	return fmt.Sprintf("Its ID changes from %q to %q. Pulumi keeps the old one until you run "+
		"`stateshim upgrade`, or `pulumi refresh`; after a refresh, read the preview before you update.", e.Old, e.New)
}

// Reading is a read of the cloud, the only call to it that migrating makes.
type Reading struct {
	info
	Why string
}

// Message implements [Event].
func (e Reading) Message() string { return "reading this resource from the cloud, " + e.Why }

// IgnoredPathMoved is an entry of ignoreChanges that names a value by its old path.
type IgnoredPathMoved struct {
	warning
	Old, New string
}

// Message implements [Event].
func (e IgnoredPathMoved) Message() string {
	return fmt.Sprintf("ignoreChanges has %q, and that value has moved; write %q", e.Old, e.New)
}

// HookResets is a state hook that undoes every upgrade.
type HookResets struct {
	warning
	Hook string
}

// Message implements [Event].
func (e HookResets) Message() string {
	return "a state hook of the provider resets the schema version of current state, " +
		"so its upgraders run on every call and their results cannot be stored. " +
		"The provider must make " + e.Hook + " keep the version of current state"
}

// HookRepeats is a state hook that changes migrated state again.
type HookRepeats struct {
	warning
	Hook string
	Keys []resource.PropertyKey
}

// Message implements [Event].
func (e HookRepeats) Message() string {
	return fmt.Sprintf("the provider's %s changes %v again after migrating, so the result cannot be stored. "+
		"The provider must make that hook leave current state alone, or replace it with a rule", e.Hook, e.Keys)
}

// Unstorable is a migration that fails in a way that the bridge alone would not, and so is left to the bridge.
type Unstorable struct {
	warning
	Why string
}

// Message implements [Event].
func (e Unstorable) Message() string { return "its migrated state cannot be stored, because " + e.Why }

// Redacted implements [Quoting].
func (e Unstorable) Redacted(redact func(string) string) Event { return Unstorable{Why: redact(e.Why)} }

// Unlabelled is state with no schema version, of a type that has upgraders. It is said once for a type.
type Unlabelled struct {
	warning
	Type    tokens.Type
	Current int
}

// Message implements [Event].
func (e Unlabelled) Message() string {
	return fmt.Sprintf("its state has no schema version, and %s is at version %d. By default the bridge takes such "+
		"state for current, and runs no upgrader. If it is older, add the rule `schemaVersion: 0`, "+
		"with a `when` that holds only for old state", e.Type, e.Current)
}

// A Notice is any other message, which only people read.
type Notice struct {
	Level diag.Severity
	Text  string
}

// Warning makes a notice.
func Warning(format string, args ...any) Notice {
	return Notice{diag.Warning, fmt.Sprintf(format, args...)}
}

// Severity implements [Event].
func (e Notice) Severity() diag.Severity { return e.Level }

// Message implements [Event].
func (e Notice) Message() string { return e.Text }

// Redacted implements [Quoting].
func (e Notice) Redacted(redact func(string) string) Event { return Notice{e.Level, redact(e.Text)} }

// Describe names a resource for a message, as in `certificate "web"`.
func Describe(urn resource.URN) string {
	if !urn.IsValid() {
		return "the provider's config"
	}
	token := string(urn.Type())
	kind := token[strings.LastIndex(token, ":")+1:]
	if strings.HasPrefix(token, "pulumi:providers:") {
		kind = "provider"
	}
	initial := min(1, len(kind))
	return fmt.Sprintf("%s%s %q", strings.ToLower(kind[:initial]), kind[initial:], urn.Name())
}
