package source

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// NoEdits is the [Syntax] of a language whose changes are only listed. The function spells a property.
type NoEdits func(property string) string

// Spell calls the function.
func (n NoEdits) Spell(property string) string { return n(property) }

// Field gives no edit.
func (NoEdits) Field(*Value, Field, Placement) []Edit { return nil }

// Add gives no edit.
func (NoEdits) Add(*Value, []Moved) []Edit { return nil }

// Remove gives no edit.
func (NoEdits) Remove(*Value, Field) []Edit { return nil }

// Unwrap gives no edit.
func (NoEdits) Unwrap(*Value) []Edit { return nil }

// Literal gives no edit.
func (NoEdits) Literal(*Value, resource.PropertyValue) []Edit { return nil }

// Step gives no edit.
func (NoEdits) Step(Step, Placement) []Edit { return nil }

// DropIndex gives no edit.
func (NoEdits) DropIndex(Step) []Edit { return nil }

// Mention gives no edit.
func (NoEdits) Mention(Mention, Member) []Edit { return nil }
