package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/migrate"
)

func TestAnExpiryHidesNoFaultOfARuleOnTheRealDates(t *testing.T) {
	next := renewedEarly()
	state := stored("Certificate", "c1", `{'ordered': '2021-01-01T00:00:00Z'}`, `{'notAfter': '2021-03-04T05:06:07Z'}`)
	rule := rulesFor(dirType("Certificate"), "{rewrite: {path: ordered, match: '2021-(.*)', to: '$1'}, only: outputs}")
	require.Equal(t, []string{"Certificate no-cloud-call ordered"},
		places(failures(run(t, next.subject(t, rule), exported(t, state)))))
}

func TestAnUpgraderThatFailsOnAnExpiredResourceFails(t *testing.T) {
	next := withPlain(directory{"Certificate": upgraded(attributes{"not_after": computed()}, func(state object) error {
		if end, _ := time.Parse(time.RFC3339, fmt.Sprint(state["not_after"])); end.Before(time.Now()) {
			return errors.New("the lifetime is negative")
		}
		return nil
	})})
	state := stored("Certificate", "c1", `{}`, `{'notAfter': '2021-03-04T05:06:07Z'}`)
	require.Equal(t, []string{"Certificate migrates"}, places(failures(run(t, next.subject(t), encrypted(t, state)))))
}

// renewedEarly updates a certificate in its last year.
func renewedEarly() directory {
	return directory{"Certificate": {
		Schema: attributes{"ordered": text(), "not_after": computed()},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if end, _ := time.Parse(time.RFC3339, d.Get("not_after").(string)); end.After(time.Now().AddDate(1, 0, 1)) {
				return nil
			}
			return d.SetNewComputed("not_after")
		},
	}}
}

func TestAnEarlyRenewalIsANoteAtAnyTimeOfYear(t *testing.T) {
	next := renewedEarly()
	soon := stored("Certificate", "c1", `{}`, fmt.Sprintf(`{'notAfter': '%d-01-01T00:00:00Z'}`, time.Now().Year()+1))
	report := run(t, next.subject(t), exported(t, soon))
	require.Empty(t, failures(report))
	require.NotEmpty(t, notes(report))
}

func TestAValueThatAnUpgraderLosesFails(t *testing.T) {
	old := directory{"Disk": {Schema: attributes{"zone": matching(".*"), "serial": computed()}}}
	for lost, want := range map[string]string{
		"zone": "Disk no-replacement zone", "serial": "Disk outputs-fit-schema serial",
	} {
		next := directory{"Disk": upgraded(old["Disk"].Schema, func(state object) error {
			delete(state, lost)
			return nil
		})}
		recorded := exported(t, stored("Disk", "d1", `{'zone': 'a'}`, `{'serial': 's1'}`))
		for name, source := range map[string]checks.Source{"generated": old.generated(t), "recorded": recorded} {
			t.Run(lost+" "+name, func(t *testing.T) {
				require.Contains(t, places(failures(run(t, next.subject(t), source))), want)
			})
		}
	}
}

func TestARejectionOfWhatAdjustSetsFails(t *testing.T) {
	tier := matching("fast")
	item := &schema.Schema{Type: schema.TypeString, ValidateFunc: tier.ValidateFunc}
	for name, test := range map[string]struct {
		attr     *schema.Schema
		bad, fit string
	}{
		"it is not quoted": {tier, `'slow'`, `'fast'`},
		"a number": {
			&schema.Schema{Type: schema.TypeInt, Required: true, ValidateFunc: validation.IntAtLeast(500)},
			`200`, `500`,
		},
		"in a list":  {&schema.Schema{Type: schema.TypeList, Required: true, Elem: item}, `['slow']`, `['fast']`},
		"in a block": {block(attributes{"tier": tier}), `{'tier': 'slow'}`, `{'tier': 'fast'}`},
	} {
		t.Run(name, func(t *testing.T) {
			next := directory{"Disk": {Schema: attributes{"options": test.attr}}}
			with := func(text string) []string {
				states := checks.Generated(schemaOf(t, next.info()), checks.Generator{
					Adjust: func(_ tokens.Type, state *migrate.State) {
						v := props(`{'options': ` + text + `}`)["options"]
						state.Inputs["options"], state.Outputs["options"] = v, v
					},
				})
				return places(failures(run(t, next.subject(t), states)))
			}
			require.Equal(t, []string{"Disk check-accepts-inputs options"}, with(test.bad))
			require.Empty(t, with(test.fit))
		})
	}
}

