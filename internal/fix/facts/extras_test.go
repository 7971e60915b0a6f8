package facts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

func TestAnSDKsOwnConstantFollowsItsEnum(t *testing.T) {
	// It has no module format, although its tokens name a file.
	spec := fixtest.Schema(t, `{"name": "acme", "types": {
		"acme:iam/managedPolicy:ManagedPolicy": {"type": "string", "enum": [{"name": "Admin", "value": "a"}]}}}`)
	pkg := fixtest.Upgrade{Old: spec, New: spec}.Facts(t)
	for written, want := range map[string]string{
		"iam.ManagedPolicies.Admin": "iam.ManagedPolicy.Admin",
		"iam.AdminManagedPolicy":    "iam.ManagedPolicy.Admin",
		"iam.ManagedPolicies.Guest": "",
		"s3.ManagedPolicies.Admin":  "",
		"iam":                       "",
	} {
		m := pkg.Extra(strings.Split(written, "."))
		assert.Equal(t, want, strings.Join(m.Path, "."), written)
		assert.Equal(t, want != "", m.Inferred, written)
	}
}
