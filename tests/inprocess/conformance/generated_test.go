package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/migrate"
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
		"Crashing": diffing(func(d *schema.ResourceDiff) error {
			if pem := d.Get("pem").(string); pem != "" {
				_ = strings.Split(pem, "\n")[1]
			}
			return nil
		}),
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

func TestAHookThatParsesAMadeUpValueFailsNothing(t *testing.T) {
	p := picky().info()
	p.Resources["dir_plain"].TransformFromState = func(
		context.Context, resource.PropertyMap,
	) (resource.PropertyMap, error) {
		return nil, errors.New("the title is no URL")
	}
	require.Empty(t, failures(run(t, checks.Bridged(p, schemaOf(t, p), nil), picky().generated(t))))
}

// Each type refuses a made-up value in Diff, which hides a new default.
func TestARefusedValueIsANoteUntilAdjustCorrectsIt(t *testing.T) {
	validated := func(typ schema.ValueType, validate func(any, string) ([]string, []error)) attributes {
		return attributes{"value": {Type: typ, Required: true, ValidateFunc: validate}}
	}
	for name, test := range map[string]struct {
		attrs attributes
		valid string
	}{
		"one of some words": {
			validated(schema.TypeString, validation.StringInSlice([]string{"on", "off"}, false)), `{'value': 'on'}`,
		},
		"a UUID":                          {validated(schema.TypeString, validation.IsUUID), `{'value': '` + adminsID + `'}`},
		"a large number":                  {validated(schema.TypeInt, validation.IntAtLeast(500)), `{'value': 500}`},
		"an input that only Diff refuses": {attributes{"theme": text()}, `{'theme': ''}`},
	} {
		t.Run(name, func(t *testing.T) {
			strict := func(attrs attributes) directory {
				return directory{"Plain": picky()["Plain"], "Team": {
					Schema: attrs,
					CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
						text, _ := d.Get("value").(string)
						number, _ := d.Get("value").(int)
						_, hasTheme := d.GetOk("theme")
						if len(text) == 8 || 0 < number && number < 500 || hasTheme {
							return errors.New("that cannot be")
						}
						return nil
					},
				}}
			}
			more := maps.Clone(test.attrs)
			more["tier"] = &schema.Schema{Type: schema.TypeInt, Optional: true, ForceNew: true, Default: 7}
			old := schemaOf(t, strict(test.attrs).info())

			report := run(t, strict(more).subject(t), checks.Generated(old, checks.Generator{PerType: 1}))
			require.Empty(t, failures(report))
			require.Contains(t, fmt.Sprint(notes(report)), "Generator.Adjust")
			require.Equal(t, []tokens.Type{dirType("Team")}, report.Unanswered)

			correct := func(token tokens.Type, state *migrate.State) {
				if token == dirType("Team") {
					maps.Copy(state.Inputs, props(test.valid))
					maps.Copy(state.Outputs, props(test.valid))
				}
			}
			report = run(t, strict(more).subject(t), checks.Generated(old, checks.Generator{PerType: 1, Adjust: correct}))
			require.Equal(t, []string{"Team no-replacement tier"}, places(failures(report)))
			require.Equal(t, "{default: {path: tier, value: 7}}", failures(report)[0].Rule)
			require.Empty(t, notes(report))
		})
	}
}

func TestMadeUpInputsThatExcludeEachOtherHideNoNewDefault(t *testing.T) {
	old := directory{"Team": picky()["Exclusive"]}
	next := directory{"Team": picky()["Exclusive"]}
	next["Team"].Schema["tier"] = &schema.Schema{Type: schema.TypeInt, Optional: true, ForceNew: true, Default: 7}
	report := run(t, next.subject(t), checks.Generated(schemaOf(t, old.info()), checks.Generator{PerType: 1}))
	require.Equal(t, []string{"Team no-replacement tier"}, places(failures(report)))
	require.Equal(t, "{default: {path: tier, value: 7}}", failures(report)[0].Rule)
	require.Equal(t, []string{"Team check-accepts-inputs left", "Team check-accepts-inputs right"}, places(notes(report)))
}

// wantsList fails on an output zones that is a string.
type wantsList struct{ storesDefaults }

