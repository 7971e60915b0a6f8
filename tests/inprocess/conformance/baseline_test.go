package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
)

// certificates replaces one that has expired.
func certificates() directory {
	return directory{"Certificate": {
		Schema: attributes{"host": matching(".*"), "not_after": computed()},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			end, err := time.Parse(time.RFC3339, d.Get("not_after").(string))
			if err != nil || end.After(time.Now()) {
				return nil
			}
			return errors.Join(d.SetNewComputed("not_after"), d.ForceNew("not_after"))
		},
	}}
}

func expired(t *testing.T) checks.Source {
	t.Helper()
	return exported(t, stored("Certificate", "c1", `{'host': 'a.test'}`, `{'notAfter': '2021-03-04T05:06:07Z'}`))
}

func TestAnExpiredCertificateIsANote(t *testing.T) {
	report := run(t, certificates().subject(t), expired(t))
	require.Empty(t, failures(report))
	require.Equal(t, []string{"Certificate no-replacement"}, places(notes(report)))
	require.Contains(t, notes(report)[0].String(), "the bare provider does the same")
	require.Empty(t, notes(report)[0].Rule)
}

// The bare provider shows most of what an upgrade breaks, so that alone must excuse nothing.
func TestAnExpiryHidesNoReplacementThatTheUpgradeCauses(t *testing.T) {
	next := certificates()
	next["Certificate"].Schema["usage"] = &schema.Schema{
		Type: schema.TypeString, Optional: true, ForceNew: true, Default: "server",
	}
	report := run(t, next.subject(t), expired(t))
	require.Equal(t, []string{"Certificate no-replacement usage"}, places(failures(report)))
	require.Equal(t, `{default: {path: usage, value: "server"}}`, failures(report)[0].Rule)
	require.Contains(t, failures(report)[0].Advice, "wrong if the default comes from the provider's config")

	report = run(t, next.subject(t, rulesFor(dirType("Certificate"), failures(report)[0].Rule)), expired(t))
	require.Empty(t, failures(report))
	require.Equal(t, []string{"Certificate no-replacement"}, places(notes(report)))
}

func TestAReplacementThatOnlyARuleCausesIsNoNote(t *testing.T) {
	old := certificates()
	rule := rulesFor(dirType("Certificate"), "{rewrite: {path: host, match: '([0-9]+)', to: 'h$1'}, only: outputs}")
	report := run(t, old.subject(t, rule), old.generated(t))
	require.Equal(t, []string{"Certificate no-replacement host"}, places(failures(report)))
}

func TestAProviderThatNeedsAClientIsToldSo(t *testing.T) {
	use := func(client any) error {
		_ = client.(string)
		return nil
	}
	attrs := attributes{"title": text()}
	inDiff := &schema.Resource{
		Schema:        attrs,
		CustomizeDiff: func(_ context.Context, _ *schema.ResourceDiff, client any) error { return use(client) },
	}
	inUpgrader := upgraded(attrs, nil)
	inUpgrader.StateUpgraders[0].Upgrade = func(_ context.Context, state object, client any) (object, error) {
		return state, use(client)
	}
	asError := &schema.Resource{
		Schema: attrs,
		CustomizeDiff: func(_ context.Context, _ *schema.ResourceDiff, client any) error {
			if client == nil {
				return errors.New("no session")
			}
			return nil
		},
	}
	old, recorded := directory{"Team": {Schema: attrs}}, exported(t, stored("Team", "t1", `{'title': 'a'}`, `{}`))
	for name, test := range map[string]struct {
		team   *schema.Resource
		states checks.Source
	}{
		"Diff panics":                    {inDiff, recorded},
		"Diff panics on generated state": {inDiff, old.generated(t)},
		"an upgrader panics":             {inUpgrader, recorded},
		"and on generated state":         {inUpgrader, old.generated(t)},
		"Diff fails":                     {asError, recorded},
	} {
		t.Run(name, func(t *testing.T) {
			subject := directory{"Team": test.team}.subject(t)
			report := run(t, subject, test.states)
			require.Equal(t, []string{"Team migrates"}, places(failures(report)))
			require.Contains(t, failures(report)[0].Advice, "Provider.Configured")

			if test.team == inDiff {
				require.Contains(t, failures(report)[0].Problem, "panicked in conformance_test.TestAProviderThatNeeds")
			}

			subject.Config = resource.PropertyMap{}
			require.Empty(t, failures(run(t, subject, test.states)))
		})
	}
	t.Run("Diff fails on every generated state", func(t *testing.T) {
		_, err := checks.Run(t.Context(), directory{"Team": asError}.subject(t), old.generated(t))
		require.ErrorContains(t, err, "nothing was checked")
		require.ErrorContains(t, err, "Provider.Configured")
	})
}

func TestTheLaterDatesCauseNoFailureOfTheirOwn(t *testing.T) {
	next := certificates()
	next["Certificate"].Schema["ordered"] = matching("2021-.*")
	state := stored("Certificate", "c1",
		`{'host': 'a.test', 'ordered': '2021-01-01T00:00:00Z'}`, `{'notAfter': '2021-03-04T05:06:07Z'}`)
	report := run(t, next.subject(t), exported(t, state))
	require.Empty(t, failures(report))
	require.Equal(t, []string{"Certificate no-replacement"}, places(notes(report)))
}

func TestAStandInThatTheProviderRejectsIsANote(t *testing.T) {
	next := directory{"Key": {Schema: attributes{"pem": matching("BEGIN .*"), "host": matching(`\w+\.test`)}}}
	key := stored("Key", "k1", `{'host': 'no host'}`, `{}`)
	key.Inputs["pem"] = resource.MakeSecret(resource.NewProperty("BEGIN hush"))
	key.Outputs["pem"] = key.Inputs["pem"]
	encrypted := write(t, filepath.Join(t.TempDir(), "stack.json"), export(t, true, key))
	report := run(t, next.subject(t), checks.Exports(encrypted))
	require.Equal(t, []string{"Key check-accepts-inputs host"}, places(failures(report)))
	require.Equal(t, []string{"Key check-accepts-inputs pem"}, places(notes(report)))
	require.Contains(t, notes(report)[0].String(), "--show-secrets")
}

func TestASecretThatProvidertestRedactedIsAStandIn(t *testing.T) {
	next := directory{"Plain": {Schema: attributes{"title": text()}}, "Key": upgraded(
		attributes{"pem": computed(), "shares": {Type: schema.TypeList, Computed: true, Elem: text()}},
		func(state object) error {
			if pem, _ := state["pem"].(string); !strings.HasPrefix(pem, "BEGIN") {
				return fmt.Errorf("%d bytes are no PEM", len(pem))
			}
			return nil
		})}
	key := stored("Key", "k1", `{}`, `{}`)
	key.Outputs["pem"] = resource.MakeSecret(resource.NewProperty("REDACTED BY PROVIDERTEST"))
	key.Outputs["shares"] = key.Outputs["pem"]
	report := run(t, next.subject(t), exported(t, key, stored("Plain", "p1", `{}`, `{}`)))
	require.Empty(t, failures(report))
	require.Contains(t, notes(report)[0].String(), "stand-in")
	require.Contains(t, report.Summary(), "dir:index:Key (upgraders)")

	_, err := checks.Run(t.Context(), next.subject(t), exported(t, key))
	require.ErrorContains(t, err, "nothing was checked")
	require.ErrorContains(t, err, "--show-secrets")
}
