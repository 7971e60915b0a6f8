package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/operation"
)

// Delete reports success without calling the provider if a live resource is the same object.
func (l *Layer) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	urn := resource.URN(req.GetUrn())
	if !l.guards(urn) {
		return l.ResourceProviderServer.Delete(ctx, req)
	}
	doomed := operation.Resource{URN: urn, ID: req.GetId(), Inputs: req.GetOldInputs(), Outputs: req.GetProperties()}
	end, err := l.takeTurn(ctx, doomed, false)
	if err != nil {
		return nil, err
	}
	defer end()

	survivors, err := l.survivorsInAllProcesses(ctx, doomed)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(survivors, func(s operation.Survivor) bool { return s.Same }); i >= 0 {
		l.process.Emit(ctx, urn, l.keptNotice(urn, survivors[i]))
		return &emptypb.Empty{}, nil
	}
	if err := cmp.Or(l.refuseLeftOutTwin(doomed), l.refuseOtherType(ctx, doomed)); err != nil {
		return nil, err
	}
	if len(survivors) > 0 {
		l.process.Emit(ctx, urn, operation.Warning(
			"deleting %s although %s has %s: they differ in an input that forces a replacement, so they are taken for "+
				"two objects. If they are one, run `pulumi refresh` and `pulumi up` to restore it, "+
				"and declare an `identity` for %s.",
			operation.Describe(urn), other(urn, survivors[0].URN), survivors[0].Why, l.entry(urn).Type))
	}
	l.process.Operation().Edit(urn, func(r *operation.Record) {
		if r.Live != nil && !r.Live.Created && r.Live.ID == doomed.ID { // else this Delete is for an older copy
			r.Live = nil
		}
	})
	return l.ResourceProviderServer.Delete(ctx, req)
}

func (l *Layer) survivorsInAllProcesses(ctx context.Context, doomed operation.Resource) ([]operation.Survivor, error) {
	survivors, err := l.Survivors(ctx, doomed, l)
	if err != nil {
		return nil, err
	}
	for _, peer := range l.process.Operation().Processes() {
		if peer == l.process || peer.Environment != l.process.Environment {
			continue
		}
		if judge := peer.Judge(); judge != nil {
			more, err := judge.Survivors(ctx, doomed, l)
			// Another version of the provider may be unable to read this state, and then has no say.
			if errors.As(err, new(undecided)) {
				return nil, err
			}
			survivors = append(survivors, more...)
		}
	}
	return survivors, nil
}

// refuseLeftOutTwin stops a Delete whose ID another resource has, if a target keeps the guard from seeing that one.
func (l *Layer) refuseLeftOutTwin(doomed operation.Resource) error {
	if l.process.Export == nil {
		return nil
	}
	twin := l.process.Export.LeftOutTwin(doomed.URN, doomed.ID)
	if twin == "" || l.process.Operation().Record(twin).Live != nil {
		return nil
	}
	return fmt.Errorf("%s was not deleted: %s has the same ID, and is outside this command's targets, so it is not "+
		"known whether they are one object. Target both. To delete it regardless, set STATESHIM_DISABLE=guard",
		operation.Describe(doomed.URN), operation.Describe(twin))
}

func other(doomed, survivor resource.URN) string {
	if survivor == doomed {
		return "its replacement"
	}
	return operation.Describe(survivor)
}

func (l *Layer) keptNotice(doomed resource.URN, s operation.Survivor) operation.Event {
	record := l.process.Operation().Record(doomed)
	own := l.configured.Load().urn
	advice := "To make the object anew, use the option `deleteBeforeReplace: true`."
	switch {
	case s.URN != doomed && (record.Live != nil || record.AwaitsDiff):
		// The engine refuses an alias to a name that the program still uses.
		advice = "The object has moved from one resource to another; name resources after what they hold, " +
			"not by position."
	case s.URN != doomed:
		advice = fmt.Sprintf("A rename needs no create and no delete if %q has the option `aliases: [%q]`.",
			s.URN.Name(), doomed)
	case own.IsValid() && s.Provider.IsValid() && own != s.Provider:
		advice = fmt.Sprintf("Renaming a provider replaces nothing if %q has the option `aliases: [%q]`.",
			s.Provider.Name(), own)
	}
	return operation.Warning("kept the object of %s, and removed only the old entry from state: %s has %s, "+
		"so deleting one would destroy both. %s", operation.Describe(doomed), other(doomed, s.URN), s.Why, advice)
}
