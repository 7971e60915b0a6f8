package source

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// A Project is a Pulumi project.
type Project struct {
	*workspace.Project
	// File is the name of its Pulumi.yaml, in the folder of Files.
	File  string
	Files *Files
}

// A Language reads programs, and never runs them.
type Language interface {
	// Uses lists the provider packages that the program depends on, with the versions that it now has.
	Uses(ctx context.Context, p Project) ([]workspace.PackageDescriptor, error)
	// Read finds the uses of some packages, in the project's own files.
	Read(ctx context.Context, p Project, packages []string) (Program, Syntax, error)
}

// An Edit replaces a span, which may be empty. Insertions at one place keep their order.
type Edit struct {
	Span Span
	Text string
	// Layout is nil, unless the edit also moves the text around it.
	Layout Layout
}

// A Layout makes all edits to a file, for a language in which indentation and separators depend on them together. Its
// values must be comparable.
type Layout interface {
	// Apply gives an error if the edits do not fit together. Each should add and remove the lines that it says.
	Apply(text []byte, edits []Edit) ([]byte, error)
}

// A Syntax spells edits for one program. It is given names as the schema has them, and must keep any text as text. Each
// method changes only what it must, so that edits inside a value still apply. One that cannot returns no edit.
type Syntax interface {
	// Spell is the name that the SDK gives a property. The schema's own name is always recognized too.
	Spell(property string) string
	// Field gives a field of an object another name, or another form.
	Field(owner *Value, f Field, to Placement) []Edit
	// Add puts fields into an object.
	Add(object *Value, fields []Moved) []Edit
	// Remove takes a field out of an object, with its separator. The edits for neighbours may overlap if they only delete.
	Remove(owner *Value, f Field) []Edit
	// Unwrap leaves the only item of a list.
	Unwrap(list *Value) []Edit
	// Literal replaces a literal with a string, a number or a bool.
	Literal(v *Value, to resource.PropertyValue) []Edit
	// Step makes a step to a property read another place.
	Step(s Step, to Placement) []Edit
	// DropIndex removes the step to a list's first element.
	DropIndex(s Step) []Edit
	// Mention names another member.
	Mention(m Mention, to Member) []Edit
}

// A Placement is where a property now is, within the same object.
type Placement struct {
	// Path has its new name. A longer one leads through new objects.
	Path []string
	// InList means that its value is now the only item of a list. A field is to wrap it, and a step to take the first.
	InList bool
	// Beside has further fields for the innermost new object.
	Beside []Moved
}

// A Moved is a field that goes to another object. Its value is on one line, and needs no edit.
type Moved struct {
	Name string
	From Field
}

// A Member is the new name for a [Mention].
type Member struct {
	// Token is that of the resource type, function, nested type or enum.
	Token string
	// Path is like the mention's, with its suffix and in the schema's spelling. Names that stay are as written.
	Path []string
}
