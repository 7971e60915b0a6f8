package observed

import (
	"path"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// StackReferenceType is the resource by which a stack reads the outputs of another.
const StackReferenceType tokens.Type = "pulumi:pulumi:StackReference"

// RefersTo reports whether the ID of a StackReference names a stack of a project. The ID is STACK, ORG/STACK or
// ORG/PROJECT/STACK. The organization counts only if the stack's name has one too.
func RefersTo(id string, project tokens.PackageName, stack string) bool {
	parts, own := strings.Split(id, "/"), strings.Split(stack, "/")
	isOtherProject := len(parts) == 3 && parts[1] != string(project)
	isOtherOrganization := len(parts) > 1 && len(own) > 1 && parts[0] != own[0]
	return !isOtherProject && !isOtherOrganization && path.Base(id) == path.Base(stack)
}
