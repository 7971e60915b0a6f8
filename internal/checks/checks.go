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
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

func (t *trial) checkInputs(rejection string) {
	res := t.spec.Resources[string(t.urn.Type())]
	// Some providers ignore an input that they do not know, so Check's silence is not enough.
	if misfit := pschema.FirstMisfit(t.spec, res.InputProperties, t.program, true); misfit != nil {
		t.fail(InputsAccepted, t.explainMisfit(misfit, rule.Inputs))
	} else if rejection != "" && !t.stored.MadeUp {
		t.fail(InputsAccepted, Finding{
			Path: mentioned(rejection, t.program), Problem: "Check rejects the migrated inputs: " + rejection,
			Advice: "a `rewrite`, `enum` or `set` rule can give that input a value that the provider accepts",
		})
	}
}

func (t *trial) checkOutputs() {
	res := t.spec.Resources[string(t.urn.Type())]
	if misfit := pschema.FirstMisfit(t.spec, res.Properties, t.result.Outputs, false); misfit != nil {
		t.fail(OutputsFit, t.explainMisfit(misfit, rule.Outputs))
	}
	// A new output that nothing fills is an ordinary release. With a lost one beside it, it is a rename.
	for _, name := range res.Required {
		key := resource.PropertyKey(name)
		if _, had := t.stored.Outputs[key]; had || !value.IsNull(t.result.Outputs[key]) {
			continue
		}
		if lost := t.lostOutputLike(key); lost != "" {
			t.fail(OutputsFit, Finding{
				Path: name, Problem: fmt.Sprintf("this required output is empty, and the value of %s is lost", lost),
				Rule: ruletext.Rename(string(lost), name), Advice: fmt.Sprintf("or, if the two are unrelated, `drop: %s`", ruletext.Quote(string(lost))),
			})
		}
	}
}

// checkDiff looks at a Diff that asks for a real change.
func (t *trial) checkDiff(diff *pulumirpc.DiffResponse) {
	blame := func(check Check, what string, keys []string) bool {
		for _, text := range slices.Sorted(slices.Values(keys)) {
			path, _ := resource.ParsePropertyPath(text)
			key := rule.Root(path)
			// The old provider may have had the same objection to a made-up value that nothing has moved.
			if t.stored.MadeUp && t.stored.Declared[key] && len(value.NewsKeys(
				resource.PropertyMap{key: t.stored.Outputs[key]}, resource.PropertyMap{key: t.result.Outputs[key]})) == 0 {
				continue
			}
			finding := t.explainChange(key)
			finding.Path, finding.Problem = text, "an unchanged program would "+what
			if t.stored.MadeUp {
				finding.Advice += "\n" + adjustAdvice
			}
			t.fail(check, finding)
			return true
		}
		return false
	}
	changed := slices.Clone(diff.GetDiffs())
	for key := range diff.GetDetailedDiff() {
		changed = append(changed, key)
	}
	replacing := rpc.ReplacingKeys(diff)
	switch {
	case blame(NoReplacement, "replace it", replacing):
		t.skipped[NoCloudCall] = "it is replaced"
	case blame(NoCloudCall, "update it in the cloud", changed):
	case len(changed)+len(replacing) == 0 && !t.stored.MadeUp:
		t.fail(NoCloudCall, Finding{Problem: "an unchanged program would update it in the cloud, and the provider does not say why"})
	}
}

