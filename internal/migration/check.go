package migration

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
)

// Check migrates the old inputs, translates the new ones, and asks the provider.
func (l *Layer) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	parts := request{urn: req.GetUrn(), inputs: req.GetOlds(), news: req.GetNews()}
	if l.LegacyDiff || l.hasRules(resource.URN(req.GetUrn())) {
		parts.outputs = rpc.OldOutputs(req) // only newer engines send them
	}
	s, err := l.newStep(ctx, parts)
	if err != nil {
		return nil, err
	}
	var program rule.Program
	translate := func() (err error) {
		program, err = s.translateProgram()
		return err
	}
	if err := s.run(s.migrateInputs, s.applyRulesToOldOutputs, translate); err != nil {
		return nil, err
	}
	if failures := conflictFailures(program); failures != nil {
		return &pulumirpc.CheckResponse{Inputs: req.GetNews(), Failures: failures}, nil
	}
	sent, err := s.checkRequest(req)
	if err != nil {
		return nil, err
	}
	result, assumption := s.checkAssumingIgnored(sent, program)
	resp := result.resp
	if result.err == nil && s.inputRules.Keeps() {
		resp = rpc.Copy(resp)
		resp.Inputs = rpc.Edited(resp.GetInputs(), s.inputsExit(secrets.Exit{}, program.Changes))
	}
	filled := filledKeys(req, resp)
	s.note(func(n *operation.Step) {
		n.Checked, n.Assumption, n.Filled, n.Substituted = true, assumption, filled, result.substituted
		n.Translated = len(program.Changes) > 0
	})
	if l.LegacyDiff && result.accepted() {
		return resp, s.refuseSkippedDiff(req, resp)
	}
	return resp, result.err
}

func (l *Layer) hasRules(urn resource.URN) bool {
	return urn.IsValid() && len(l.process.Rules.Load().Lookup(urn.Type()).Rules) > 0
}

// applyRulesToOldOutputs runs no upgrader, since Check has no ID. Bridged providers ignore the field.
func (s *step) applyRulesToOldOutputs() error {
	ruled, err := s.apply(s.entry.Rules, rule.Outputs, s.given.outputs, s.ruleContext())
	if err == nil {
		s.now.outputs = ruled.Properties
	}
	return err
}

// translateProgram gives the provider the new names for inputs that a program gave under kept ones,
// and for old values that ignoreChanges copied in.
func (s *step) translateProgram() (rule.Program, error) {
	if len(s.ruledInputs.Changes) == 0 && !s.inputRules.Translates() {
		return rule.Program{Inputs: s.given.news}, nil
	}
	program, err := contain(s, s.inputRules.HasFunc(), func(context.Context) (rule.Program, error) {
		return s.inputRules.Translate(s.given.news, s.given.inputs, s.ruledInputs)
	})
	if err == nil {
		s.now.news = program.Inputs
	}
	return program, err
}

// conflictFailures rejects a value that the program itself gives under both its names.
func conflictFailures(program rule.Program) (failures []*pulumirpc.CheckFailure) {
	for _, conflict := range program.Conflicts {
		if !conflict.Inherited {
			failures = append(failures, &pulumirpc.CheckFailure{
				Property: string(rule.Root(conflict.Rule.Path)), Reason: bothNames(conflict.Rule),
			})
		}
	}
	return failures
}

// checkRequest is req as the provider is to see it.
func (s *step) checkRequest(req *pulumirpc.CheckRequest) (*pulumirpc.CheckRequest, error) {
	req, outputs := rpc.Copy(req), s.request.outputs
	err := s.encode(target{urn: &req.Urn, token: &req.Type, inputs: &req.Olds, outputs: &outputs, news: &req.News})
	if outputs != s.request.outputs {
		req = rpc.WithOldOutputs(req, outputs)
	}
	return req, err
}

// filledKeys lists the inputs that Check added for an existing resource, such as a generated name.
func filledKeys(req *pulumirpc.CheckRequest, resp *pulumirpc.CheckResponse) (keys []resource.PropertyKey) {
	olds, news := req.GetOlds().GetFields(), req.GetNews().GetFields()
	for key := range resp.GetInputs().GetFields() {
		if len(olds) > 0 && olds[key] == nil && news[key] == nil && !bridgestate.IsReserved(key) {
			keys = append(keys, resource.PropertyKey(key))
		}
	}
	slices.Sort(keys)
	return keys
}