func TestWhatAdjustSetsIsNotBlamedForAMadeUpCombination(t *testing.T) {
	next := directory{"Disk": {Schema: attributes{
		"image":      {Type: schema.TypeString, Optional: true, ConflictsWith: []string{"snapshot"}},
		"key":        {Type: schema.TypeString, Optional: true, RequiredWith: []string{"key_vault"}},
		"snapshot":   text(),
		"key_vault":  text(),
		"encryption": block(attributes{"mode": text(), "cipher": matching("aes")}),
	}}}
	states := checks.Generated(schemaOf(t, next.info()), checks.Generator{
		Adjust: func(_ tokens.Type, state *migrate.State) {
			for key, v := range props(`{'image': 'debian', 'key': 'key'}`) {
				state.Inputs[key], state.Outputs[key] = v, v
			}
			if encryption := state.Inputs["encryption"]; encryption.IsObject() {
				encryption.ObjectValue()["mode"] = state.Inputs["image"]
			}
		},
	})
	require.Empty(t, failures(run(t, next.subject(t), states)))
}

func TestAValueThatARuleGivesIsNotMadeUp(t *testing.T) {
	old := directory{"Disk": {Schema: attributes{"label": matching(".*"), "tier": text()}}}
	next := directory{"Disk": {Schema: attributes{"title": matching(".*"), "tier": {
		Type: schema.TypeString, Optional: true, ValidateFunc: validation.StringInSlice([]string{"fast"}, false),
	}}}}
	rules := rulesFor(dirType("Disk"),
		"rename: {from: label, to: title}\nrewrite: {path: tier, match: '[0-9]+', to: quick}")
	require.Contains(t, places(failures(run(t, next.subject(t, rules), old.generated(t)))),
		"Disk check-accepts-inputs tier")
}

// Check fills in no default while it rejects an input.
func TestAnExcusedRejectionHidesNoNewDefault(t *testing.T) {
	mode := matching("BEGIN .*")
	mode.Required, mode.Optional = false, true
	next := withPlain(directory{"Key": {Schema: attributes{
		"pem": mode, "usage": {Type: schema.TypeString, Optional: true, ForceNew: true},
	}}}).info()
	next.Resources["dir_key"].Fields = map[string]*info.Schema{"usage": {Default: &info.Default{Value: "server"}}}
	subject, key := checks.Bridged(next, schemaOf(t, next), nil), stored("Key", "k1", `{'pem': 'old'}`, `{}`)

	accepting := subject
	accepting.Accepted = []checks.Acceptance{
		{Type: dirType("Key"), Check: checks.InputsAccepted, Path: "pem", Reason: "programs must give a PEM"},
	}
	want := []string{"Key no-replacement usage"}
	require.Equal(t, want, places(failures(run(t, accepting, exported(t, key)))))
	require.Equal(t, want, places(failures(run(t, subject, encrypted(t, withSecrets(key, "pem"))))))
}

func TestAnAcceptedMisfitHidesNoRejection(t *testing.T) {
	subject := checks.Native(faulty{Provider: newNative(t), check: func(fields) error {
		return errors.New("the quota is gone")
	}}, nil)
	subject.Accepted = []checks.Acceptance{
		{Type: oldNote(t).Type, Check: checks.InputsAccepted, Path: "tag", Reason: "it is gone"},
	}
	require.Contains(t, fmt.Sprint(failures(run(t, subject, exported(t, oldNote(t))))), "the quota is gone")
}

func TestAnUpgraderThatAssertsTheWrongTypeFailsOnGeneratedState(t *testing.T) {
	old := withPlain(directory{"Disk": {Schema: attributes{"size": computed()}}})
	with := func(upgrade func(size any)) []string {
		subject := withPlain(directory{"Disk": upgraded(old["Disk"].Schema, func(state object) error {
			if state["size"] != nil {
				upgrade(state["size"])
			}
			return nil
		})}).subject(t)
		return places(failures(run(t, subject, old.generated(t))))
	}
	require.Equal(t, []string{"Disk migrates"}, with(func(size any) { _ = size.(float64) }))
	require.Empty(t, with(func(size any) {
		var parsed any
		if json.Unmarshal([]byte(size.(string)), &parsed) == nil {
			_ = parsed.(object)
		}
	}), "the made-up text is to blame")
}

func TestTheSummaryListsATypeThatNoStateGotThrough(t *testing.T) {
	summary := run(t, picky().subject(t), picky().generated(t)).Summary()
	require.Contains(t, summary, "fails on every state of these types")
	require.Contains(t, summary, "dir:index:Refused")
	require.NotContains(t, summary, "dir:index:Plain")
}
