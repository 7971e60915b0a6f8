package rule

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// copyKey is the output in which some native providers keep a copy of the inputs, to diff against.
const copyKey = "__inputs"

// applyToCopy runs the rules for inputs on the copy of them in migrated outputs. The copy stays as secret as it was.
func (c Chain) applyToCopy(outputs Result, ctx Context) (Result, error) {
	stored, secret := value.Unwrap(outputs.Properties[copyKey])
	if !stored.IsObject() || !c.mayChange(Inputs, stored.ObjectValue()) {
		return outputs, nil
	}
	setup := pass{side: Inputs, version: ctx.Stored, current: ctx.Current, secret: secret}
	copied, err := c.apply(stored.ObjectValue(), setup, false)
	if err != nil {
		return Result{}, fmt.Errorf("in %s, %w", copyKey, err)
	}
	if len(copied.Changes) == 0 {
		return outputs, nil
	}
	edit := Assignment{Path{copyKey}, resource.NewProperty(copied.Properties)}
	outputs.Properties = Edit(outputs.Properties, []Assignment{edit})
	for _, change := range copied.Changes {
		change.From, change.To = slices.Concat(Path{copyKey}, change.From), slices.Concat(Path{copyKey}, change.To)
		outputs.Changes = append(outputs.Changes, change)
	}
	return outputs, nil
}

// checkCopyIsOpen refuses to migrate inputs whose copy is ciphertext, since the two would then disagree.
func checkCopyIsOpen(inputs, outputs Result) error {
	if len(inputs.Changes) == 0 || !newNode(outputs.Properties[copyKey]).isSealed() {
		return nil
	}
	return sealedError(inputs.Changes[0].Rule, Path{copyKey})
}
