// Package source is what `stateshim fix` knows of a program, in any language. A [Language] reads the program into this
// form and spells the edits. Package rewrite decides on them.
package source

// A Span is a part of a file, in bytes of its text as [Files] gives it. The file is relative to the project, with slashes.
type Span struct {
	File  string `json:"file"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// A Program has each place where a program uses a provider's package.
type Program struct {
	Calls    []Call    `json:"calls"`
	Reads    []Read    `json:"reads"`
	Mentions []Mention `json:"mentions"`
	Gaps     []Gap     `json:"gaps"`
	// Edits need no facts, as when an import path has the major version in it.
	Edits []Edit `json:"-"`
}

// A Target is a resource type or a function, as the program names it. It need not exist in either version.
type Target struct {
	Package string `json:"package"`
	// Path has the modules and then the member, as in ["s3", "Bucket"] or ["get_ami_output"]. Letter case, underscores
	// and the module "index" do not count. It is ["Provider"] for an explicit provider, and for the package's config.
	Path []string `json:"path"`
}

// A Call gives inputs to a resource or a provider, or arguments to a function.
type Call struct {
	Target
	Span Span `json:"span"`
	// Args is nil if there are none.
	Args *Value `json:"args"`
	// Partial means that required inputs may be missing, as in the state of a `get`, or in one of several settings files.
	Partial bool `json:"partial"`
	// Options has ignoreChanges, replaceOnChanges, hideDiffs and additionalSecretOutputs, under those names.
	Options map[string]*Value `json:"options"`
}

// A Form is how a value is written.
type Form string

// The forms.
const (
	Object  Form = "object"
	List    Form = "list"
	String  Form = "string" // a literal
	Number  Form = "number"
	Bool    Form = "bool"
	Nothing Form = "nothing" // null, undefined or None
	Other   Form = "other"   // any other expression
)

// A Value is an expression. One that reaches several calls is given for each, with the same span.
type Value struct {
	Span Span `json:"span"`
	Form Form `json:"form"`
	// Text is the value of a literal.
	Text   string   `json:"text"`
	Fields []Field  `json:"fields"`
	Items  []*Value `json:"items"`
	// Sources has what is spread into an object or a list. For [Other] it has the values that the expression can come
	// from: a variable's, the branches of a condition, or what a function returns.
	Sources []*Value `json:"sources"`
	// Opaque means that it can also come from, or hold, something that the reader cannot follow.
	Opaque bool `json:"opaque"`
	// Type is the form that the value of an [Other] has when the program runs, if that is known.
	Type Form `json:"type"`
	// Encoded means that it is a config secret, whose text may be the JSON of a list or an object.
	Encoded bool `json:"encoded"`
	// IsRead means that it is the end of a [Read].
	IsRead bool `json:"isRead"`
	// Pinned means that other code depends on its form, so it must not be changed in place.
	Pinned bool `json:"pinned"`
	// Style is for the language's own use.
	Style string `json:"style"`
}

// A Field is one property of an object.
type Field struct {
	Name string `json:"name"`
	// Key is the name's text, and Span the whole field's.
	Key   Span   `json:"key"`
	Span  Span   `json:"span"`
	Value *Value `json:"value"`
	// Pinned means that other code depends on its name, as when the program reads it or declares it in a type.
	Pinned bool   `json:"pinned"`
	Style  string `json:"style"`
}

// A Read is a way into the outputs of a resource, the results of a function, or the config. Its steps may lie far apart,
// and reads that begin alike share those spans.
type Read struct {
	Target
	Steps []Step `json:"steps"`
	// Followed means that every use of the last step's value is a longer read, or needs none of its properties.
	Followed bool `json:"followed"`
}

// A Step goes to a property, or to an element of a list or a map.
type Step struct {
	// Name is empty for an element.
	Name string `json:"name"`
	// Index is an element's, if that is a literal number. It is nil for any other, as in a loop.
	Index *int `json:"index"`
	// Span is the name's text, or the whole of an element's access, such as `[0]`.
	Span  Span   `json:"span"`
	Style string `json:"style"`
}

// A Mention is a place that names a member of the package: a resource type, a function, a nested type, or an enum's
// constant. The member may have an SDK's suffix, such as Args or Output.
type Mention struct {
	Target
	// Spans has one for each name of the path. It is the zero value for a name that is not written here.
	Spans []Span `json:"spans"`
	// Missing means that the installed SDK is known to lack it.
	Missing bool   `json:"missing"`
	Style   string `json:"style"`
}

// A Gap is a place where the reader may have missed a use, such as a transform or a file that it cannot parse.
type Gap struct {
	Span Span `json:"span"`
	// Target has no path if the type is not known, and no package either if that is not.
	Target
	// Names, if any, are words at that place. The gap then matters only if one of them has changed.
	Names []string `json:"names"`
	// What ends the sentence "It cannot follow …".
	What string `json:"what"`
}
