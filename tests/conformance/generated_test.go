package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
)

// picky has a type for each way in which a provider objects to made-up values.
func picky() directory {
	exclusive := func(other string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, ConflictsWith: []string{other}}
	}
	diffing := func(check func(d *schema.ResourceDiff) error) *schema.Resource {
		return &schema.Resource{
			Schema:        attributes{"pem": matching(".*"), "expiry": computed()},
			CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error { return check(d) },
		}
	}
	normalized := matching(".*")
	normalized.StateFunc = func(v any) string { return fmt.Sprint("sha:", v) }
	return directory{
		"Plain":      {Schema: attributes{"title": text()}},
		"Validated":  {Schema: attributes{"mail": matching(`\w+@\w+`)}},
		"Exclusive":  {Schema: attributes{"left": exclusive("right"), "right": exclusive("left")}},
		"Normalized": {Schema: attributes{"key": normalized}},
		"Defaulted": {Schema: attributes{
			"tier": {Type: schema.TypeString, Optional: true, Default: "basic", ForceNew: true},
		}},
		"Parsed":  diffing(func(d *schema.ResourceDiff) error { return fmt.Errorf("%v is no PEM", d.Get("pem")) }),
		"Refused": diffing(func(*schema.ResourceDiff) error { return errors.New("the combination is invalid") }),
		"Renewed": diffing(func(d *schema.ResourceDiff) error { return d.SetNewComputed("expiry") }),
	}
}

func TestEqualSchemasReportNothing(t *testing.T) {
	report := run(t, picky().subject(t), picky().generated(t))
	require.Len(t, report.Resources, 3*len(picky()))
	require.Empty(t, failures(report))
	require.Empty(t, notes(report))
}

func TestMadeUpValuesHideNoChangeOfTheSchema(t *testing.T) {
	for want, change := range map[string]func(directory){
		"Validated check-accepts-inputs owner": func(d directory) { d["Validated"].Schema["owner"] = matching(".*") },
		"Exclusive check-accepts-inputs left": func(d directory) {
			d["Exclusive"].Schema = attributes{"right": text()}
		},
		"Normalized no-replacement erase": func(d directory) {
			d["Normalized"].Schema["erase"] = &schema.Schema{
				Type: schema.TypeString, Optional: true, Default: "never", ForceNew: true,
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			next := picky()
			change(next)
			require.Equal(t, []string{want}, places(failures(run(t, next.subject(t), picky().generated(t)))))
		})
	}
}

func TestAnUpgraderThatParsesAMadeUpValueIsANote(t *testing.T) {
	attrs := attributes{"address": text()}
	next := picky()
	next["Mailbox"] = upgraded(attrs, func(state object) error {
		if address := fmt.Sprint(state["address"]); !strings.Contains(address, "@") {
			return fmt.Errorf("%s is no address", address)
		}
		return nil
	})
	old := directory{"Plain": next["Plain"], "Mailbox": {Schema: attrs}}
	report := run(t, next.subject(t), old.generated(t))
	require.Empty(t, failures(report))
	require.Contains(t, notes(report)[0].String(), "Generator.Adjust")
	require.Contains(t, report.Summary(), "dir:index:Mailbox (upgraders)", "nothing has tested them")
}

func TestGeneratedStatesShowAChangedIDThatNoSchemaDoes(t *testing.T) {
	next := directory{
		"Group":  group(withPrefix),
		"Secret": {Schema: attributes{"holder": matching("/groups/" + uuidPattern)}},
		"Member": {Schema: attributes{"group_object_id": matching(uuidPattern), "user_id": matching(uuidPattern)}},
	}
	states := checks.Generated(schemaOf(t, next.info()), checks.Generator{
		SchemaVersions: schemaVersions(directory{"Group": {}}.info()),
	})
	report := run(t, next.subject(t), states)
	failure := failureOf(t, report, checks.References)
	require.Equal(t, []string{"Secret references holder"}, places(failures(report)))
	require.Equal(t, []string{"Member references groupObjectId"}, places(notes(report)))
	require.Contains(t, notes(report)[0].Advice, "objectId")
	require.Empty(t, failures(run(t, next.subject(t, rulesFor(dirType("Secret"), failure.Rule)), states)))
}
