package migrator

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/migrate"
)

// A Provider is what the migrator asks about the resource of one call. No question changes the cloud. An error is the
// provider's own, and may quote secrets.
//
// Ask only a bridged provider for a previewed Create or Update. That plans as its Diff does, where another may build
// an image or write a file.
type Provider interface {
	// Check is the engine's own Check, with other values.
	Check(ctx context.Context, r Resource) Checked
	// Validate is a Check that has nothing of the engine's, such as its seed for generated names.
	Validate(ctx context.Context, r Resource) Checked
	Diff(ctx context.Context, r Resource) (Diff, error)
	// Read gives no ID if the object is gone. It fails with [ErrNoRead] if the provider has no such call.
	Read(ctx context.Context, r Resource) (migrate.State, error)
	// PreviewUpdate gives the outputs of a previewed Update; nil if there are none.
	PreviewUpdate(ctx context.Context, r Resource) resource.PropertyMap
	// AsNew is what the provider would give a new resource with the program's inputs, as far as it says. Its outputs
	// take a previewed Create.
	AsNew(ctx context.Context, withOutputs bool) resource.PropertyMap
}

// Checked is the provider's answer to a Check.
type Checked struct {
	Err        error
	Rejections []Rejection
	// Keys are the names of the checked inputs. Inputs decodes them, which most calls have no need of.
	Keys   []resource.PropertyKey
	Inputs func() (resource.PropertyMap, error)
	// Answer is the provider's own message, for the engine.
	Answer proto.Message
}

// A Rejection is an input that Check refuses. Bridged providers leave the property empty.
type Rejection struct{ Property, Reason string }

// IsAccepted reports whether the provider has found no fault.
func (c Checked) IsAccepted() bool { return c.faults() == 0 }

func (c Checked) faults() int {
	const worseThanAnyRejections = 1 << 20
	if c.Err != nil {
		return worseThanAnyRejections + strings.Count(c.Err.Error(), "\n")
	}
	return len(c.Rejections)
}

// refusal is nil if the inputs are accepted.
func (c Checked) refusal() error {
	if c.Err != nil || len(c.Rejections) == 0 {
		return c.Err
	}
	var reasons []string
	for _, r := range c.Rejections {
		reasons = append(reasons, strings.TrimPrefix(r.Property+": "+r.Reason, ": "))
	}
	slices.Sort(reasons) // the provider's order is not fixed
	return errors.New("the provider rejects its inputs: " + strings.Join(reasons, "; "))
}

// A Diff is the provider's answer to a Diff.
type Diff struct {
	// Changes is false only if the provider says that nothing differs.
	Changes bool
	// Differing has the paths that it names, and Replacing those of them that replace the resource. Both are sorted.
	Differing, Replacing []string
	// ByInputs is set if the provider leaves the answer to the engine. It compares the inputs as the engine would.
	ByInputs func() Diff
	// Answer is the provider's own message, for the engine.
	Answer proto.Message
}
