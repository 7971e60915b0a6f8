package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// mostAsked bounds the Diffs for one Delete.
const mostAsked = 17

// undecided is the error for a Delete that may or may not destroy the object of another resource.
type undecided struct{ error }

// Survivors implements [operation.Judge].
func (l *Layer) Survivors(
	ctx context.Context, doomed operation.Resource, asker operation.Judge,
) ([]operation.Survivor, error) {
	if asker != operation.Judge(l) && !l.serves(doomed.URN) {
		return nil, nil
	}
	state, ids, err := l.migrator.Current(ctx, doomed)
	if err != nil {
		return nil, err
	}
	candidates := l.candidates(doomed, l.keys(doomed.URN, state, ids))
	if len(candidates) == 0 || asker != operation.Judge(l) && !l.sameAccount(ctx, asker) {
		return nil, nil
	}
	var survivors []operation.Survivor
	for _, live := range candidates[:min(len(candidates), mostAsked)] {
		s := operation.Survivor{Live: live, Provider: l.configured.Load().urn}
		if paths := l.entry(doomed.URN).Identity.Paths; len(paths) > 0 {
			s.Same, s.Why = true, "the same "+strings.Join(paths, " and ")
		} else if s.Same, s.Why, err = l.sameObject(ctx, doomed.URN, state, live.Resource); err != nil {
			return nil, err
		}
		if s.Same {
			return []operation.Survivor{s}, nil
		}
		survivors = append(survivors, s)
	}
	if len(candidates) > mostAsked {
		return nil, undecided{fmt.Errorf("%s was not deleted: %d live resources have its ID, which is too many to tell "+
			"whether one is the same object. Declare an `identity` for %s",
			operation.Describe(doomed.URN), len(candidates), l.entry(doomed.URN).Type)}
	}
	return survivors, nil
}

// candidates lists this process's live resources that have one of the keys, the likeliest first.
func (l *Layer) candidates(doomed operation.Resource, keys []operation.Key) []operation.Live {
	o := l.process.Operation()
	// The engine never deletes a resource that it has just found unchanged. So its Delete of a live URN is for the
	// old copy, left by a run that died during a replacement. From a caller that is not an engine, such a Delete is
	// for the resource itself.
	found := slices.DeleteFunc(o.LiveWith(l.process, keys), func(live operation.Live) bool {
		return live.URN == doomed.URN && !live.Created && !o.HasEngine() && proto.Equal(live.Outputs, doomed.Outputs)
	})
	rank := func(live operation.Live) int {
		switch {
		case proto.Equal(live.Inputs, doomed.Inputs):
			return 0
		case live.Created:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(found, func(a, b operation.Live) int { return rank(a) - rank(b) })
	return found
}

// sameObject reports whether the provider could update one of two resources with equal IDs into the other.
func (l *Layer) sameObject(
	ctx context.Context, urn resource.URN, doomed migrate.State, live operation.Resource,
) (same bool, why string, err error) {
	survivor, _, err := l.migrator.Current(ctx, live)
	if err != nil {
		return false, "", err
	}
	hidden := secrets.Of(doomed.Inputs, doomed.Outputs, survivor.Inputs, survivor.Outputs)
	why = fmt.Sprintf("the same ID, %q", hidden.Redact(string(doomed.ID)))

	// An input that one side leaves out, such as a region, still has a value, which its outputs show.
	doomedInputs := filled(doomed.Inputs, survivor.Inputs, doomed.Outputs)
	survivorInputs := filled(survivor.Inputs, doomed.Inputs, survivor.Outputs)
	doomed.Inputs, survivor.Inputs = doomedInputs, survivorInputs

	if same, err = l.eitherBecomes(ctx, urn, live.URN, doomed, survivor); err != nil {
		return false, "", undecided{fmt.Errorf(
			"cannot tell whether %s is the same object as %s, so it was not deleted: %s. "+
				"To delete it regardless, set STATESHIM_DISABLE=guard",
			operation.Describe(urn), other(urn, live.URN), hidden.Redact(status.Convert(err).Message()))}
	}
	return same && !l.differInUnstated(ctx, urn, doomed, survivor), why, nil
}

// eitherBecomes asks in both directions, since a Diff may refuse one, such as shrinking a disk. It fails if both do.
func (l *Layer) eitherBecomes(ctx context.Context, aURN, bURN resource.URN, a, b migrate.State) (bool, error) {
	same, forwardErr := l.becomes(ctx, aURN, a, b.Inputs)
	if same {
		return true, nil
	}
	same, backErr := l.becomes(ctx, bURN, b, a.Inputs)
	if backErr != nil {
		return false, forwardErr
	}
	return same, nil
}

// becomes reports whether the provider could give a resource other inputs without replacing it.
func (l *Layer) becomes(
	ctx context.Context, urn resource.URN, from migrate.State, news resource.PropertyMap,
) (bool, error) {
	urn = l.entry(urn).URN(urn)
	req := &pulumirpc.DiffRequest{Id: string(from.ID), Urn: string(urn), Name: urn.Name(), Type: string(urn.Type())}
	if err := (rpc.Fields{&req.Olds: from.Outputs, &req.OldInputs: from.Inputs, &req.News: news}).Encode(); err != nil {
		return false, err
	}
	diff, err := l.provider.Diff(rpc.AsSideQuestion(ctx), req)
	return err == nil && len(rpc.ReplacingKeys(diff)) == 0, err
}

// filled returns inputs with the values from outputs in the places that only others has.
func filled(inputs, others, outputs resource.PropertyMap) resource.PropertyMap {
	result := inputs.Copy()
	for key, theirs := range others {
		if !bridgestate.IsReserved(key) {
			if v := filledValue(inputs[key], theirs, outputs[key]); !v.IsNull() {
				result[key] = v
			}
		}
	}
	return result
}

func filledValue(own, theirs, output resource.PropertyValue) resource.PropertyValue {
	plainTheirs, _ := value.Unwrap(theirs)
	switch {
	case value.IsNull(own) && !value.IsBlank(output) && plainTheirs.IsObject() && output.IsObject():
		return resource.NewProperty(filled(nil, plainTheirs.ObjectValue(), output.ObjectValue()))
	case value.IsNull(own) && !value.IsBlank(output):
		return output
	case own.IsObject() && plainTheirs.IsObject() && output.IsObject():
		return resource.NewProperty(filled(own.ObjectValue(), plainTheirs.ObjectValue(), output.ObjectValue()))
	case own.IsArray() && plainTheirs.IsArray() && output.IsArray():
		items := slices.Clone(own.ArrayValue())
		for i := range min(len(items), len(plainTheirs.ArrayValue()), len(output.ArrayValue())) {
			items[i] = filledValue(items[i], plainTheirs.ArrayValue()[i], output.ArrayValue()[i])
		}
		return resource.NewProperty(items)
	}
	return own
}
