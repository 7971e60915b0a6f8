package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/cli/derive"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/value/testprops"
	"github.com/stateshim/stateshim/migrate"
)

func migratedBy(t *testing.T, file string, token tokens.Type, outputs resource.PropertyMap) string {
	t.Helper()
	set, err := migrate.Parse("derived", []byte(file))
	require.NoError(t, err)
	rules, err := ruleset.New(set)
	require.NoError(t, err)
	result, err := rules.Lookup(token).Rules.Apply(rule.Outputs, outputs, rule.Context{})
	require.NoError(t, err, file)
	return testprops.Format(result.Properties)
}

// A mutation is a random schema before and after changes that have rules.
type mutation struct {
	*rand.Rand
	old, new []string
	types    int
}

// object declares a type in both schemas, and returns one value in its old shape and its new.
func (m *mutation) object(section string, depth int) (before, after tree) {
	before, after = tree{}, tree{}
	old, now := section, section
	for _, name := range []string{"rule", "port", "policy", "zone"}[:1+m.IntN(4)] {
		plural := strings.Replace(name+"s", "ys", "ies", 1)
		oldName, newName, oldType, newType := name, name, "string", "string"
		var was, is any = "7", "7"
		if depth > 0 && m.IntN(2) == 0 {
			m.types++
			oldType = fmt.Sprint("T", m.types)
			newType = oldType
			was, is = m.object(oldType, depth-1)
		} else if m.IntN(2) == 0 {
			newType, is = "integer", 7
		}
		switch m.IntN(6) {
		case 0:
			newName, newType, is = plural, "[]"+newType, []any{is}
		case 1:
			oldName, oldType, was = plural, "[]"+oldType, []any{was}
		case 2:
			oldType, newType, was, is = "[]"+oldType, "[]"+newType, []any{was, was}, []any{is, is}
		case 3:
			oldType, newType, was, is = "map/"+oldType, "map/"+newType, tree{"k": was}, tree{"k": is}
		case 4:
			newName = ""
		}
		old, before[oldName] = old+" "+oldName+":"+oldType, was
		if newName != "" {
			now, after[newName] = now+" "+newName+":"+newType, is
		}
	}
	m.old, m.new = append(m.old, old), append(m.new, now)
	return before, after
}

func TestDerivedRulesGiveOldStateTheNewShape(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := mutation{Rand: rand.New(rand.NewPCG(seed, 0))}
			before, after := m.object("both", 3)
			file, _ := derived(t, schemaFile(t, strings.Join(m.old, ";")), schemaFile(t, strings.Join(m.new, ";")))
			file = withGuesses(file)
			for _, state := range []tree{before, after} {
				migrated := migratedBy(t, file, thing, testprops.Parse(jsonText(state)))
				require.JSONEq(t, jsonText(after), migrated, file)
			}
		})
	}
}

func realSchema(t *testing.T, name string) string {
	t.Helper()
	const dir = "../../../shared/data"
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("the real schemas are kept outside the repository, in ../shared/data: %v", err)
	}
	return filepath.Join(dir, name+".schema.json")
}

func TestDeriveAuth0(t *testing.T) {
	file, findings := derived(t, realSchema(t, "auth0-2.8.0"), realSchema(t, "auth0-2.9.0"))
	state := testprops.Parse(`{"verification": {"methods": ["txt"]}, "verificationMethod": "txt"}`)
	assert.JSONEq(t, `{"verifications": [{"methods": ["txt"]}], "verificationMethod": "txt"}`,
		migratedBy(t, file, "auth0:index/customDomain:CustomDomain", state))
	verdicts := map[string]derive.Verdict{}
	for _, f := range findings {
		verdicts[f.Path] = f.Verdict
	}
	assert.Equal(t, map[string]derive.Verdict{
		"verification": derive.Certain, "verificationMethod": derive.Guess,
		"cnameApiKey": derive.Undecided, "originDomainName": derive.Undecided,
		"sink.httpCustomHeaders[*]": derive.Undecided,
	}, verdicts)
}

func TestDeriveAzuread(t *testing.T) {
	_, findings := derived(t, realSchema(t, "azuread-5.53.5"), realSchema(t, "azuread-6.0.0"))
	removed, types := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		if strings.HasPrefix(f.Change, "was removed") {
			removed[f.Type+" "+f.Path], types[f.Type] = true, true
		}
	}
	assert.Len(t, removed, 9)
	assert.Len(t, types, 7)
	assert.Contains(t, removed, "azuread:index/application:Application applicationId")
	assert.Contains(t, removed, "azuread:index/applicationPassword:ApplicationPassword applicationObjectId")
}

// TestDeriveABlockThatBecomesAList has the kinds of change in [TestDeriveAuth0], and runs in any clone.
func TestDeriveABlockThatBecomesAList(t *testing.T) {
	old := schemaFile(t, "in proofKind:string sink:Sink; out proofKind:string proof:Proof sink:Sink; "+
		"Proof methods:[]string; Sink headers:[]string")
	now := schemaFile(t, "in sink:Sink; out proofs:[]Proof origin:string! sink:Sink; "+
		"Proof methods:[]string; Sink headers:[]map/string")
	file, findings := derived(t, old, now)

	state := testprops.Parse(`{"proof": {"methods": ["txt"]}, "proofKind": "txt"}`)
	assert.JSONEq(t, `{"proofs": [{"methods": ["txt"]}], "proofKind": "txt"}`, migratedBy(t, file, thing, state))
	verdicts := map[string]derive.Verdict{}
	for _, f := range findings {
		verdicts[f.Path] = f.Verdict
	}
	assert.Equal(t, map[string]derive.Verdict{
		"proof": derive.Certain, "proofKind": derive.Guess,
		"origin": derive.Undecided, "sink.headers[*]": derive.Undecided,
	}, verdicts)
}

// TestDeriveRemovalsFromSeveralTypes has the kinds of change in [TestDeriveAzuread], and runs in any clone.
func TestDeriveRemovalsFromSeveralTypes(t *testing.T) {
	const appID = `"appId":{"type":"string"}`
	const clientID = `"clientId":{"type":"string"}`
	const objectID = `"appObjectId":{"type":"string","deprecationMessage":"Use the app_id property instead."}`
	schema := func(app, key string) string {
		return schemaFile(t, resourcesText(fmt.Sprintf(`"acme:index:App":{"properties":{%s}},`+
			`"acme:index:Key":{"inputProperties":{%s},"properties":{%[2]s}},`+
			`"acme:index:User":{"properties":{%s}}`, app, key, appID)))
	}
	_, findings := derived(t, schema(appID+","+clientID, objectID+","+appID), schema(clientID, appID))

	var removed []string
	for _, f := range findings {
		if strings.HasPrefix(f.Change, "was removed") {
			removed = append(removed, f.Type+" "+f.Path)
		}
	}
	assert.ElementsMatch(t, []string{"acme:index:App appId", "acme:index:Key appObjectId"}, removed)
}
