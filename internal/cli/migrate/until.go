package migrate

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/value"
)

// pastUntil finds the resources that are stored under a provider version that the rules no longer cover, and those
// providers. One whose fields cannot be read is left for migrating to report.
func (m *Migrator) pastUntil(e *export.Export) map[*export.Resource]bool {
	if m.set.Until == "" {
		return nil
	}
	past, references := map[*export.Resource]bool{}, map[string]bool{}
	for _, r := range e.Resources { // a provider comes before its resources
		fields, _ := r.Fields()
		text := func(path ...any) string {
			v, _ := value.Unwrap(value.Get(fields, path))
			s, _ := v.V.(string)
			return s
		}
		if !strings.HasPrefix(string(r.Type()), providerPrefix) {
			past[r] = references[text("provider")]
		} else if ruleset.Ended(m.set, text("inputs", "version")) {
			past[r], references[string(r.URN())+resource.URNNameDelimiter+text("id")] = true, true
		}
	}
	return past
}
