// Package rule runs migration rules on property maps. Package migrate is its public face.
package rule

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// Kind is a rule's name in the rule file.
type Kind string

// The kinds of rule.
const (
	Rename        Kind = "rename"
	Wrap          Kind = "wrap"
	Unwrap        Kind = "unwrap"
	KeyBy         Kind = "keyBy"
	Keys          Kind = "keys"
	Convert       Kind = "convert"
	Split         Kind = "split"
	Enum          Kind = "enum"
	Rewrite       Kind = "rewrite"
	Default       Kind = "default"
	Set           Kind = "set"
	Drop          Kind = "drop"
	SchemaVersion Kind = "schemaVersion"
	Refresh       Kind = "refresh"
	Func          Kind = "func"
)

// Side is a resource's inputs or its outputs.
type Side string

// The two sides.
const (
	Inputs  Side = "inputs"
	Outputs Side = "outputs"
)

// Keep says where the old name of a rename goes on working.
type Keep int

// The ways to keep an old name.
const (
	KeepNothing Keep = iota
	KeepInput
	KeepBoth
)

// A Rule is one step of a migration. Each kind uses only some of the fields.
type Rule struct {
	Kind Kind
	Path Path // what the rule acts on; a rename's `from`
	Only Side // empty for both
	When []Condition

	To        Path // rename
	Keep      Keep
	Key       string // keyBy
	Type      string // convert
	Separator string // split
	Values    []string
	Pattern   string // rewrite
	Match     *regexp.Regexp
	Replace   string
	Source    Source // default, set
	Version   int
	Name      string // func
	Func      func(resource.PropertyMap) (resource.PropertyMap, error)

	Origin string // file and line, for a rule from a file
	Err    error  // why the rule could not be built
}

// A Source is what default and set write: From if set, else Template if set, else Value.
type Source struct {
	Value    resource.PropertyValue
	From     Path
	Template []TemplatePart
}

// String describes the rule for messages. It holds nothing from state.
func (r *Rule) String() string {
	switch r.Kind {
	case Rename:
		return fmt.Sprintf("rename %s to %s", value.PathString(r.Path), value.PathString(r.To))
	case KeyBy:
		return fmt.Sprintf("key %s by %s", value.PathString(r.Path), r.Key)
	case Convert:
		return fmt.Sprintf("convert %s to %s", value.PathString(r.Path), r.Type)
	case SchemaVersion:
		return fmt.Sprintf("relabel as schema version %d", r.Version)
	case Refresh:
		return "refresh"
	case Func:
		return r.Name
	default:
		return fmt.Sprintf("%s %s", r.Kind, value.PathString(r.Path))
	}
}

// Title names the rule and, if it is from a file, its line.
func (r *Rule) Title() string {
	title := "`" + r.String() + "`"
	if r.Origin != "" {
		title += " (" + r.Origin + ")"
	}
	return title
}

// AppliesTo reports whether the rule acts on a side.
func (r *Rule) AppliesTo(side Side) bool {
	outputsOnly := r.Kind == Default || r.Kind == SchemaVersion || r.Kind == Refresh
	return (r.Only == "" || r.Only == side) && (side == Outputs || !outputsOnly)
}

// A Handle carries a value through a public type without making its fields public.
type Handle[T Rule | Condition] struct{ inner T }

// Hide makes a handle.
func Hide[T Rule | Condition](inner T) Handle[T] { return Handle[T]{inner} }

// Open returns a copy of what the handle carries.
func (h Handle[T]) Open() T { return h.inner }

// ChainOf opens public rules.
func ChainOf[H ~struct{ inner Rule }](handles []H) Chain {
	chain := make(Chain, len(handles))
	for i, h := range handles {
		chain[i] = Handle[Rule](h).Open()
	}
	return chain
}

// An Error says why a value cannot be migrated. It holds no value from state.
type Error struct {
	Problem string
	Fix     string
	// CauseUnknown means that the fix is general advice, and the cause may as well be a value.
	CauseUnknown bool
}

func (e *Error) Error() string { return strings.TrimSpace(e.Problem + ". " + e.Fix) }
