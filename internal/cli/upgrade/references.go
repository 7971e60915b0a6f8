package upgrade

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// readBy returns the other stacks of the batch that a stack has a StackReference to.
func (b *batch) readBy(reader *member, stored []apitype.ResourceV3) (read []*member) {
	for _, r := range stored {
		if r.Type != "pulumi:pulumi:StackReference" {
			continue
		}
		// The ID is STACK, ORG/STACK or ORG/PROJECT/STACK. To mistake the organization only changes the order.
		parts := strings.Split(string(r.ID), "/")
		if len(parts) == 3 && parts[1] != string(r.URN.Project()) {
			continue
		}
		for _, m := range b.members {
			if m != reader && path.Base(m.name) == parts[len(parts)-1] && !slices.Contains(read, m) {
				read = append(read, m)
			}
		}
	}
	return read
}

// noteChangedOutputs tells each stack of the changes to the outputs of those that it reads.
func (b *batch) noteChangedOutputs() {
	for _, m := range b.members {
		for _, other := range m.reads {
			if len(other.report.Outputs) == 0 {
				continue
			}
			f := Finding{What: fmt.Sprintf("It reads stack %q, whose outputs change: %s",
				other.name, listed(other.report.Outputs))}
			if other.report.Status == Planned {
				f.Fix = "This plan was made with their old values, and may block once that stack is upgraded."
			}
			m.report.note(f)
		}
	}
}
