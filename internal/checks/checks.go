package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

func (t *trial) checkInputs(rejections []rejection) {
	// Some providers ignore an input that they do not know, so Check's silence is not enough.
	misfits := t.schema.inputMisfits(t.program)
	for _, m := range misfits {
		t.findMisfit(InputsAccepted, rule.Inputs, m)
	}
	for _, r := range rejections {
		if !t.comesFrom(misfits, r) {
			t.find(*r.finding())
		}
	}
}

// comesFrom reports whether a rejection only repeats a misfit.
func (t *trial) comesFrom(misfits []pschema.Misfit, r rejection) bool {
	if r.key != "" || len(misfits) == 0 {
		return slices.ContainsFunc(misfits, func(m pschema.Misfit) bool { return rule.Overlap(r.at, m.Path) })
	}
	_, left := t.check(t.newProcess(), t.stored.Inputs, fitting(t.program, t.schema.inputMisfits))
	return !slices.ContainsFunc(left, func(other rejection) bool { return other.reason == r.reason })
}

func (t *trial) findMisfit(check Check, side rule.Side, m pschema.Misfit) {
	f := Finding{Check: check, Path: value.PathString(m.Path)}
	f.Problem = fmt.Sprintf("the migrated %s have the type %s here, and the schema has %s",
		side, value.TypeOf(m.Value), m.Want)
	if m.Want == "" {
		f.Problem = fmt.Sprintf("the migrated %s have this property, and the schema does not", side)
		f.Advice = t.renameAdvice(m)
	}
	t.find(f)
}

func (t *trial) checkOutputs() {
	for _, m := range t.schema.outputMisfits(t.result.Outputs) {
		t.findMisfit(OutputsFit, rule.Outputs, m)
	}
	ruled, _ := t.declaredRules().Apply(rule.Outputs, t.stored.Outputs, rule.Context{})
	for _, name := range t.schema.Required {
		key := resource.PropertyKey(name)
		if !value.IsNull(t.result.Outputs[key]) {
			continue
		}
		if v := ruled.Properties[key]; !value.IsBlank(v) && !t.isMoved(key, v) {
			t.find(Finding{
				Check: OutputsFit, Path: name, Problem: "this required output had a value, and the migration loses it",
				Advice: "look for an upgrader or a hook that leaves it out",
			})
		}
		// A new output that nothing fills is an ordinary release. With a lost one beside it, it may be a rename.
		if _, had := t.stored.Outputs[key]; had {
			continue
		}
		if lost := t.lostOutputsLike(key, ruled.Properties); len(lost) > 0 {
			t.find(Finding{
				Check: OutputsFit, Path: name, Advice: "if it is the new name of one of them, declare a `rename`",
				Problem: "this required output is empty, and these values are lost: " + strings.Join(lost, ", "),
			})
		}
	}
}

// lostOutputsLike lists the stored outputs of key's type that have left the schema, and are nowhere in the result.
func (t *trial) lostOutputsLike(key resource.PropertyKey, ruled resource.PropertyMap) (lost []string) {
	want := pschema.TypeOf(t.spec, t.schema.Properties[string(key)].TypeSpec)
	for _, old := range ruled.StableKeys() {
		v := ruled[old]
		_, known := t.schema.Properties[string(old)]
		if !known && old != bridgestate.IDKey && !bridgestate.IsReserved(old) && !value.IsBlank(v) &&
			value.TypeOf(v) == want && !t.isMoved(old, v) {
			lost = append(lost, string(old))
		}
	}
	return lost
}

// isMoved reports whether the migration has given the value of an output to another.
func (t *trial) isMoved(from resource.PropertyKey, v resource.PropertyValue) bool {
	return slices.ContainsFunc(value.VisiblyChangedKeys(t.stored.Outputs, t.result.Outputs), func(to resource.PropertyKey) bool {
		return to != from && value.Equal(t.result.Outputs[to], v)
	})
}

// checkDiff looks at a Diff that asks for a real change.
func (t *trial) checkDiff(diff *pulumirpc.DiffResponse) {
	find := func(check Check, path, what string) {
		// No program gets this far without an input that Check demands.
		root := rootOf(path)
		if slices.Contains(t.schema.RequiredInputs, string(root)) && !t.result.Inputs.HasValue(root) &&
			t.has(&Finding{Check: InputsAccepted, Path: string(root)}) {
			return
		}
		t.find(Finding{Check: check, Path: path, Problem: "an unchanged program would " + what, isSymptom: true})
	}
	replacing, differing := innermost(rpc.ReplacingKeys(diff)), innermost(rpc.DifferingKeys(diff))
	for _, path := range replacing {
		if path == bridgestate.MetaKey { // the bridge's name for a cause that it cannot place
			path = ""
		}
		find(NoReplacement, path, "replace it")
		t.skip("it is replaced", NoCloudCall)
	}
	for _, path := range differing {
		// A replacement also computes the outputs anew.
		if len(replacing) == 0 || !slices.Contains(replacing, path) && t.schema.hasInput(rootOf(path)) {
			find(NoCloudCall, path, "update it in the cloud")
		}
	}
	if len(differing) == 0 {
		find(NoCloudCall, "", "update it in the cloud, and the provider does not say why")
	}
}

