package rpc

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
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

// Roots lists, sorted, the top-level properties that the paths of a diff are in.
func Roots(paths []string) []resource.PropertyKey {
	var roots []resource.PropertyKey
	for _, text := range paths {
		if path, err := resource.ParsePropertyPath(text); err == nil && len(path) > 0 {
			root, _ := path[0].(string)
			roots = append(roots, resource.PropertyKey(root))
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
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
