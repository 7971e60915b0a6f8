package shim

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// check migrates the old inputs, translates the new ones, and delegates.
func (c *call) check(req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	resp, assumed, err := c.checkMigrated(req)
	c.memory.note(c.urn, func(n *notes) { n.checked, n.assumption, n.filled = true, assumed, filledKeys(req, resp) })
	return resp, err
}

func (c *call) checkMigrated(req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, *assumption, error) {
	if len(c.entry.Rules) == 0 && (c.Upgrader == nil || len(req.GetOlds().GetFields()) == 0) {
		resp, err := c.checkReferences(req)
		return resp, nil, err
	}
	req, outputs, err := c.withMigratedOldOutputs(req)
	if err != nil {
		return nil, nil, err
	}
	olds, err := c.migrateInputs(req.GetOlds(), outputs)
	if err != nil {
		return nil, nil, err
	}
	program, err := c.translate(req.GetNews(), olds)
	if err != nil {
		return nil, nil, err
	}
	if len(olds.Changes) == 0 && len(program.Changes) == 0 {
		resp, err := c.checkReferences(req)
		return resp, nil, err
	}

	var failures []*pulumirpc.CheckFailure
	for _, conflict := range program.Conflicts {
		if !conflict.Inherited {
			failures = append(failures, &pulumirpc.CheckFailure{Property: string(rule.Root(conflict.Rule.Path)), Reason: bothNames(conflict.Rule)})
		}
	}
	if failures != nil {
		return &pulumirpc.CheckResponse{Inputs: req.GetNews(), Failures: failures}, nil, nil
	}
	resp, assumed, err := c.checkAssumingIgnored(req, olds, program)
	if err != nil || !olds.rules.Keeps() {
		return resp, assumed, err
	}
	resp = wire.Copy(resp)
	resp.Inputs = edited(resp.GetInputs(), func(m resource.PropertyMap) resource.PropertyMap { return olds.rules.WithUsed(m, program.Changes) })
	return resp, assumed, nil
}

func bothNames(r *rule.Rule) string {
	return fmt.Sprintf("%s and %s are one property, and have different values; set only %[2]s",
		value.PathString(r.Path), value.PathString(r.To))
}

// withMigratedOldOutputs applies the rules to the outputs that newer engines send along, and also
// returns them as stored. Check has no ID, so upgraders do not run; bridged providers ignore the field.
func (c *call) withMigratedOldOutputs(req *pulumirpc.CheckRequest) (*pulumirpc.CheckRequest, resource.PropertyMap, error) {
	if len(c.entry.Rules) == 0 {
		return req, nil, nil
	}
	outputs, err := wire.Decode(wire.OldOutputs(req))
	if err != nil || outputs == nil {
		return req, nil, c.fail(err)
	}
	result, err := contain(c, c.entry.Rules.HasFunc(), func(context.Context) (rule.Result, error) {
		return c.entry.Rules.Apply(rule.Outputs, outputs, c.ruleContext())
	})
	if err != nil || len(result.Changes) == 0 {
		return req, outputs, c.fail(err, outputs)
	}
	encoded, err := wire.Encode(result.Properties)
	return wire.WithOldOutputs(req, encoded), outputs, c.fail(err, outputs)
}

// translate prepares inputs that a program gave.
func (c *call) translate(inputs *structpb.Struct, olds migratedInputs) (rule.Program, error) {
	if len(olds.Changes) == 0 && !olds.rules.Translates() {
		return rule.Program{}, nil
	}
	news, err := wire.Decode(inputs)
	if err != nil {
		return rule.Program{}, c.fail(err)
	}
	program, err := contain(c, olds.rules.HasFunc(), func(context.Context) (rule.Program, error) {
		return olds.rules.Translate(news, olds.stored, olds.Result)
	})
	return program, c.fail(err, news)
}

// edited applies an edit to an answer of the provider. By then the cloud may have changed, so an
// answer that cannot be edited goes to the engine as it is.
func edited(s *structpb.Struct, edit func(resource.PropertyMap) resource.PropertyMap) *structpb.Struct {
	properties, err := wire.Decode(s)
	if err != nil || properties == nil {
		return s
	}
	result, err := wire.Encode(edit(properties))
	if err != nil {
		return s
	}
	return result
}

// filledKeys lists the inputs that Check added for an existing resource, such as a generated name.
func filledKeys(req *pulumirpc.CheckRequest, resp *pulumirpc.CheckResponse) []resource.PropertyKey {
	var keys []resource.PropertyKey
	for key := range resp.GetInputs().GetFields() {
		if olds := req.GetOlds().GetFields(); len(olds) > 0 && olds[key] == nil && req.GetNews().GetFields()[key] == nil && !value.IsReserved(key) {
			keys = append(keys, resource.PropertyKey(key))
		}
	}
	slices.Sort(keys)
	return keys
}

func accepted(resp *pulumirpc.CheckResponse, err error) bool {
	return err == nil && len(resp.GetFailures()) == 0
}
