package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// A movedID is a resource whose ID the upgrade changes.
type movedID struct {
	stored Stored
	now    resource.ID
	// stillIn is an output that keeps the old ID, if there is one.
	stillIn string
	// maybeIn lists the computed outputs that are named like an ID, for a state whose values are made up.
	maybeIn []string
}

// movedIDs takes only the complete state of each generated type.
func movedIDs(k *Kit, stack Stack) (all []movedID) {
	for _, stored := range stack.Resources {
		if stored.origin != nil && !stored.origin.isComplete {
			continue
		}
		if moved, changes := moveID(newTarget(k, stored, nil)); changes {
			all = append(all, moved)
		}
	}
	return all
}

func moveID(t target) (_ movedID, changes bool) {
	isGenerated := t.stored.origin != nil
	// A hook may only be correcting a made-up ID to the form that the old version had too.
	if isGenerated && !t.isBehind() && !t.declaredRules().MayChangeID() {
		return movedID{}, false
	}
	state, err := migrated(t, t.kit.newProcess())
	if err != nil || t.stored.ID == "" || state.ID == t.stored.ID {
		return movedID{}, false
	}

	moved := movedID{stored: t.stored, now: state.ID}
	holders := value.Places(state.Outputs, func(text string) bool { return text == string(t.stored.ID) })
	delete(holders, bridgestate.IDKey)
	if len(holders) > 0 {
		moved.stillIn = slices.Sorted(maps.Keys(holders))[0]
	}
	for _, key := range state.Outputs.StableKeys() {
		if isGenerated && strings.HasSuffix(string(key), "Id") && !t.schema.hasInput(key) {
			moved.maybeIn = append(moved.maybeIn, string(key))
		}
	}
	return moved, true
}

func (m movedID) adviceOnOldForm() string {
	source := "the old form"
	typeName := m.stored.URN.Type().Name()
	if m.stillIn != "" {
		source = fmt.Sprintf("the output %s of %s, which still holds the old form", m.stillIn, typeName)
	} else if len(m.maybeIn) > 0 {
		source += fmt.Sprintf(", which the output %s of %s may hold", strings.Join(m.maybeIn, " or "), typeName)
	}
	return fmt.Sprintf("programs must give it %s; say so in the release notes, and accept this failure", source)
}
