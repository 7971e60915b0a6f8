package shim

import (
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// An assumption is Check's guess that some moved inputs are in ignoreChanges.
//
// The engine applies ignoreChanges before Check, from the unmigrated inputs, so ignoring a new name
// deletes the value and ignoring an old one injects it. Only Check's answer is stored as inputs, yet
// only Diff and Update are told the paths. So Check keeps the stored value where that may have
// happened, and Diff takes it out again if it did not.
type assumption struct {
	req       *pulumirpc.CheckRequest // with migrated old inputs
	olds      resource.PropertyMap
	news      resource.PropertyMap // translated, with nothing assumed
	conflicts []rule.Conflict
	vacated   []rule.Path
}

// check checks the new inputs with the stored values at the conflicts and at the given paths.
func (a *assumption) check(c *call, vacated []rule.Path) (*pulumirpc.CheckResponse, error) {
	var edits []rule.Assignment
	for _, conflict := range a.conflicts {
		edits = append(edits, rule.Assignment{Path: conflict.At, Value: value.Get(a.olds, conflict.At)})
	}
	for _, path := range vacated {
		edits = append(edits, rule.Assignment{Path: path, Value: value.Get(a.olds, path)})
	}
	req := wire.Copy(a.req)
	if err := encodeInto(fields{&req.News: rule.Edit(a.news, edits)}); err != nil {
		return nil, c.fail(err, a.news)
	}
	return c.checkReferences(req)
}

func (c *call) checkAssumingIgnored(
	req *pulumirpc.CheckRequest, olds migratedInputs, program rule.Program,
) (*pulumirpc.CheckResponse, *assumption, error) {
	a := &assumption{req: wire.Copy(req), olds: olds.Properties, news: program.Inputs, conflicts: program.Conflicts}
	if err := encodeInto(fields{&a.req.Olds: olds.Properties}); err != nil {
		return nil, nil, c.fail(err, olds.stored)
	}
	resp, err := a.check(c, nil)
	vacated := program.Vacated
	if accepted(resp, err) {
		// A default or a generated name that the provider restores by itself must stay a default.
		checked, _ := wire.Decode(resp.GetInputs())
		vacated = slices.DeleteFunc(slices.Clone(vacated), func(path rule.Path) bool {
			return value.Equal(value.Get(checked, path), value.Get(a.olds, path))
		})
	}
	if len(vacated) > 0 {
		if restored, restoreErr := a.check(c, vacated); accepted(restored, restoreErr) {
			resp, err, a.vacated = restored, nil, vacated
		}
	}
	if len(a.conflicts) == 0 && len(a.vacated) == 0 {
		a = nil
	}
	return resp, a, err
}

// settle returns the checked inputs as they are once the ignored paths are known.
func (a *assumption) settle(c *call, checked *structpb.Struct, ignored []rule.Path) (*structpb.Struct, error) {
	isIgnored := func(path rule.Path) bool {
		return slices.ContainsFunc(ignored, func(outer rule.Path) bool { return rule.Within(path, outer) })
	}
	for _, conflict := range a.conflicts {
		if !isIgnored(conflict.At) {
			return nil, c.fail(errors.New(bothNames(conflict.Rule)))
		}
	}
	confirmed := slices.DeleteFunc(slices.Clone(a.vacated), func(path rule.Path) bool { return !isIgnored(path) })
	if len(confirmed) == len(a.vacated) {
		return checked, nil
	}
	resp, err := a.check(c, confirmed)
	if err != nil {
		return nil, err
	}
	var reasons []string
	for _, failure := range resp.GetFailures() {
		reasons = append(reasons, failure.GetReason())
	}
	if reasons != nil {
		return nil, c.fail(errors.New("the provider rejects its inputs: "+strings.Join(reasons, "; ")), a.news, a.olds)
	}
	return resp.GetInputs(), nil
}
