package rpc

import (
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// ReplacingKeys lists the paths for which a diff asks for a replacement.
func ReplacingKeys(diff *pulumirpc.DiffResponse) []string {
	if diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		return nil
	}
	keys := append([]string(nil), diff.GetReplaces()...)
	for key, change := range diff.GetDetailedDiff() {
		switch change.GetKind() {
		case pulumirpc.PropertyDiff_ADD_REPLACE, pulumirpc.PropertyDiff_UPDATE_REPLACE,
			pulumirpc.PropertyDiff_DELETE_REPLACE:
			keys = append(keys, key)
		default:
		}
	}
	return keys
}

// DifferingKeys lists every path that a diff names.
func DifferingKeys(diff *pulumirpc.DiffResponse) []string {
	if diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		return nil
	}
	return slices.AppendSeq(slices.Concat(diff.GetReplaces(), diff.GetDiffs()), maps.Keys(diff.GetDetailedDiff()))
}

// AsUpdate is the previewed Update that would follow a Diff.
func AsUpdate(req *pulumirpc.DiffRequest) *pulumirpc.UpdateRequest {
	return &pulumirpc.UpdateRequest{
		Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(), Preview: true,
		Olds: req.GetOlds(), OldInputs: req.GetOldInputs(), News: req.GetNews(), IgnoreChanges: req.GetIgnoreChanges(),
	}
}

// AsDiff is the Diff that an Update follows.
func AsDiff(req *pulumirpc.UpdateRequest) *pulumirpc.DiffRequest {
	return &pulumirpc.DiffRequest{
		Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		Olds: req.GetOlds(), OldInputs: req.GetOldInputs(), News: req.GetNews(), IgnoreChanges: req.GetIgnoreChanges(),
	}
}
