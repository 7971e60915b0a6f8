package report

import (
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A Finding is one thing to say about a resource, or with no URN about the stack.
type Finding struct {
	URN     resource.URN `json:"urn,omitempty"`
	Kind    Kind         `json:"kind"`
	What    string       `json:"what"`
	Details []string     `json:"details,omitempty"`
	Fix     string       `json:"fix,omitempty"`
	// Dependents are blocked only because this resource is.
	Dependents []resource.URN `json:"dependents,omitempty"`

	Changes  []Change `json:"changes,omitempty"`
	Position Position `json:"position,omitzero"`
	// Edit is what the program must change. Where there are several, each has a note of its own too.
	Edit *Edit `json:"edit,omitempty"`
}

// A Kind is what a finding is about.
type Kind string

// The kinds.
const (
	KindMigrate Kind = "migrate"
	KindForget  Kind = "forget"
	KindAdopt   Kind = "adopt"

	KindCreate  Kind = "create"
	KindUpdate  Kind = "update"
	KindReplace Kind = "replace"
	KindDelete  Kind = "delete"
	KindAllowed Kind = "allowed"

	KindRename    Kind = "rename"
	KindSplit     Kind = "split"
	KindExists    Kind = "exists"
	KindMoveFile  Kind = "moveFile"
	KindChangedID Kind = "changedId"
	KindNotKnown  Kind = "notKnown"
	KindEdit      Kind = "edit"
	KindProvider  Kind = "provider"
	KindError     Kind = "error"
	KindWaits     Kind = "waits"
	KindNote      Kind = "note"
)

// A Change is one value that differs. A side that has none is left out, and a secret one is "[secret]".
type Change struct {
	// Field is the part of the resource's entry, such as "id" or "outputs". Path leads to the value inside that.
	Field plan.Field      `json:"field"`
	Path  string          `json:"path,omitempty"`
	From  json.RawMessage `json:"from,omitempty"`
	To    json.RawMessage `json:"to,omitempty"`
	// Source is where a change in state comes from, or who causes a real one.
	Source Source `json:"source"`
}

// A Source is where a change comes from.
type Source string

// The sources.
const (
	FromUpgrader    Source = "upgrader"
	FromRule        Source = "rule"
	FromReference   Source = "reference"
	FromSchema      Source = "schema"
	FromRead        Source = "read"
	FromHash        Source = "hash"
	FromGuess       Source = "assumed"
	FromNewVersion  Source = "newVersion"
	FromConsequence Source = "consequence"
	FromProgram     Source = "program"
	FromDrift       Source = "drift"
	FromUnknown     Source = "unknown"
)

// A Position is a place in the program's source. The file is relative to the project.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
}

// An Edit is a change to make in the program.
type Edit struct {
	// Option is the resource option that has the path. It is empty for an input.
	Option string `json:"option,omitempty"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	// Value is what to give there, if that is known and no secret.
	Value json.RawMessage `json:"value,omitempty"`
}