// checkSecondRun takes the result through the shim again, and through the bare provider.
func (t *trial) checkSecondRun() {
	if warning, found := firstEvent[operation.HookResets](t.run); found {
		t.fail(Idempotent, Finding{
			Path: bridgestate.MetaKey, Problem: warning.Message(),
			Advice: "remove the hook, and declare a `schemaVersion` rule whose `when` holds only for old state, such as {schemaVersion: newer}",
		})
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
		t.fail(Idempotent, Finding{Problem: "the second run fails: " + status.Convert(err).Message()})
	} else if migrated {
		t.fail(Idempotent, Finding{
			Problem: "the second run has more to do: " + again.Message(),
			Advice:  "a state hook, TransformOutputs or a rule gives another result each time; make it leave migrated state alone",
		})
	}

	plain := migrate.State{ID: t.result.ID, Inputs: t.result.Inputs, Outputs: t.result.Outputs}
	if !t.acceptsSecrets {
		plain.Inputs, plain.Outputs = value.Plain(plain.Inputs), value.Plain(plain.Outputs)
	}
	bare, err := t.diff(&barrier{ResourceProviderServer: t.bare}, plain, plain.Inputs)
	const advice = "state must be what the provider itself would write; look for a rule that adds a name or a value that the provider does not know"
	switch {
	case err != nil:
		t.fail(BareReads, Finding{Problem: "without the shim, Diff fails: " + status.Convert(err).Message(), Advice: advice})
	case bare.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME && shimmed.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE:
		keys := slices.Concat(rpc.ReplacingKeys(bare), bare.GetDiffs())
		slices.Sort(keys)
		t.fail(BareReads, Finding{Path: strings.Join(slices.Compact(keys), ", "), Problem: "without the shim, Diff finds a change", Advice: advice})
	}
}

// checkCurrentShape runs the rules on state made from the new schema.
func (t *trial) checkCurrentShape() {
	rules := t.rules.Lookup(t.urn.Type()).Rules
	if len(rules) == 0 {
		return
	}
	version := t.schemaVersion(t.urn.Type())
	g := newGenerator(t.spec, 0, string(t.urn.Type()))
	g.current = true
	state := g.state(t.spec.Resources[string(t.urn.Type())], version)
	for i := range rules {
		// Whether a value is in an old format, only a real one can show.
		if r := &rules[i]; r.Kind == rule.Rewrite || r.Kind == rule.Enum || r.Kind == rule.Func {
			continue
		}
		inputs, outputs, _ := rules[i:i+1].ApplyBoth(state.Inputs, state.Outputs, rule.Context{Current: &version})
		if len(inputs.Changes)+len(outputs.Changes) > 0 || outputs.Refresh != nil {
			t.fail(CurrentUntouched, Finding{
				Path: value.PathString(rules[i].Path), Problem: fmt.Sprintf("rule %s also applies to what the new provider writes", rules[i].Title()),
				Advice: "give it a `when` that holds only for old state, or remove it",
			})
		}
	}
}

func (t *trial) checkSecrets() {
	const advice = "look for a hook or callback that copies the value, and mark its target sensitive"
	// What is also stored in plain text, or is very short, shows up by chance.
	hidden := secrets.Of(t.stored.Inputs, t.stored.Outputs).Values()
	exposed := func(m resource.PropertyMap, visit func(path, secret string)) {
		for _, leaf := range value.Strings(m, func(text string) bool { return text != "" }) {
			for secret := range hidden {
				if strings.Contains(leaf.Text, secret) && !value.Get(m, leaf.Path).IsSecret() {
					visit(value.Pattern(leaf.Path), secret)
				}
			}
		}
	}
	const shortest = 6
	for secret := range hidden {
		if len(secret) < shortest {
			delete(hidden, secret)
		}
	}
	for _, m := range []resource.PropertyMap{t.stored.Inputs, t.stored.Outputs} {
		exposed(m, func(_, secret string) { delete(hidden, secret) })
	}
	for _, m := range []resource.PropertyMap{t.result.Inputs, t.result.Outputs} {
		exposed(m, func(path, _ string) {
			t.fail(SecretsStay, Finding{Path: path, Problem: "a secret is stored here in plain text", Advice: advice})
		})
	}
	var messages []string
	for _, event := range t.run.events {
		messages = append(messages, event.Message())
	}
	for _, finding := range t.findings {
		messages = append(messages, finding.Problem)
	}
	for secret := range hidden {
		if i := slices.IndexFunc(messages, func(message string) bool { return strings.Contains(message, secret) }); i >= 0 {
			t.fail(SecretsStay, Finding{Problem: "a secret is in this message: " + messages[i], Advice: "do not quote values in errors"})
		}
	}
}
