package shim

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/guard"
	"github.com/stateshim/stateshim/internal/wire"
)

// guarded serves a request, and lets the delete guard see it.
func (c *call) guarded(req any) (any, error) {
	if c.next.method == pulumirpc.ResourceProvider_Configure_FullMethodName {
		c.joinScope(req.(*pulumirpc.ConfigureRequest))
	}
	if !c.urn.IsValid() || c.entry.Identity.None {
		return c.serve(req)
	}
	switch c.next.method {
	case pulumirpc.ResourceProvider_Check_FullMethodName:
		c.member.Checked(c.urn)
	case pulumirpc.ResourceProvider_Diff_FullMethodName:
		return c.watchDiff(req.(*pulumirpc.DiffRequest))
	case pulumirpc.ResourceProvider_Create_FullMethodName:
		return c.watchCreate(req.(*pulumirpc.CreateRequest))
	case pulumirpc.ResourceProvider_Update_FullMethodName:
		return c.watchUpdate(req.(*pulumirpc.UpdateRequest))
	case pulumirpc.ResourceProvider_Delete_FullMethodName:
		return c.guardDelete(req.(*pulumirpc.DeleteRequest))
	}
	return c.serve(req)
}

// joinScope lets processes with equal config see each other's resources.
func (c *call) joinScope(req *pulumirpc.ConfigureRequest) {
	provider := resource.URN(req.GetUrn())
	c.providerResource.Store(&provider)
	if c.Guard == nil {
		return
	}
	args := req.GetArgs()
	if c.migrating {
		_, _ = c.migrateConfig(&args) // Configure itself reports what goes wrong here
	}
	config := maps.Clone(wire.Plain(args).GetFields())
	for _, key := range []string{"version", "pluginDownloadURL", "__internal"} {
		delete(config, key)
	}
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(&structpb.Struct{Fields: config}) // it came as a message
	c.member.Configure(fmt.Sprintf("%s %s %x", c.GuardScope, req.GetType(), sha256.Sum256(data)), c.judge())
}

func (c *call) watchDiff(req *pulumirpc.DiffRequest) (any, error) {
	checked := c.member.TakeCheck(c.urn)
	resp, err := c.serve(req)
	if diff, _ := resp.(*pulumirpc.DiffResponse); checked && err == nil && len(wire.ReplacingKeys(diff)) == 0 {
		c.markLive(guard.Resource{URN: c.urn, ID: req.GetId(), Inputs: req.GetNews(), Outputs: req.GetOlds()}, c.migrated, false)
	}
	return resp, err
}

func (c *call) watchCreate(req *pulumirpc.CreateRequest) (any, error) {
	if req.GetPreview() {
		return c.serve(req)
	}
	r := guard.Resource{URN: c.urn, Inputs: req.GetProperties()}
	end, err := c.member.Begin(c.ctx, c.judge(), r, true)
	if err != nil {
		return nil, err
	}
	defer end()
	resp, err := c.serve(req)
	if created, _ := resp.(*pulumirpc.CreateResponse); err == nil {
		r.ID, r.Outputs = created.GetId(), created.GetProperties()
		c.markLive(r, nil, true)
	}
	return resp, err
}

// watchUpdate follows an identity that changes in place.
func (c *call) watchUpdate(req *pulumirpc.UpdateRequest) (any, error) {
	resp, err := c.serve(req)
	if updated, _ := resp.(*pulumirpc.UpdateResponse); err == nil && !req.GetPreview() && c.member.IsLive(c.urn) {
		r := guard.Resource{URN: c.urn, ID: req.GetId(), Inputs: req.GetNews(), Outputs: updated.GetProperties()}
		now := &migration{}
		if c.migrated != nil {
			now.presentID = c.migrated.presentID
		}
		c.markLive(r, now, false)
	}
	return resp, err
}

func (c *call) markLive(r guard.Resource, m *migration, created bool) {
	c.member.Live(r, c.keys(r, m), created)
}

// guardDelete skips a Delete that would destroy the object of a live resource.
func (c *call) guardDelete(req *pulumirpc.DeleteRequest) (any, error) {
	doomed := guard.Resource{URN: c.urn, ID: req.GetId(), Inputs: req.GetOldInputs(), Outputs: req.GetProperties()}
	end, err := c.member.Begin(c.ctx, c.judge(), doomed, false)
	if err != nil {
		return nil, err
	}
	defer end()
	survivors, err := c.survivors(doomed)
	if err != nil {
		return nil, err
	}
	for _, peer := range c.member.Peers() {
		// Another version of the provider may be unable to read this state, and then has no say.
		more, _ := peer.Survivors(c.ctx, doomed)
		survivors = append(survivors, more...)
	}
	if i := slices.IndexFunc(survivors, func(s guard.Survivor) bool { return s.Same }); i >= 0 {
		c.log(diag.Warning, c.keptNotice(survivors[i]))
		c.memory.forget(c.urn)
		return &emptypb.Empty{}, nil
	}
	if len(survivors) > 0 {
		c.log(diag.Warning, fmt.Sprintf("deleting %s although %s has %s: they differ in an input that forces a replacement, "+
			"so they are taken for two objects. If they are one, run `pulumi refresh` and `pulumi up` to restore it, and declare an `identity` for %s.",
			describe(c.urn), c.other(survivors[0]), survivors[0].Why, c.entry.Type))
	}
	c.member.Deleted(c.urn, req.GetId())
	return c.serve(req)
}

func (c *call) other(s guard.Survivor) string {
	if s.URN == c.urn {
		return "its replacement"
	}
	return describe(s.URN)
}

func (c *call) keptNotice(s guard.Survivor) string {
	notice := fmt.Sprintf("kept the object of %s, and removed only the old entry from state: %s has %s, so deleting one would destroy both. ",
		describe(c.urn), c.other(s), s.Why)
	own := c.providerResource.Load()
	switch {
	case s.URN != c.urn && c.member.IsDeclared(c.urn):
		// The engine refuses an alias to a name that the program still uses.
		return notice + "The object has moved from one resource to another; name resources after what they hold, not by position."
	case s.URN != c.urn:
		return notice + fmt.Sprintf("A rename needs no create and no delete if %q has the option `aliases: [%q]`.", s.URN.Name(), c.urn)
	case own != nil && own.IsValid() && s.Provider.IsValid() && *own != s.Provider:
		return notice + fmt.Sprintf("Renaming a provider replaces nothing if %q has the option `aliases: [%q]`.", s.Provider.Name(), *own)
	}
	return notice + "To make the object anew, use the option `deleteBeforeReplace: true`."
}