func (w wantsList) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if _, isText := req.GetOlds().AsMap()["zones"].(string); isText {
		return nil, errors.New("zones is no list")
	}
	return w.storesDefaults.Diff(ctx, req)
}

func TestAnErrorThatAnOutputsOldTypeCausesFails(t *testing.T) {
	schemaWith := func(zones string) string {
		return `{"name": "dir", "resources": {"dir:index:Disk": {"properties": {"zones": ` + zones + `}}}}`
	}
	server := wantsList{storesDefaults{
		schema: schemaWith(`{"type": "array", "items": {"type": "string"}}`), defaults: object{},
	}}
	states := checks.Generated([]byte(schemaWith(`{"type": "string"}`)), checks.Generator{})
	require.Equal(t, []string{"Disk migrates zones"}, places(failures(run(t, checks.Native(server, nil), states))))
}

func TestAValueThatAdjustSetsIsNotMadeUp(t *testing.T) {
	next := directory{"Disk": {Schema: attributes{"tier": {
		Type: schema.TypeString, Required: true, ValidateFunc: validation.StringInSlice([]string{"fast"}, false),
	}}}}
	states := checks.Generated(schemaOf(t, next.info()), checks.Generator{
		Adjust: func(_ tokens.Type, state *migrate.State) {
			state.Inputs["tier"], state.Outputs["tier"] = resource.NewProperty("slow"), resource.NewProperty("slow")
		},
	})
	require.Equal(t, []string{"Disk check-accepts-inputs tier"}, places(failures(run(t, next.subject(t), states))))
}

// A port to the Plugin Framework has every default stored. The SDK stored only those that upstream declared.
func TestAnOutputThatIsNowAlwaysStoredFailsIfItsZeroWasLeftOut(t *testing.T) {
	schemaWith := func(required string) string {
		const properties = `{"isCa": {"type": "boolean"}, "words": {"type": "integer"}}`
		return `{"name": "dir", "resources": {"dir:index:Cert": {"inputProperties": ` + properties +
			`, "properties": ` + properties + `, "required": [` + required + `]}}}`
	}
	server := storesDefaults{schema: schemaWith(`"isCa", "words"`), defaults: object{"isCa": false, "words": 2.0}}
	report := run(t, checks.Native(server, nil), checks.Generated([]byte(schemaWith("")), checks.Generator{PerType: 2}))
	require.Equal(t, []string{"Cert no-replacement isCa"}, places(failures(report)))
}

// storesDefaults replaces a resource whose state lacks a default.
type storesDefaults struct {
	pulumirpc.UnimplementedResourceProviderServer
	schema   string
	defaults object
}

func (s storesDefaults) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return &pulumirpc.GetSchemaResponse{Schema: s.schema}, nil
}

func (s storesDefaults) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (s storesDefaults) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	planned, diff := maps.Clone(s.defaults), &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
	maps.Copy(planned, req.GetNews().AsMap())
	for key := range s.defaults {
		if req.GetOlds().AsMap()[key] != planned[key] {
			diff.Changes, diff.Replaces = pulumirpc.DiffResponse_DIFF_SOME, append(diff.Replaces, key)
		}
	}
	return diff, nil
}

func TestTheSecondStateHasOnlyWhatIsRequiredButNoEmptyBlock(t *testing.T) {
	attrs := attributes{"subject": {
		Type: schema.TypeList, Required: true, MaxItems: 1,
		Elem: &schema.Resource{Schema: attributes{"name": text(), "country": text()}},
	}}
	for _, name := range strings.Fields("a b c d e f g h") {
		attrs[name] = text()
	}
	next := directory{"Request": {Schema: attrs}}
	var sizes [][2]int
	run(t, next.subject(t), checks.Generated(schemaOf(t, next.info()), checks.Generator{
		PerType: 2, Adjust: func(_ tokens.Type, state *migrate.State) {
			sizes = append(sizes, [2]int{len(state.Inputs), len(state.Inputs["subject"].ObjectValue())})
		},
	}))
	require.Equal(t, [][2]int{{9, 2}, {1, 1}}, sizes)
}
