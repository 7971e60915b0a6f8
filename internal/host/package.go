package host

import (
	"crypto/sha256"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// A Package identifies what a provider process serves. Processes with equal ones have equal schemas.
type Package struct {
	binary    string
	parameter [sha256.Size]byte
}

// parameterized is the package that p becomes.
func (p Package) parameterized(req *pulumirpc.ParameterizeRequest) Package {
	v := req.GetValue()
	p.parameter = sha256.Sum256(fmt.Appendf(nil, "%x %q %q %q %q",
		p.parameter, v.GetName(), v.GetVersion(), v.GetValue(), req.GetArgs().GetArgs()))
	return p
}
