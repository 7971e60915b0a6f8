package adapter

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/x/muxer"
	"github.com/pulumi/pulumi-terraform-bridge/v3/unstable/metadata"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"
)

// RecordDispatch stores which member of a muxed provider serves each type, as tfgen does when a real provider is
// built. It leaves other providers as they are.
func RecordDispatch(p *info.Provider) {
	mux, isMuxed := p.P.(interface {
		ResolveDispatch(*info.Provider) (muxer.DispatchTable, error)
	})
	if !isMuxed {
		return
	}
	table, err := mux.ResolveDispatch(p)
	contract.AssertNoErrorf(err, "every type has a member")
	contract.AssertNoErrorf(metadata.Set(p.GetMetadata(), "mux", table), "the table is JSON")
}
