package released

import (
	"context"
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/metadata"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
)

// An announcement is what a provider that links the shim has said in the headers of a Diff.
type announcement struct {
	stateOnly bool
	id        string
}

// HearConfigure learns from the answer's headers whether the binary links the shim. It fails for one that is too new.
func (u *Upgrader) HearConfigure(header metadata.MD) error {
	u.isLinked.Store(len(header.Get(settings.LinkedHeader)) > 0)
	for _, text := range header.Get(settings.VersionHeader) {
		if version, err := strconv.Atoi(text); u.Plans && (err != nil || version > settings.HeaderVersion) {
			return fmt.Errorf("this provider links a newer stateshim, whose headers have version %s; "+
				"update the stateshim command", text)
		}
	}
	return nil
}

// HearDiff makes a linked provider's state-only update the work of this upgrader, if that is to be planned. It then
// changes the answer to the Diff into "no change".
func (u *Upgrader) HearDiff(urn string, header metadata.MD, diff *pulumirpc.DiffResponse) {
	if !u.Plans {
		return
	}
	a := announcement{stateOnly: len(header.Get(settings.StateOnlyHeader)) > 0}
	if ids := header.Get(settings.IDHeader); len(ids) > 0 {
		a.id = ids[0]
	}
	if a.stateOnly {
		diff.Changes = pulumirpc.DiffResponse_DIFF_NONE
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.announced, urn)
	if a != (announcement{}) {
		u.announced[urn] = a
	}
}

// upgradeLinked fetches what the last Diff announced. The provider's own shim answers the Update.
func (u *Upgrader) upgradeLinked(ctx context.Context, r migrator.Resource) (migrate.State, error) {
	u.mu.Lock()
	a := u.announced[string(r.URN)]
	u.mu.Unlock()
	state := migrate.State{ID: resource.ID(a.id)}
	if !a.stateOnly {
		return state, nil
	}
	req, err := diffRequest(r)
	if err != nil {
		return state, err
	}
	resp, err := u.provider.Update(ctx, rpc.AsUpdate(req))
	if err == nil {
		state.Outputs, err = rpc.Decode(resp.GetProperties())
	}
	return state, err
}