// innermost writes the paths of a diff with [*] for each index, and leaves out those that hold another.
func innermost(texts []string) []string {
	var all []string
	for _, text := range texts {
		if path, err := resource.ParsePropertyPath(text); err == nil {
			text = value.Pattern(path)
		}
		all = append(all, text)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(slices.Clone(all)), func(outer string) bool {
		return slices.ContainsFunc(all, func(inner string) bool {
			return strings.HasPrefix(inner, outer+".") || strings.HasPrefix(inner, outer+"[")
		})
	})
}

func rootOf(path string) resource.PropertyKey {
	if roots := value.Roots([]string{path}); len(roots) > 0 {
		return roots[0]
	}
	return resource.PropertyKey(path)
}

// checkSecondRun takes the result through the shim again, and through the bare provider.
func (t *trial) checkSecondRun() {
	if warning, found := firstEvent[operation.HookResets](t.run); found {
		t.find(Finding{
			Check: Idempotent, Path: bridgestate.MetaKey, Problem: warning.Message(),
			Advice: "remove the hook, and declare a `schemaVersion` rule whose `when` holds only for old state",
		})
	}
	if warning, found := firstEvent[operation.HookRepeats](t.run); found {
		t.find(Finding{Check: Idempotent, Problem: warning.Message()})
	}
	if warning, found := firstEvent[operation.Unstorable](t.run); found {
		t.find(Finding{Check: Idempotent, Problem: warning.Message()})
	}
	if t.skipped[Idempotent] != "" {
		return
	}
	second := t.newProcess()
	shimmed, err := t.diff(second, t.result, t.result.Inputs)
	if err == nil && shimmed.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME {
		_, _ = t.update(second, t.result, t.result.Inputs) // the barrier stops a real one
	}
	if again, migrated := firstEvent[operation.Migrated](second); err != nil {
		t.find(Finding{Check: Idempotent, Problem: "the second run fails: " + status.Convert(err).Message()})
	} else if migrated {
		t.find(Finding{
			Check: Idempotent, Problem: "the second run has more to do: " + again.Message(),
			Advice: "a state hook, TransformOutputs or a rule gives another result each time; " +
				"make it leave migrated state alone",
		})
	}

	plain := t.asBareSees(t.result)
	bare, err := t.diff(t.newBarrier(), plain, plain.Inputs)
	f := Finding{Check: BareReads, Advice: "state must be what the provider itself would write; " +
		"look for a rule that adds a name or a value that the provider does not know"}
	if err != nil {
		f.Problem = "without the shim, Diff fails: " + status.Convert(err).Message()
		t.find(f)
	} else if bare.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME &&
		shimmed.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		f.Path = strings.Join(innermost(rpc.DifferingKeys(bare)), ", ")
		f.Problem = "without the shim, Diff finds a change"
		t.find(f)
	}
}

// checkCurrentShape runs the rules on state made from the new schema.
func (t *trial) checkCurrentShape() {
	rules := t.declaredRules()
	if len(rules) == 0 {
		return
	}
	version := t.schemaVersion(t.urn.Type())
	g := newGenerator(t.spec, 0, string(t.urn.Type()))
	g.current = true
	state := g.state(t.schema.ResourceSpec, version)
	for i := range rules {
		// Whether a value is in an old format, only a real one can show.
		if r := &rules[i]; r.Kind == rule.Rewrite || r.Kind == rule.Enum || r.Kind == rule.Func {
			continue
		}
		inputs, outputs, _ := rules[i:i+1].ApplyBoth(state.Inputs, state.Outputs, rule.Context{Current: &version})
		if len(inputs.Changes)+len(outputs.Changes) > 0 || outputs.Refresh != nil {
			t.find(Finding{
				Check: CurrentUntouched, Path: value.PathString(rules[i].Path),
				Problem: fmt.Sprintf("rule %s also applies to what the new provider writes", rules[i].Title()),
				Advice:  "give it a `when` that holds only for old state, or remove it",
			})
		}
	}
}
