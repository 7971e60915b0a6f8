package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/conformance"
	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func TestAMissingRuleIsNamedAndFixesTheFinding(t *testing.T) {
	c := cloud.Cloud{Dir: t.TempDir()}
	old, schema := oldAcmeStates(t, acme.SDKv2, c), schemaOf(t, acme.Provider(acme.New, c))
	for _, test := range []struct {
		name  string
		check checks.Check
		path  string
	}{
		{"ruleset", checks.Migrates, "__meta"},
		{"mailbox", checks.InputsAccepted, "owner"},
		{"policy", checks.InputsAccepted, "statements[*].tags"},
		{"archive", checks.InputsAccepted, "retention.period"},
		{"passphrase", checks.NoReplacement, "numeric"},
	} {
		t.Run(test.name, func(t *testing.T) {
			with := func(opts ...shim.Option) checks.Report {
				return run(t, checks.Bridged(acme.Provider(acme.New, c), schema, opts), exported(t, old[test.name]))
			}
			finding := failureOf(t, with(), test.check)
			require.Equal(t, urnOf(acme.Token(test.name)), finding.Resource)
			require.Equal(t, test.path, finding.Path)
			require.NotEmpty(t, finding.Rule, finding)
			require.Empty(t, failures(with(rulesFor(acme.Token(test.name), finding.Rule))), finding)
		})
	}
}

func TestAnUnconfirmedRenameIsNamedButIsNoRule(t *testing.T) {
	c := cloud.Cloud{Dir: t.TempDir()}
	old, schema := oldAcmeStates(t, acme.SDKv2, c), schemaOf(t, acme.Provider(acme.New, c))
	for _, test := range []struct {
		name        string
		check       checks.Check
		path, other string
	}{
		{"application", checks.OutputsFit, "clientId", "applicationId"},
		{"database", checks.InputsAccepted, "password", "adminPassword"},
		{"instance", checks.InputsAccepted, "name", "dbName"},
	} {
		t.Run(test.name, func(t *testing.T) {
			report := run(t, checks.Bridged(acme.Provider(acme.New, c), schema, nil), exported(t, old[test.name]))
			finding := failureOf(t, report, test.check)
			require.Equal(t, test.path, finding.Path)
			require.Empty(t, finding.Rule)
			require.Contains(t, finding.String(), "`rename`")
			require.Contains(t, finding.Problem+finding.Advice, test.other)
			require.NotContains(t, finding.String(), acme.SecretPrefix+"password")
		})
	}
}

func TestAFindingHasTheSmallestStateAndNoSecret(t *testing.T) {
	note := oldNote(t)
	note.Inputs["tag"] = resource.MakeSecret(resource.NewProperty("hush-tag"))
	note.Outputs["tag"] = note.Inputs["tag"]
	finding := failureOf(t, run(t, checks.Native(newNative(t), nil), exported(t, note)), checks.InputsAccepted)
	require.Equal(t, []resource.PropertyKey{"tag"}, finding.Smallest.Inputs.StableKeys())
	require.Equal(t, []resource.PropertyKey{"tag"}, finding.Smallest.Outputs.StableKeys())
	require.Contains(t, finding.String(), `inputs:  {"tag":"[secret]"}`)
	require.NotContains(t, finding.String(), "hush")
}

// A faulty provider is the native one, with an edit to its checked inputs or a veto on its old outputs.
type faulty struct {
	*native.Provider
	check, diff func(fields) error
}

type fields = map[string]*structpb.Value

func (f faulty) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	if f.check != nil {
		if err := f.check(req.GetNews().GetFields()); err != nil {
			return &pulumirpc.CheckResponse{Failures: []*pulumirpc.CheckFailure{{Reason: err.Error()}}}, nil
		}
	}
	return f.Provider.Check(ctx, req)
}

func (f faulty) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if f.diff != nil {
		if err := f.diff(req.GetOlds().GetFields()); err != nil {
			return nil, err
		}
	}
	return f.Provider.Diff(ctx, req)
}

