package judge

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// byOwnMigration matches a resource that is stale, and whose state the program's own migrations change first. Only an
// update stores those, so our plan would be made for state that the stack does not have.
func (j *judge) byOwnMigration(s *subject) plan.Cause {
	if !j.Preview.MigratedByProgram[s.urn] || !s.migrates() {
		return nil
	}
	i := slices.IndexFunc(j.state.Resources, func(r *export.Resource) bool {
		return r.URN() == s.stored.URN && !r.AwaitsDeletion()
	})
	if i < 0 {
		return plan.MigratedByProgram{}
	}
	fields, _ := j.state.Resources[i].Fields() // what cannot be read differs
	if !isAsExported(fields["inputs"], s.Stored.Inputs) || !isAsExported(fields["outputs"], s.Stored.Outputs) {
		return plan.MigratedByProgram{}
	}
	return nil
}

// isAsExported takes what an export holds as text, such as ciphertext, for equal to anything.
func isAsExported(exported resource.PropertyValue, given resource.PropertyMap) bool {
	filled := value.Pairs(resource.NewProperty(given), exported,
		func(_ resource.PropertyPath, given, exported resource.PropertyValue) resource.PropertyValue {
			switch exported.V.(type) {
			case value.Sealed, value.Verbatim:
				return given
			}
			return exported
		})
	return value.Equal(filled, resource.NewProperty(given)) || value.IsBlank(filled) && len(given) == 0
}