func TestABrokenProviderFailsItsCheck(t *testing.T) {
	const inputRules = "rename: {from: tag, to: labels}\nwrap: labels\n"
	const sound = inputRules + "rename: {from: key, to: token}"
	for name, test := range map[string]struct {
		provider faulty
		rules    string
		check    checks.Check
		says     string
	}{
		"a rule cannot convert": {rules: sound + "\nconvert: {path: name, to: number}", check: checks.Migrates, says: "name"},
		"Diff panics":           {faulty{diff: func(fields) error { panic("no client") }}, sound, checks.Migrates, "Provider.Configured"},
		"an output has the wrong type": {
			rules: "rename: {from: tag, to: labels}\n{wrap: labels, only: inputs}", check: checks.OutputsFit, says: "wrap: labels",
		},
		"Check rejects a value": {faulty{check: func(fields) error { return errors.New("name is too short") }}, sound, checks.InputsAccepted, "too short"},
		"Check changes an input": {faulty{check: func(news fields) error {
			news["text"] = structpb.NewStringValue("another")
			return nil
		}}, sound, checks.NoCloudCall, "at text"},
		"Check copies a secret": {faulty{check: func(news fields) error {
			news["title"] = structpb.NewStringValue("re: " + news["text"].GetStringValue())
			return nil
		}}, sound, checks.SecretsStay, "at title"},
		"Check quotes a secret": {faulty{check: func(news fields) error {
			return fmt.Errorf("%s is no text", news["text"].GetStringValue())
		}}, sound, checks.SecretsStay, "is no text"},
		"Diff refuses a kept name": {faulty{diff: func(olds fields) error {
			if olds["key"] != nil {
				return errors.New("unknown output key")
			}
			return nil
		}}, inputRules + "rename: {from: key, to: token, keep: true}", checks.BareReads, "unknown output key"},
		"a rule drops a current output": {rules: sound + "\ndrop: token", check: checks.CurrentUntouched, says: "at token"},
	} {
		t.Run(name, func(t *testing.T) {
			test.provider.Provider = newNative(t)
			report := run(t, checks.Native(test.provider, []shim.Option{rulesFor(native.Note, test.rules)}), exported(t, oldNote(t)))
			require.Contains(t, failureOf(t, report, test.check).String(), test.says)
			require.NotContains(t, fmt.Sprint(failures(report)), "hush")
			require.NoFileExists(t, test.provider.Cloud.Calls().Path)
		})
	}
}

func TestAHookThatResetsTheSchemaVersionFails(t *testing.T) {
	for _, kind := range acme.Kinds() {
		t.Run(kind.String(), func(t *testing.T) {
			c := cloud.Cloud{Dir: t.TempDir()}
			p := acme.ProviderOf(kind, acme.New, c)
			if ledger := p.Resources["acme_ledger"]; kind.OnFramework(acme.New, "ledger") {
				ledger.PreStateUpgradeHook = func(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
					return 1, args.PriorState, nil
				}
			} else {
				ledger.TransformFromState = func(_ context.Context, state resource.PropertyMap) (resource.PropertyMap, error) {
					state = state.Copy()
					state[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(1)
					return state, nil
				}
			}
			subject := checks.Bridged(p, schemaOf(t, acme.ProviderOf(kind, acme.New, c)), nil)
			finding := failureOf(t, run(t, subject, exported(t, oldAcmeStates(t, kind, c)["ledger"])), checks.Idempotent)
			require.Contains(t, finding.Problem, "resets the schema version")
		})
	}
}

func TestAHookThatChangesCurrentStateFails(t *testing.T) {
	p := directory{"Team": upgraded(attributes{"note": computed()}, func(object) error { return nil })}.info()
	p.Resources["dir_team"].TransformFromState = func(
		_ context.Context, state resource.PropertyMap,
	) (resource.PropertyMap, error) {
		if note, has := state["note"].V.(string); has {
			state["note"] = resource.NewProperty(note + "!")
		}
		return state, nil
	}
	report := run(t, checks.Bridged(p, schemaOf(t, p), nil), exported(t, stored("Team", "t1", `{}`, `{'note': 'a'}`)))
	require.Contains(t, failureOf(t, report, checks.Idempotent).Problem, "TransformFromState changes [note] again")
}

func TestAFindingFailsANamedSubtest(t *testing.T) {
	output := inChild(t, func() {
		conformance.Test(t, conformance.Native(newNative(t)), conformance.Exports(exportFile(t, oldNote(t))))
	})
	require.Contains(t, output, "--- FAIL: "+t.Name()+"/stack.json/Note/check-accepts-inputs")
	require.Contains(t, output, "--- PASS: "+t.Name()+"/stack.json/Note/migrates")
	require.Contains(t, output, "at tag: ")
	require.Contains(t, output, "checked 1 resources")
}

func TestAHookThatFailsOnMigratedStateFails(t *testing.T) {
	mend := func(state object) error { state["note"] = "new"; return nil }
	p := directory{"Team": upgraded(attributes{"note": computed()}, mend)}.info()
	p.Resources["dir_team"].TransformFromState = func(
		_ context.Context, state resource.PropertyMap,
	) (resource.PropertyMap, error) {
		if state["note"].V == "new" {
			return nil, errors.New("it knows only the old form")
		}
		return state, nil
	}
	old := stored("Team", "t1", `{}`, `{'note': 'old'}`)
	report := run(t, checks.Bridged(p, schemaOf(t, p), nil), exported(t, old))
	require.Contains(t, failureOf(t, report, checks.Idempotent).Problem, "TransformFromState failed: it knows only")
}
